<?xml version="1.0" encoding="UTF-8" standalone="no"?><configuration>
<property><name>mapreduce.job.name</name><value>tally trips 2027-01-01</value></property>
<property><name>mapreduce.job.user.name</name><value>mira</value></property>
<property><name>fs.defaultFS</name><value>hdfs://quay:8020</value></property>
<property><name>fs.s3a.secret.key</name><value>hunter2planted</value></property>
<property><name>logs</name><value>/logs/${user.name}</value></property>
<property><name>mapreduce.input.fileinputformat.inputdir</name><value>${logs}/trips/2027/01/01,/ref/a\,b/part-00000,s3a://sea/tides/dt=2027-01-{01,02},${nowhere}/x</value></property>
<property><name> mapreduce.output.fileoutputformat.outputdir </name><value> /out/tally_20270101/ </value></property>
</configuration>
