# The parameters that hive-advise may tune. docs/settings.md describes the format.
# A finding may take any value from the least of the choices to the largest; a search takes the choices.
# default_value is used only where neither the call, a site file nor Hive's default gives a value.

# Resource class: speed and memory only. Always tuned.
hive.tez.container.size: # MB for a Tez task; its heap follows
  choices: [512, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288, 16384, 20480]
  default_value: 4096
  type: int
tez.am.resource.memory.mb: # MB for the Tez application master
  choices: [512, 1024, 1536, 2048, 3072, 4096, 6144, 8192]
  default_value: 2048
  type: int
tez.runtime.io.sort.mb: # buffer for sorted output
  choices: [32, 64, 100, 128, 192, 256, 384, 512, 1024]
  default_value: 100
  type: int
tez.runtime.unordered.output.buffer.size-mb: # buffer for unsorted output
  choices: [32, 64, 100, 200, 400]
  default_value: 100
  type: int
tez.runtime.shuffle.fetch.buffer.percent: # share of memory for fetched input
  choices: [0.3, 0.5, 0.7, 0.9]
  default_value: 0.7
  type: float
mapreduce.map.memory.mb: # MB for a map task; its heap follows
  choices: [512, 1024, 1536, 2048, 3072, 4096, 6144, 8192]
  default_value: 2048
  type: int
mapreduce.reduce.memory.mb: # MB for a reduce task; its heap follows
  choices: [512, 1024, 1536, 2048, 3072, 4096, 6144, 8192]
  default_value: 2048
  type: int
yarn.app.mapreduce.am.resource.mb: # MB for the MapReduce application master
  choices: [512, 1024, 1536, 2048, 4096]
  default_value: 1536
  type: int
mapreduce.task.io.sort.mb: # buffer for map output
  choices: [32, 64, 100, 200, 400, 800, 1024]
  default_value: 100
  type: int
mapreduce.reduce.shuffle.parallelcopies: # threads that fetch map output
  choices: [5, 10, 20, 30]
  default_value: 5
  type: int
mapreduce.reduce.shuffle.input.buffer.percent: # share of the heap for fetched input
  choices: [0.4, 0.6, 0.7]
  default_value: 0.7
  type: float
mapreduce.reduce.input.buffer.percent: # share that stays in memory while reducing
  choices: [0, 0.3, 0.6]
  default_value: 0
  type: float
hive.exec.counters.pull.interval: # ms between checks on a MapReduce job
  choices: [100, 250, 1000]
  default_value: 1000
  type: int
hive.exec.compress.intermediate: # compress data between stages
  choices: [true, false]
  default_value: false
  type: boolean

# Plan class: tuned only where sampling has shown the same answer.
hive.exec.reducers.max: # most reducers in a stage
  choices: [1, 4, 16, 50, 100, 300, 600, 1009, 1500]
  default_value: 1009
  type: int
hive.exec.reducers.bytes.per.reducer: # input for each reducer
  choices: [4000000, 16000000, 32000000, 64000000, 128000000, 256000000, 512000000, 1024000000, 4096000000]
  default_value: 256000000
  type: int
mapreduce.job.reduces: # a fixed number of reducers; -1 leaves it to the two keys above
  choices: [-1]
  default_value: -1
  type: int
hive.tez.auto.reducer.parallelism: # let Tez lower the reducer count as it runs
  choices: [true, false]
  default_value: false
  type: boolean
tez.grouping.split-count: # map tasks; 0 leaves it to the sizes below
  choices: [0, 2, 10, 100, 500, 1500, 3000]
  default_value: 0
  type: int
tez.grouping.min-size: # least input for a map task
  choices: [1000000, 8000000, 16000000, 32000000, 52428800, 128000000, 256000000, 1073741824]
  default_value: 52428800
  type: int
tez.grouping.max-size: # most input for a map task
  choices: [16000000, 64000000, 128000000, 256000000, 512000000, 1073741824]
  default_value: 1073741824
  type: int
mapreduce.input.fileinputformat.split.maxsize: # most input for a map task
  choices: [1000000, 32000000, 64000000, 128000000, 256000000, 512000000, 1024000000]
  default_value: 256000000
  type: int
hive.stats.fetch.column.stats: # plan with column statistics
  choices: [true, false]
  default_value: true
  type: boolean
hive.auto.convert.join: # turn joins with a small side into map joins
  choices: [true, false]
  default_value: true
  type: boolean
hive.auto.convert.join.noconditionaltask: # decide that while planning
  choices: [true, false]
  default_value: true
  type: boolean
hive.auto.convert.join.noconditionaltask.size: # bytes that count as small
  choices: [10000000, 50000000, 100000000, 250000000, 500000000, 1000000000, 2000000000]
  default_value: 10000000
  type: int
hive.optimize.skewjoin: # join very frequent keys in a second job
  choices: [true, false]
  default_value: false
  type: boolean
hive.map.aggr.hash.min.reduction: # give up map-side grouping above this ratio
  choices: [0.1, 0.5, 0.9, 0.99]
  default_value: 0.5
  type: float

# Risky class: these change stored files, can race, or have given wrong answers on some data.
# Each stays untouched until you add `allow: true` to its entry.
hive.exec.parallel: # run independent stages together
  choices: [true, false]
  default_value: false
  type: boolean
hive.exec.parallel.thread.number: # how many
  choices: [4, 8, 16, 32]
  default_value: 8
  type: int
hive.exec.compress.output: # compress what is stored
  choices: [true, false]
  default_value: false
  type: boolean
hive.limit.optimize.enable: # read only a sample for LIMIT
  choices: [true, false]
  default_value: false
  type: boolean
hive.vectorized.execution.enabled: # process rows in batches
  choices: [true, false]
  default_value: true
  type: boolean
hive.cbo.enable: # cost-based optimiser
  choices: [true, false]
  default_value: true
  type: boolean
hive.map.aggr: # group in the map tasks too
  choices: [true, false]
  default_value: true
  type: boolean
hive.groupby.skewindata: # group in two stages
  choices: [true, false]
  default_value: false
  type: boolean
