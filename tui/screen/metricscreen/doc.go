// Package metricscreen shows the company-wide metrics.
package metricscreen
