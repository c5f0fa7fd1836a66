package lint

import (
	"cmp"
	"strings"

	"hive-advise/internal/hiveql"
	"hive-advise/internal/params"
)

const (
	dynamicPartitions = "hive.exec.dynamic.partition"
	dynamicMode       = "hive.exec.dynamic.partition.mode"
	dynamicLimit      = "hive.exec.max.dynamic.partitions"
	dynamicNodeLimit  = "hive.exec.max.dynamic.partitions.pernode"
)

// checkWrites applies the rules about what a statement stores.
func (s *session) checkWrites(st statement) {
	for _, w := range st.Writes {
		// A variable may hold a whole column=value pair.
		isDynamic := w.Dynamic > 0 && !isMasked(w.Partition[strings.LastIndexByte(w.Partition, ',')+1:])
		if isDynamic {
			s.checkDynamicPartitions(st, w)
		}
		if !w.Temporary {
			s.checkMerging(st, isDynamic)
			s.checkObjectStore(st, cmp.Or(w.Directory, s.locations[w.Name]))
		}
	}
}

func (s *session) checkDynamicPartitions(st statement, w hiveql.Write) {
	_, setsMode := s.inForce[dynamicMode]
	_, setsSwitch := s.inForce[dynamicPartitions]
	switch where := st.placeOf(0); {
	case s.is(dynamicPartitions, "false"):
		s.add(dynamicPartitionsRefused.at(where, "this insert has dynamic partitions, but "+dynamicPartitions+" is false", "set it to true"))
	case s.is(dynamicMode, "strict") && !strings.Contains(w.Partition, "=") && !isMasked(w.Partition):
		s.add(dynamicPartitionsRefused.at(where, "every partition column is dynamic, but "+dynamicMode+" is strict",
			"set it to nonstrict, or give the first partition column a value"))
	case (setsMode || setsSwitch) && !s.mentions(dynamicLimit) && !s.mentions(dynamicNodeLimit):
		s.addOnce(dynamicPartitionLimits, where, "by default this insert fails beyond 100 dynamic partitions in a task, or 1000 in all",
			"if it may write more, as in a backfill, set "+dynamicNodeLimit+" and "+dynamicLimit)
	}
}

func (s *session) checkMerging(st statement, isDynamic bool) {
	switches := []string{tezMerge, mrMerge, "hive.merge.mapfiles"}
	switch s.engine() {
	case params.Tez:
		switches = switches[:1]
		if isDynamic && !s.mentions(tezMerge) {
			s.addOnce(smallFiles, st.placeOf(0), "by default Tez merges no files, so each task leaves one in each partition",
				"set "+tezMerge+"=true")
		}
	case params.MapReduce:
		switches = switches[1:]
	}
	for _, key := range switches {
		if set, own := s.inForce[key]; own && s.is(key, "false") {
			s.addOnce(smallFiles, set.place, shown(set)+" leaves one output file for each task, however small", "set it to true")
		}
	}
}

func (s *session) checkObjectStore(st statement, location string) {
	switch scheme, _, _ := strings.Cut(strings.ToLower(location), "://"); scheme {
	case "s3", "s3a", "s3n", "gs", "oss", "cos", "cosn", "obs", "tos", "wasb", "wasbs":
		if !s.hasCommitter {
			s.addOnce(objectStoreWrite, st.placeOf(0), "Hive publishes files by renaming them, which on "+scheme+":// is a slow copy that can stop halfway",
				"use your vendor's committer (on EMR, hive.blobstore.use.output-committer); Apache Hive has none, so there consider an Iceberg table")
		}
	}
}
