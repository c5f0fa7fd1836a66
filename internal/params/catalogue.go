// Package params knows Hive's parameters: which may be tuned (tuning.yml and the catalogue),
// what each is for one call (Scope), and which values go together (rules.go and heap.go).
package params

import "strings"

// Class says what changing a parameter can do, and so when it may be tuned.
type Class string

// The classes.
const (
	Resource Class = "resource" // speed and memory only: always tuned
	Plan     Class = "plan"     // tuned where sampling showed the same answer
	Risky    Class = "risky"    // as Plan, and only with allow: true
	Never    Class = "never"    // not tuned, whatever tuning.yml says
	Unknown  Class = "unknown"  // not in the catalogue: tuned as its owner listed it
)

// The engines.
const (
	Tez       = "tez"
	MapReduce = "mr"
)

// Keys that the code refers to by name.
const (
	Engine        = "hive.execution.engine"
	SessionID     = "hive.session.id"
	YARNMinimum   = "yarn.scheduler.minimum-allocation-mb"
	YARNMaximum   = "yarn.scheduler.maximum-allocation-mb"
	Container     = "hive.tez.container.size"
	ContainerOpts = "hive.tez.java.opts"
	TezTask       = "tez.task.resource.memory.mb"
	TezAM         = "tez.am.resource.memory.mb"
	TezAMOpts     = "tez.am.launch.cmd-opts"
	TezSort       = "tez.runtime.io.sort.mb"
	TezUnordered  = "tez.runtime.unordered.output.buffer.size-mb"
	GroupingMin   = "tez.grouping.min-size"
	GroupingMax   = "tez.grouping.max-size"
	SplitCount    = "tez.grouping.split-count"
	MapMemory     = "mapreduce.map.memory.mb"
	MapOpts       = "mapreduce.map.java.opts"
	ReduceMemory  = "mapreduce.reduce.memory.mb"
	ReduceOpts    = "mapreduce.reduce.java.opts"
	ChildOpts     = "mapred.child.java.opts"
	MRAM          = "yarn.app.mapreduce.am.resource.mb"
	MRAMOpts      = "yarn.app.mapreduce.am.command-opts"
	MRSort        = "mapreduce.task.io.sort.mb"
	SplitMin      = "mapreduce.input.fileinputformat.split.minsize"
	SplitMax      = "mapreduce.input.fileinputformat.split.maxsize"
	SplitPerNode  = "mapreduce.input.fileinputformat.split.minsize.per.node"
	SplitPerRack  = "mapreduce.input.fileinputformat.split.minsize.per.rack"
	Reduces       = "mapreduce.job.reduces"
	ReducersMax   = "hive.exec.reducers.max"
	ReducerBytes  = "hive.exec.reducers.bytes.per.reducer"
	AutoReducers  = "hive.tez.auto.reducer.parallelism"
	AutoJoin      = "hive.auto.convert.join"
	DirectJoin    = "hive.auto.convert.join.noconditionaltask"
	MapJoinSize   = "hive.auto.convert.join.noconditionaltask.size"
	Parallel      = "hive.exec.parallel"
	SkewJoin      = "hive.optimize.skewjoin"
	MapGrouping   = "hive.map.aggr"
	MinReduction  = "hive.map.aggr.hash.min.reduction"
	Vectorized    = "hive.vectorized.execution.enabled"
	Optimiser     = "hive.cbo.enable"
	PollInterval  = "hive.exec.counters.pull.interval"

	TezSummary        = "hive.tez.exec.print.summary"
	OperationLog      = "hive.server2.logging.operation.enabled"
	OperationLogLevel = "hive.server2.logging.operation.level"
)

const megabyte = 1 << 20

// Key is the catalogue's entry for one parameter.
type Key struct {
	Name   string
	Class  Class
	Engine string // "" for both
	Unit   int64  // bytes in one unit of its value; 0 if it is no size

	Default    string // Hive's
	ChangedIn  int    // the major version of Hive from which the default is NewDefault
	NewDefault string
	Fallback   string // the key whose value applies when this one has none
}

// catalogue is an array, not a map, so that a passed-through call pays nothing to build it.
var catalogue = [...]Key{
	{Name: Container, Class: Resource, Engine: Tez, Unit: megabyte, Fallback: MapMemory},
	{Name: TezAM, Class: Resource, Engine: Tez, Unit: megabyte, Fallback: MRAM},
	{Name: TezSort, Class: Resource, Engine: Tez, Unit: megabyte, Fallback: MRSort},
	{Name: TezUnordered, Class: Resource, Engine: Tez, Unit: megabyte, Default: "100"},
	{Name: "tez.runtime.shuffle.fetch.buffer.percent", Class: Resource, Engine: Tez, Fallback: "mapreduce.reduce.shuffle.input.buffer.percent"},
	{Name: "tez.runtime.shuffle.memory.limit.percent", Class: Resource, Engine: Tez, Fallback: "mapreduce.reduce.shuffle.memory.limit.percent"},
	{Name: "tez.runtime.shuffle.parallel.copies", Class: Resource, Engine: Tez, Fallback: "mapreduce.reduce.shuffle.parallelcopies"},
	{Name: "tez.runtime.compress", Class: Resource, Engine: Tez, Fallback: "mapreduce.map.output.compress"},
	{Name: "tez.am.container.reuse.enabled", Class: Resource, Engine: Tez, Default: "true"},
	{Name: MapMemory, Class: Resource, Engine: MapReduce, Unit: megabyte, Default: "1024"},
	{Name: ReduceMemory, Class: Resource, Engine: MapReduce, Unit: megabyte, Default: "1024"},
	{Name: MRAM, Class: Resource, Engine: MapReduce, Unit: megabyte, Default: "1536"},
	{Name: MRSort, Class: Resource, Engine: MapReduce, Unit: megabyte, Default: "100"},
	{Name: "mapreduce.reduce.shuffle.parallelcopies", Class: Resource, Engine: MapReduce, Default: "5"},
	{Name: "mapreduce.reduce.shuffle.input.buffer.percent", Class: Resource, Engine: MapReduce, Default: "0.7"},
	{Name: "mapreduce.reduce.shuffle.memory.limit.percent", Class: Resource, Engine: MapReduce, Default: "0.25"},
	{Name: "mapreduce.reduce.input.buffer.percent", Class: Resource, Engine: MapReduce, Default: "0"},
	{Name: "mapreduce.map.output.compress", Class: Resource, Engine: MapReduce, Default: "false"},
	{Name: PollInterval, Class: Resource, Engine: MapReduce, Default: "1000"},
	{Name: "hive.exec.compress.intermediate", Class: Resource, Default: "false"},

	// These follow a container size and are never searched.
	{Name: TezTask, Class: Never, Engine: Tez, Unit: megabyte},
	{Name: ContainerOpts, Class: Never, Engine: Tez},
	{Name: TezAMOpts, Class: Never, Engine: Tez},
	{Name: MapOpts, Class: Never, Engine: MapReduce},
	{Name: ReduceOpts, Class: Never, Engine: MapReduce},
	{Name: MRAMOpts, Class: Never, Engine: MapReduce},
	{Name: ChildOpts, Class: Never},

	{Name: ReducersMax, Class: Plan, Default: "1009"},
	{Name: ReducerBytes, Class: Plan, Unit: 1, Default: "256000000"},
	{Name: Reduces, Class: Plan, Default: "-1"},
	{Name: AutoReducers, Class: Plan, Engine: Tez, Default: "false"},
	{Name: "hive.tez.min.partition.factor", Class: Plan, Engine: Tez, Default: "0.25"},
	{Name: "hive.tez.max.partition.factor", Class: Plan, Engine: Tez, Default: "2"},
	{Name: SplitCount, Class: Plan, Engine: Tez, Default: "0"},
	{Name: "tez.grouping.split-waves", Class: Plan, Engine: Tez, Default: "1.7"},
	{Name: GroupingMin, Class: Plan, Engine: Tez, Unit: 1, Default: "52428800"},
	{Name: GroupingMax, Class: Plan, Engine: Tez, Unit: 1, Default: "1073741824"},
	{Name: SplitMax, Class: Plan, Unit: 1, Default: "256000000"}, // Tez groups the splits that this cuts
	{Name: SplitMin, Class: Plan, Engine: MapReduce, Unit: 1, Default: "1"},
	{Name: SplitPerNode, Class: Plan, Engine: MapReduce, Unit: 1, Default: "1"},
	{Name: SplitPerRack, Class: Plan, Engine: MapReduce, Unit: 1, Default: "1"},
	{Name: "mapreduce.job.maps", Class: Plan, Engine: MapReduce, Default: "2"},
	{Name: "hive.stats.fetch.column.stats", Class: Plan, Default: "false", ChangedIn: 4, NewDefault: "true"},
	{Name: AutoJoin, Class: Plan, Default: "true"},
	{Name: DirectJoin, Class: Plan, Default: "true"},
	{Name: MapJoinSize, Class: Plan, Unit: 1, Default: "10000000"},
	{Name: "hive.mapjoin.smalltable.filesize", Class: Plan, Engine: MapReduce, Unit: 1, Default: "25000000"},
	{Name: SkewJoin, Class: Plan, Engine: MapReduce, Default: "false"},
	{Name: MinReduction, Class: Plan, Default: "0.5", ChangedIn: 4, NewDefault: "0.99"},
	{Name: "hive.map.aggr.hash.percentmemory", Class: Plan, Default: "0.5"},
	{Name: "hive.exec.mode.local.auto", Class: Plan, Engine: MapReduce, Default: "false"},
	{Name: "hive.optimize.sort.dynamic.partition.threshold", Class: Plan, Default: "0"},

	{Name: Parallel, Class: Risky, Default: "false"}, // a race need not show in a trial
	{Name: "hive.exec.parallel.thread.number", Class: Risky, Default: "8"},
	{Name: "hive.exec.compress.output", Class: Risky, Default: "false"},
	{Name: "mapreduce.output.fileoutputformat.compress", Class: Risky, Default: "false"},
	{Name: "hive.merge.mapfiles", Class: Risky, Default: "true"},
	{Name: "hive.merge.mapredfiles", Class: Risky, Engine: MapReduce, Default: "false"},
	{Name: "hive.merge.tezfiles", Class: Risky, Engine: Tez, Default: "false"},
	{Name: "hive.merge.size.per.task", Class: Risky, Unit: 1, Default: "256000000"},
	{Name: "hive.merge.smallfiles.avgsize", Class: Risky, Unit: 1, Default: "16000000"},
	{Name: "hive.limit.optimize.enable", Class: Risky, Default: "false"},
	{Name: Optimiser, Class: Risky, Default: "true"},
	{Name: MapGrouping, Class: Risky, Default: "true"},
	{Name: "hive.groupby.skewindata", Class: Risky, Default: "false"},
	{Name: Vectorized, Class: Risky, Default: "false", ChangedIn: 3, NewDefault: "true"},
	{Name: "hive.vectorized.execution.reduce.enabled", Class: Risky, Default: "true"},
	{Name: "hive.optimize.sort.dynamic.partition", Class: Risky, Default: "false"},
	{Name: "hive.optimize.bucketmapjoin", Class: Risky, Default: "false"},
	{Name: "hive.convert.join.bucket.mapjoin.tez", Class: Risky, Engine: Tez, Default: "false", ChangedIn: 3, NewDefault: "true"},
	{Name: "hive.compute.query.using.stats", Class: Risky, Default: "false", ChangedIn: 2, NewDefault: "true"},

	{Name: Engine, Class: Never},
	{Name: YARNMinimum, Class: Never, Unit: megabyte, Default: "1024"},
	{Name: YARNMaximum, Class: Never, Unit: megabyte},
}

func find(name string) *Key {
	name = Canonical(name)
	for i := range catalogue {
		if catalogue[i].Name == name {
			return &catalogue[i]
		}
	}
	return nil
}

// Lookup returns the catalogue's entry for a key under any of its names.
func Lookup(name string) Key {
	if key := find(name); key != nil {
		return *key
	}
	name = Canonical(name)
	return Key{Name: name, Class: classOfFamily(name)}
}

// classOfFamily covers the keys that share a prefix with a dangerous one.
func classOfFamily(name string) Class {
	hasPrefix := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case strings.Contains(name, ".queue"), hasPrefix(SessionID, "hive.support.concurrency", "hive.lock.", "hive.txn.",
		"hive.exec.dynamic.partition", "hive.exec.max.dynamic.partitions", "hive.exec.max.created.files", "hive.enforce.", "hive.cli."):
		return Never
	case hasPrefix("hive.vectorized.", "hive.cbo.", "hive.merge.", "hive.limit.", "hive.fetch.task.", "hive.optimize.bucketmapjoin"):
		return Risky
	}
	return Unknown
}

// IsCatalogued reports whether the catalogue has an entry of its own for the key.
func IsCatalogued(name string) bool { return find(name) != nil }

// Canonical returns the current name of a key that Hadoop has renamed.
func Canonical(name string) string {
	switch name {
	case "mapred.job.map.memory.mb":
		return MapMemory
	case "mapred.job.reduce.memory.mb":
		return ReduceMemory
	case "mapred.map.child.java.opts":
		return MapOpts
	case "mapred.reduce.child.java.opts":
		return ReduceOpts
	case "io.sort.mb":
		return MRSort
	case "mapred.max.split.size":
		return SplitMax
	case "mapred.min.split.size":
		return SplitMin
	case "mapred.min.split.size.per.node":
		return SplitPerNode
	case "mapred.min.split.size.per.rack":
		return SplitPerRack
	case "mapred.reduce.tasks":
		return Reduces
	case "mapred.map.tasks":
		return "mapreduce.job.maps"
	case "mapred.job.queue.name":
		return "mapreduce.job.queuename"
	case "mapred.reduce.parallel.copies":
		return "mapreduce.reduce.shuffle.parallelcopies"
	case "mapred.job.shuffle.input.buffer.percent":
		return "mapreduce.reduce.shuffle.input.buffer.percent"
	case "mapred.job.reduce.input.buffer.percent":
		return "mapreduce.reduce.input.buffer.percent"
	case "mapred.compress.map.output":
		return "mapreduce.map.output.compress"
	case "mapred.output.compress":
		return "mapreduce.output.fileoutputformat.compress"
	case "hive.smalltable.filesize":
		return "hive.mapjoin.smalltable.filesize"
	}
	return name
}

// CataloguedNames lists the keys whose site values bear on a search.
func CataloguedNames() []string {
	names := make([]string, len(catalogue))
	for i := range catalogue {
		names[i] = catalogue[i].Name
	}
	return names
}
