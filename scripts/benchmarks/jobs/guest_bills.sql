SET hive.exec.reducers.bytes.per.reducer=64000000;

INSERT OVERWRITE TABLE ledger.town_bills
SELECT p.town, p.plan, COUNT(*), SUM(r.pence), MAX(r.receipt)
FROM hire.rides r LEFT JOIN hire.riders p ON r.payer = p.rider
GROUP BY p.town, p.plan;
