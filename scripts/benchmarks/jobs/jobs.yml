# Each job is NAME.sql. `given` is passed with --hiveconf, and `writes` lists the tables whose rows are compared.
# A reference holds the values that a model chose from the job's stages and counters: good, not the best possible.

district_days: # a copied block turns map joins off and asks for large containers
  client: hive
  engine: tez
  given: {tez.am.resource.memory.mb: 4096}
  writes: [ledger.district_days]
  reference:
    hive.auto.convert.join: true
    hive.tez.container.size: 768
    tez.am.resource.memory.mb: 512
    tez.runtime.io.sort.mb: 32

town_plans: # at the defaults, the riders are over the limit for a map join
  client: beeline
  engine: tez
  reference:
    hive.auto.convert.join.noconditionaltask.size: 100000000
    tez.am.resource.memory.mb: 512

guest_bills: # skew: one reducer of the join gets four rows in five
  client: hive
  engine: tez
  writes: [ledger.town_bills]
  reference:
    hive.auto.convert.join.noconditionaltask.size: 100000000
    tez.am.resource.memory.mb: 512

return_routes: # a tiny sort buffer spills, and the spills are merged in many passes
  client: hive
  engine: mr
  given: {hive.execution.engine: mr}
  reference:
    mapreduce.task.io.sort.mb: 256
    yarn.app.mapreduce.am.resource.mb: 512

month_end: # three heavy statements, with needless reducers and shuffle joins
  client: beeline
  engine: tez
  writes: [ledger.rider_totals, ledger.age_totals]
  reference:
    hive.exec.reducers.bytes.per.reducer: 256000000
    hive.auto.convert.join.noconditionaltask.size: 100000000
    tez.am.resource.memory.mb: 512

daily_takings: # nothing to gain: one scan, in containers that are already small
  client: hive
  engine: tez
  given: {tez.am.resource.memory.mb: 512, hive.tez.container.size: 768}
  reference: {}

part_minutes: # a copied block gives a small table large containers and several reducers
  client: beeline
  engine: mr
  writes: [ledger.part_minutes]
  reference:
    hive.exec.reducers.bytes.per.reducer: 256000000
    mapreduce.map.memory.mb: 512
    mapreduce.reduce.memory.mb: 512

bike_wear: # at MapReduce's defaults, the master and the tasks hold idle memory
  client: hive
  engine: mr
  given: {hive.execution.engine: mr}
  reference:
    mapreduce.map.memory.mb: 512
    mapreduce.reduce.memory.mb: 512
    yarn.app.mapreduce.am.resource.mb: 512
