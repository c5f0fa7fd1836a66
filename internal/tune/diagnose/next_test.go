package diagnose

import (
	"testing"

	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/internal/tune"
)

func TestRevise(t *testing.T) {
	findings := []job.Finding{
		{Step: "a", Line: 1, Params: params.Values{"join": "on"}},
		{Step: "a", Line: 1, Params: params.Values{"mb": "1"}, Shrinks: true, Milder: params.Values{"mb": "3"}},
		{Step: "b", Line: 2, Rule: FewTasks, Params: params.Values{"tasks": "2"}},
		{Params: params.Values{"master": "1"}, Shrinks: true},
	}
	ran := func(id job.StepID, seconds float64) job.StepRun {
		return job.StepRun{Step: id, Status: tune.OK, Seconds: seconds}
	}
	original := &job.Run{Steps: []job.StepRun{ran("a", 100), ran("b", 100)}}
	oneMap := ran("b", 50)
	oneMap.Counters = &job.Counters{Stages: []job.Stage{{Tasks: 1}}}
	original.Steps[1].Counters = oneMap.Counters
	failed := []job.StepRun{{Step: "a", Status: tune.Failed}}
	writer := ran("b", 50)
	writer.Line, writer.Counters = 2, &job.Counters{Stages: []job.Stage{{Name: "Reducer 2", Reduces: true, Tasks: 3}}}
	writer.Plan = &job.QueryPlan{Stages: []job.PlannedStage{{Name: "Reducer 2", Reduces: true, WritesTable: true}}}
	for name, test := range map[string]struct {
		trial job.Run
		want  []string // after each time that it goes so
	}{
		"all is well":      {job.Run{Status: tune.OK, Steps: []job.StepRun{ran("a", 50), ran("b", 50)}}, []string{"master=1; line 1: join=on mb=1; line 2: tasks=2"}},
		"no gain in speed": {job.Run{Status: tune.OK, Steps: []job.StepRun{ran("a", 99), ran("b", 50)}}, []string{"master=1; line 1: mb=1; line 2: tasks=2"}},
		"one step is slower": {job.Run{Status: tune.OK, Steps: []job.StepRun{ran("a", 150), ran("b", 50)}}, []string{
			"master=1; line 1: mb=1; line 2: tasks=2", "master=1; line 1: join=on; line 2: tasks=2", "master=1; line 2: tasks=2",
		}},
		"a task is out of memory": {job.Run{Status: tune.Failed, Steps: failed, Signs: job.Signs{OutOfMemory: true, Maps: 1}}, []string{
			"master=1; line 1: join=on mb=3; line 2: tasks=2", "master=1; line 1: join=on; line 2: tasks=2",
		}},
		"as many tasks as before": {job.Run{Status: tune.OK, Steps: []job.StepRun{ran("a", 50), oneMap}}, []string{"master=1; line 1: join=on mb=1"}},
		"no task starts":          {job.Run{Status: tune.Failed, Steps: failed}, []string{"line 1: join=on; line 2: tasks=2"}},
		"a file is split": {job.Run{Status: tune.Wrong, Steps: []job.StepRun{ran("a", 50), writer}, Signs: job.Signs{SplitFiles: true}}, []string{
			"master=1; line 1: join=on mb=1; line 2: hive.exec.reducers.max=1 tasks=2",
		}},
	} {
		var trials []job.Run
		next := findings
		for i, want := range test.want {
			test.trial.Findings = next
			trials = append(trials, test.trial)
			if next = Revise(original, trials); job.PatchOf(next, nil).String() != want {
				t.Errorf("%s, trial %d: next is %s, want %s", name, i+1, job.PatchOf(next, nil), want)
			}
		}
	}
}
