SELECT day, COUNT(*), SUM(pence), SUM(crc32(sha2(concat(ride, receipt), 512))), SUM(crc32(md5(concat(rider, receipt))))
FROM hire.rides
GROUP BY day;
