database_name: Port
sqlalchemy_uri: postgresql+psycopg2://bi:hunter2planted@db.example.org:5432/sea?sslmode=require
ssh_tunnel:
  password: hunter2planted
uuid: 00000000-0000-4000-8000-0000000000d1
version: 1.0.0
