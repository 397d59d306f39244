version: 1.0.0
type: Dashboard
timestamp: '2027-01-01T06:00:00.123456+00:00'
