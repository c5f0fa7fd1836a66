SET hive.execution.engine=mr;
SET hive.stats.column.autogather=false;
SET mapreduce.map.memory.mb=3072;
SET mapreduce.map.java.opts=-Xmx2457m;
SET mapreduce.reduce.memory.mb=4096;
SET mapreduce.reduce.java.opts=-Xmx3276m;
SET hive.exec.reducers.bytes.per.reducer=4000000;

INSERT OVERWRITE TABLE ledger.part_minutes
SELECT part, COUNT(*), SUM(minutes) FROM hire.repairs GROUP BY part;
