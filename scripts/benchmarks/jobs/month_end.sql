SET hive.exec.reducers.bytes.per.reducer=4000000;

DROP TABLE IF EXISTS ledger.rider_totals;
CREATE TABLE ledger.rider_totals STORED AS ORC AS
SELECT rider, COUNT(*) AS rides, SUM(pence) AS pence FROM hire.rides WHERE day < 20 GROUP BY rider;

DROP TABLE IF EXISTS ledger.age_totals;
CREATE TABLE ledger.age_totals STORED AS ORC AS
SELECT p.born, p.plan, SUM(r.seconds) AS seconds
FROM hire.rides r JOIN hire.riders p ON r.rider = p.rider
WHERE r.day < 20
GROUP BY p.born, p.plan;

SELECT p.town, SUM(t.rides), MAX(t.pence)
FROM ledger.rider_totals t JOIN hire.riders p ON t.rider = p.rider
GROUP BY p.town;
