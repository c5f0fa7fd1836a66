SELECT bike, COUNT(*), SUM(seconds) FROM hire.rides GROUP BY bike;
