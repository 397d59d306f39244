table_name: trips
main_dttm_col: sailed
description: One row per crossing.
catalog: null
schema: port
sql: null
uuid: 00000000-0000-4000-8000-0000000000a1
metrics:
- metric_name: count
  expression: COUNT(*)
- metric_name: takings
  expression: SUM(CASE WHEN paid THEN fee END)
columns:
- {column_name: boat, type: TEXT}
- {column_name: km, type: INTEGER}
- {column_name: fee, type: NUMERIC}
- {column_name: paid, type: BOOLEAN}
- {column_name: sailed, type: DATE}
- {column_name: crew, type: TEXT}
- {column_name: miles, expression: km / 1.852}
version: 1.0.0
database_uuid: 00000000-0000-4000-8000-0000000000d1
