SELECT p.town, p.plan, COUNT(*), SUM(r.seconds), MIN(p.born)
FROM hire.rides r JOIN hire.riders p ON r.rider = p.rider
GROUP BY p.town, p.plan;
