-- Copied from a larger job, years ago.
SET hive.auto.convert.join=false;
SET hive.tez.container.size=4096;
SET mapred.reduce.tasks=8;

CREATE TABLE IF NOT EXISTS mart.loads (dt STRING);
CREATE TABLE IF NOT EXISTS mart.category_revenue (dt STRING, category STRING, revenue DECIMAL(18,2)) STORED AS ORC;

INSERT INTO mart.loads VALUES ('${day}');

INSERT INTO mart.category_revenue
SELECT '${day}', i.i_category, SUM(s.ws_ext_sales_price)
FROM star.web_sales s
JOIN star.item i ON i.i_item_sk = s.ws_item_sk
JOIN star.customer c ON c.c_customer_sk = s.ws_bill_customer_sk
WHERE c.c_birth_year < 2000
GROUP BY i.i_category;

SELECT category, revenue FROM mart.category_revenue WHERE dt = '${day}' AND category = 'Books';
