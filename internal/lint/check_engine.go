package lint

import (
	"fmt"
	"strings"

	"hive-advise/internal/params"
)

const (
	tezQueue = "tez.queue.name"
	mrQueue  = "mapreduce.job.queuename"
	tezMerge = "hive.merge.tezfiles"
	mrMerge  = "hive.merge.mapredfiles"
)

// checkEngine reports a key that the session's one engine does not read. A job that also sets
// the engine's own key is written for both, and is left in peace.
func (s *session) checkEngine(set setting, name string) {
	if name == "mapred.queue.names" && set.origin != bySiteFile {
		fix := "write " + mrQueue
		if s.engines[params.Tez] {
			fix = "write " + tezQueue
		}
		s.add(wrongQueueKey.at(set.place, name+" lists a cluster's queues, and chooses none for a job", fix))
	}
	if s.isDefaults || len(s.engines) != 1 {
		return
	}
	onTez, onMR := s.engines[params.Tez], s.engines[params.MapReduce]
	switch {
	case name == tezQueue:
		if _, both := s.inForce[mrQueue]; onMR && !both {
			s.add(wrongQueueKey.at(set.place, "MapReduce does not read "+tezQueue+", so the job goes to another queue", "write "+mrQueue))
		}
	case name == mrQueue:
		if _, both := s.inForce[tezQueue]; onTez && !both {
			s.add(wrongQueueKey.at(set.place, "Tez reads "+set.key+" only if the cluster sets no "+tezQueue+" and no session is open yet", "write "+tezQueue))
		}
	case onMR && (strings.HasPrefix(name, "tez.") || strings.HasPrefix(name, "hive.tez.") || name == tezMerge):
		s.reportWrongEngine(set, "MapReduce", mapReduceCounterpart(name))
	case onTez:
		if counterpart, ignored := tezCounterpart(name); ignored {
			s.reportWrongEngine(set, "Tez", counterpart)
		}
	}
}

func (s *session) reportWrongEngine(set setting, engine, counterpart string) {
	if _, both := s.inForce[counterpart]; both || strings.EqualFold(set.value, "false") {
		return
	}
	fix := "remove it"
	if counterpart != "" {
		fix = "write " + counterpart
	}
	s.add(wrongEngine.at(set.place, fmt.Sprintf("%s has no effect on %s", set.key, engine), fix))
}

func mapReduceCounterpart(name string) string {
	switch name {
	case params.Container:
		return params.MapMemory
	case params.ContainerOpts:
		return params.MapOpts
	case params.TezAM:
		return params.MRAM
	case params.TezSort:
		return params.MRSort
	case params.GroupingMax:
		return params.SplitMax
	case params.GroupingMin:
		return params.SplitMin
	case tezMerge:
		return mrMerge
	}
	return ""
}

// tezCounterpart names only the keys known to be ignored, as Tez falls back on most of MapReduce's.
func tezCounterpart(name string) (counterpart string, ignored bool) {
	switch name {
	case params.ReduceMemory:
		return params.Container, true
	case params.ReduceOpts:
		return params.ContainerOpts, true
	case mrMerge:
		return tezMerge, true
	case "hive.optimize.skewjoin", "hive.exec.mode.local.auto":
		return "", true
	}
	return "", false
}
