slice_name: Paid trips
viz_type: table
params: '{"query_mode": "raw", "all_columns": ["distance"], "groupby": ["boat"], "order_by_cols": ["[\"distance\", false]"]}'
uuid: 00000000-0000-4000-8000-0000000000c2
version: 1.0.0
dataset_uuid: 00000000-0000-4000-8000-0000000000a2
