<?xml version="1.0" encoding="UTF-8" standalone="no"?><configuration>
<property><name>mapred.job.name</name><value>INSERT OVERWRITE TABLE ...'hunter2planted'(Stage-1)</value></property>
<property><name>mapred.input.dir</name><value>hdfs://quay:8020/tmp/hive/-mr-10002</value></property>
<property><name>hive.query.string</name><value>INSERT+OVERWRITE+TABLE+port.fares+SELECT+km+FROM+port.trips+WHERE+crew+%3D+%27hunter2planted%27</value></property>
</configuration>
