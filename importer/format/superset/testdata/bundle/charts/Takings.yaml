slice_name: Takings
certified_by: Finance
viz_type: echarts_timeseries_bar
params:
  x_axis: sailed
  x_axis_title: crew
  groupby: [boat]
  metrics:
  - takings
  - {expressionType: SIMPLE, aggregate: MAX, column: {column_name: miles}, label: Longest}
  adhoc_filters:
  - {expressionType: SQL, clause: WHERE, sqlExpression: km > 0, subject: crew}
uuid: 00000000-0000-4000-8000-0000000000c1
version: 1.0.0
dataset_uuid: 00000000-0000-4000-8000-0000000000a1
