-- A new cluster has no tables. These stand in for the local lab's.
CREATE DATABASE mart;
CREATE DATABASE star;
CREATE TABLE star.item STORED AS ORC AS
SELECT n AS i_item_sk, array('Books', 'Home', 'Music', 'Shoes')[n % 4] AS i_category FROM (SELECT posexplode(split(space(17999), ' ')) AS (n, x)) numbers;
CREATE TABLE star.customer STORED AS ORC AS
SELECT n AS c_customer_sk, 1940 + n % 70 AS c_birth_year FROM (SELECT posexplode(split(space(99999), ' ')) AS (n, x)) numbers;
CREATE TABLE star.web_sales STORED AS ORC AS
SELECT pmod(c_customer_sk * 31 + n * 977, 18000) AS ws_item_sk, c_customer_sk AS ws_bill_customer_sk, CAST(n + c_birth_year / 100 AS DECIMAL(7,2)) AS ws_ext_sales_price
FROM star.customer LATERAL VIEW posexplode(split(space(19), ' ')) numbers AS n, x;
