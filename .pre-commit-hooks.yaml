- id: hive-advise-lint
  name: hive-advise lint
  description: Check Hive scripts, and the shell scripts that call them, without a cluster.
  language: golang
  entry: hive-advise lint --severity warning
  files: (\.(sql|hql|hiveql|hive|q|ddl|sh|bash|ksh)|(^|/)(\.?hiverc|(hive|hiveserver2|tez|mapred)-site\.xml))$
