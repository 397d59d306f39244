table_name: trips
main_dttm_col: null
schema: port
sql: |
  select boat, km as distance from trips
  where paid {% if filter_values('crew') %} and crew = '{{ filter_values('crew')[0] }}' {% endif %}
uuid: 00000000-0000-4000-8000-0000000000a2
columns:
- column_name: boat
- column_name: distance
version: 1.0.0
database_uuid: 00000000-0000-4000-8000-0000000000d1
