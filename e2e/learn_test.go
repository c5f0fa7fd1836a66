package e2e

import (
	"strings"
	"syscall"
	"testing"

	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/store"
)

// pollsTooSeldom has the fake show a short MapReduce job with too many reducers, which gives one finding
// of the resource class and one of the plan class.
const pollsTooSeldom = `FAKE_STDERR=Starting Job = job_local1_1\nStage-Stage-1: Map: 1  Reduce: 40  HDFS Read: 900\nTime taken: 4.0 seconds`

// untilCandidate makes a real run, recorded as taking a tenth of a second, after which the next would try a candidate.
func untilCandidate(s *sandbox, program string, args ...string) {
	s.t.Helper()
	shows := pollsTooSeldom
	if program == "beeline" {
		shows = strings.Replace(shows, "Time taken: 4.0 seconds", "No rows affected (4.0 seconds)", 1)
	}
	s.with("FAKE_LOG=", shows).must(program, args...)
	s.editStore(`UPDATE history_config SET seconds = 0.1`).Close()
	if got := s.must("hive-advise", append([]string{"explain", "--", program}, args...)...); !strings.Contains(got, "learning: trying") {
		s.t.Fatalf("no candidate is tried: %s", got)
	}
}

const learnedKeys = `
hive.exec.counters.pull.interval: {choices: [100, 1000], default_value: 1000, type: int}
hive.exec.reducers.bytes.per.reducer: {choices: [256000000, 1000000000], default_value: 256000000, type: int}`

func learningJob(t *testing.T) (s *sandbox, id string) {
	s = newSandbox(t).with("FAKE_STDOUT=rows", "FAKE_WHEN=--hiveconf", "FAKE_WHEN_STDOUT=partial")
	s.write("home/tuning.yml", learnedKeys)
	id = s.knownJob("hive", "-e", readOnlySQL)
	s.must("hive-advise", "mode", id, "learn")
	untilCandidate(s, "hive", "-e", readOnlySQL)
	return s, id
}

func TestSlowCandidateIsStopped(t *testing.T) {
	t.Parallel()
	s, j := learningJob(t)
	got := s.with("FAKE_WHEN_SLEEP=300").hive(readOnlySQL)
	if got.Stdout != "rows\n" || got.Status != exitedWell {
		t.Errorf("got %+v", got)
	}
	wantText(t, got.Stderr, "the tuned run was stopped")
	wantText(t, s.history(j), "learn timeout, fallback ok")
}

func TestFailedCandidateIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	s, j := learningJob(t)
	s.editStore(`UPDATE history_config SET seconds = 100`).Close()
	if got := s.with("FAKE_WHEN_EXIT=2").hive(readOnlySQL); got.Stdout != "rows\n" || got.Status != exitedWell {
		t.Errorf("got %+v", got)
	}
	wantText(t, s.history(j), "learn failed, fallback ok")
	for range 5 {
		s.hive(readOnlySQL)
		s.editStore(`UPDATE history_config SET seconds = 100`).Close()
	}
	if calls := s.calls(); strings.Count(s.read("calls"), calls[0]) != 1 {
		t.Errorf("the calls were %q", calls)
	}
}

func TestConcurrentAndCrashedTrials(t *testing.T) {
	t.Parallel()
	s, j := learningJob(t)
	s.editStore(`UPDATE history_config SET seconds = 1000`).Close()
	waiting := s.with(reportsSignals)
	first := s.start(waiting.command("hive", "-e", readOnlySQL))
	first.expect("ready")
	second := s.start(waiting.command("hive", "-e", readOnlySQL))
	second.expect("ready")
	if calls := s.calls(); calls[0] == calls[1] {
		t.Errorf("both took the trial %s", calls[0])
	}
	first.signal(syscall.SIGKILL)
	first.end()
	second.signal(syscall.SIGTERM)
	second.end()
	wantText(t, s.hive(readOnlySQL).Status, exitedWell)
	wantText(t, s.history(j), "learn running, original cancelled, original ok")
}

func TestLearningProvesABestFromResourceKeys(t *testing.T) {
	t.Parallel()
	s := newSandbox(t).with(pollsTooSeldom)
	s.write("home/config.yml", "mode: learn")
	s.write("home/tuning.yml", learnedKeys)
	j := s.knownJob("hive", "-e", readOnlySQL)
	// The shim judges as soon as it has saved a run, so the time has to be replaced on the way in.
	s.editStore(`UPDATE history_config SET seconds = 200; CREATE TRIGGER retime AFTER UPDATE OF status ON history_config BEGIN
		UPDATE history_config SET seconds = iif(params_json = '{}', 200, 100) + id % 3 WHERE id = new.id; END`).Close()
	var best *job.Best
	for night := 0; best == nil && night < 4; night++ {
		s.hive(readOnlySQL)
		s.useStore(func(st *store.Store) { best, _ = st.Best(j) })
	}
	if want := (params.Values{params.PollInterval: "100"}); best == nil || best.Params.String() != want.String() {
		t.Errorf("the best is %+v after %q", best, s.calls())
	}
	if strings.Contains(s.read("calls"), "reducer") {
		t.Error("a plan-class value was tried on a real run")
	}
}

func TestJobThatWritesDoesNotLearnUnchecked(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("home/config.yml", "mode: learn")
	for range 8 {
		s.hive("insert into log select 1")
	}
	if s.wantCalls(8); strings.Contains(s.read("calls"), "--hiveconf") {
		t.Errorf("the calls were %q", s.calls())
	}
}

func TestServersWriteIsNeverStopped(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	args := []string{"-u", "jdbc:hive2://one:10000", "-e", "insert overwrite table a select * from t"}
	s.write("home/tuning.yml", learnedKeys)
	j := s.knownJob("beeline", args...)
	s.must("hive-advise", "vouch", j)
	s.must("hive-advise", "mode", j, "learn")
	untilCandidate(s, "beeline", args...)
	// The trial's limit is a fraction of this.
	s.with("FAKE_SLEEP=3").must("beeline", args...)
	wantText(t, s.history(j), "original ok, learn ok")
	s.wantCalls(2) // the check, and the trial
}
