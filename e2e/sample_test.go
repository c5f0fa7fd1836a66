package e2e

import (
	"bufio"
	"encoding/json"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestSamplerOwnsItsJobAndKeepsWhatItFinished(t *testing.T) {
	// Every start after the first lasts until it is stopped.
	s := newSandbox(t).with(answering, "FAKE_STDOUT=rows", `FAKE_RUN=[ "$(wc -l <"$FAKE_LOG")" -le 1 ] || exec sleep 600`)
	sampler := s.command("hive-advise", "sample", "--rounds", "3", "--", "hive", "-e", "select * from t")
	progress, _ := sampler.StderrPipe()
	if err := sampler.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(progress).ReadString('\n'); !strings.Contains(line, "original: ") {
		t.Errorf("the first progress line is %q", line)
	}
	if output, _ := s.command("hive-advise", "sample", "from:default.t").Output(); !strings.Contains(string(output), "another sampler has this job") {
		t.Errorf("a second sampler printed %q", output)
	}
	_ = sampler.Process.Signal(syscall.SIGINT)
	if _ = sampler.Wait(); sampler.ProcessState.ExitCode() != 130 {
		t.Errorf("after Ctrl-C: %v", sampler.ProcessState)
	}
	var shown struct {
		Runs []struct{ Kind, Status string }
	}
	if err := json.Unmarshal([]byte(s.must("hive-advise", "show", "--json", "from:default.t")), &shown); err != nil || len(shown.Runs) != 2 || shown.Runs[0].Status != "ok" || shown.Runs[1].Kind != "setup" {
		t.Errorf("stored runs: %+v, %v", shown.Runs, err)
	}
}

type suggested struct {
	Done   bool
	Trial  int
	Params map[string]string
}

// suggestAll drives a search to its end, for a job whose time is given by seconds.
func suggestAll(s *sandbox, seconds func(suggested) float64, flags ...string) (trials []suggested) {
	for {
		var trial suggested
		if err := json.Unmarshal([]byte(s.must("hive-advise", append([]string{"suggest", "--json"}, flags...)...)), &trial); err != nil {
			s.t.Fatal(err)
		}
		if trial.Done {
			return trials
		}
		trials = append(trials, trial)
		s.must("hive-advise", "observe", "--trial", strconv.Itoa(trial.Trial), "--seconds", strconv.FormatFloat(seconds(trial), 'f', 2, 64))
	}
}

func TestSuggestProvesABestWithinTheConstraints(t *testing.T) {
	number := func(trial suggested, key string, original float64) float64 {
		if value, err := strconv.ParseFloat(trial.Params[key], 64); err == nil {
			return value
		}
		return original
	}
	seconds := func(trial suggested) float64 {
		return 100 + 1e4/number(trial, "tez.runtime.io.sort.mb", 100) + float64(trial.Trial%3)
	}
	s := newSandbox(t)
	for _, comparesAnswers := range []bool{false, true} {
		name, triedPlanKey := "job-"+strconv.FormatBool(comparesAnswers), false
		for _, trial := range suggestAll(s, seconds, "--job", name, "--engine", "tez", "--compares-answers="+strconv.FormatBool(comparesAnswers)) {
			container := number(trial, "hive.tez.container.size", 1024)
			if container > 8192 || number(trial, "tez.runtime.io.sort.mb", 100) >= 0.8*container ||
				number(trial, "tez.grouping.min-size", 50<<20) > number(trial, "tez.grouping.max-size", 1<<30) || trial.Params["mapreduce.map.memory.mb"] != "" {
				t.Errorf("%s was offered %v", name, trial.Params)
			}
			triedPlanKey = triedPlanKey || trial.Params["hive.exec.reducers.max"] != ""
		}
		var shown struct{ Best *suggested }
		if err := json.Unmarshal([]byte(s.must("hive-advise", "show", "--json", name)), &shown); err != nil || shown.Best == nil || seconds(*shown.Best) > 140 {
			t.Errorf("%s: best %+v, %v", name, shown.Best, err)
		}
		if triedPlanKey != comparesAnswers {
			t.Errorf("%s: plan-class values tried: %v", name, triedPlanKey)
		}
	}
}
