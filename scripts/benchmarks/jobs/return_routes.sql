SET mapreduce.task.io.sort.mb=1;
SET mapreduce.task.io.sort.factor=2;

SELECT bike, ride
FROM (SELECT bike, ride, route, LAG(route) OVER (PARTITION BY bike ORDER BY ride) AS last_route FROM hire.routes) pairs
WHERE substr(route, 1, 2) = substr(last_route, -2);
