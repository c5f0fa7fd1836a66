SET hive.auto.convert.join=false;
SET hive.tez.container.size=4096;
SET hive.tez.java.opts=-Xmx3276m;
SET tez.runtime.io.sort.mb=1024;
SET hive.exec.compress.intermediate=true;

INSERT OVERWRITE TABLE ledger.district_days
SELECT d.district, r.day, COUNT(*), SUM(r.pence)
FROM hire.rides r JOIN hire.docks d ON r.dock = d.dock
GROUP BY d.district, r.day;
