dashboard_title: Harbour
slug: harbour
published: true
uuid: 00000000-0000-4000-8000-0000000000b1
position:
  DASHBOARD_VERSION_KEY: v2
  CHART-1:
    type: CHART
    meta: {chartId: 7, uuid: 00000000-0000-4000-8000-0000000000c1}
  CHART-2:
    type: CHART
    meta: {chartId: 7, uuid: 00000000-0000-4000-8000-0000000000c2}
metadata:
  native_filter_configuration:
  - targets:
    - column: {name: crew}
      datasetUuid: 00000000-0000-4000-8000-0000000000a1
version: 1.0.0
