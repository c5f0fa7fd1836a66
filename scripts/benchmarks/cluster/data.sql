-- A bicycle hire scheme. Every value is a function of its row's number, so each load gives the same data.
DROP DATABASE IF EXISTS hire CASCADE;
DROP DATABASE IF EXISTS ledger CASCADE;
CREATE DATABASE hire;
CREATE DATABASE ledger;
SET hive.tez.container.size=2048;

CREATE TEMPORARY MACRO draw(n BIGINT, salt STRING, bound INT) CAST(pmod(crc32(md5(concat(salt, n))), bound) AS INT);
CREATE VIEW hire.thousand AS SELECT pos AS n FROM (SELECT posexplode(split(space(999), ' ')) AS (pos, blank)) blanks;
CREATE VIEW hire.numbers AS
SELECT n AS thousands, n * 1000 + pos AS n FROM hire.thousand LATERAL VIEW posexplode(split(space(999), ' ')) blanks AS pos, blank;

CREATE TABLE hire.docks (dock INT, district STRING, stands INT) STORED AS ORC;
INSERT INTO hire.docks SELECT n, concat('district ', draw(n, 'district', 40)), 10 + draw(n, 'stands', 30) FROM hire.thousand;

CREATE TABLE hire.riders (rider INT, plan STRING, town STRING, born INT) STORED AS ORC;
INSERT INTO hire.riders
SELECT n, concat('plan ', draw(n, 'plan', 6)), concat('town ', draw(n, 'town', 300)), 1950 + draw(n, 'born', 55)
FROM hire.numbers WHERE thousands < 250;

-- Rider 0 pays for the rides of all guests, which are four in five.
CREATE TABLE hire.rides (ride INT, rider INT, payer INT, dock INT, bike INT, day INT, seconds INT, pence INT, receipt STRING) STORED AS ORC;
INSERT INTO hire.rides
SELECT ride, draw(ride, 'rider', 250000), IF(draw(ride, 'guest', 5) > 0, 0, draw(ride, 'rider', 250000)), draw(ride, 'dock', 1000),
  draw(ride, 'bike', 9000), ride DIV 50000, 60 + draw(ride, 'seconds', 3000), 100 + draw(ride, 'pence', 900), substr(md5(CAST(ride AS STRING)), 1, 16)
FROM (SELECT n * 3 + third AS ride FROM hire.numbers LATERAL VIEW explode(array(0, 1, 2)) thirds AS third) numbered;

-- Few rows, but wide ones, so that sorting them costs more than reading them.
CREATE TABLE hire.routes (ride INT, bike INT, route STRING) STORED AS ORC;
INSERT INTO hire.routes SELECT n, draw(n, 'bike', 9000), repeat(md5(concat('route', n)), 30) FROM hire.numbers WHERE thousands < 150;

CREATE TABLE hire.repairs (repair INT, bike INT, dock INT, part STRING, minutes INT) STORED AS TEXTFILE;
INSERT INTO hire.repairs
SELECT n, draw(n, 'bike', 9000), draw(n, 'dock', 1000), concat('part ', draw(n, 'part', 80)), 5 + draw(n, 'minutes', 120)
FROM hire.numbers WHERE thousands < 400;

CREATE TABLE ledger.district_days (district STRING, day INT, rides BIGINT, pence BIGINT) STORED AS ORC;
CREATE TABLE ledger.town_bills (town STRING, plan STRING, rides BIGINT, pence BIGINT, last_receipt STRING) STORED AS ORC;
CREATE TABLE ledger.part_minutes (part STRING, repairs BIGINT, minutes BIGINT) STORED AS ORC;

DROP VIEW hire.numbers;
DROP VIEW hire.thousand;
