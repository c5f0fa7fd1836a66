package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"hive-advise/store"
)

// wantJobUnharmed makes a call while something of ours is broken, and returns our words.
func wantJobUnharmed(s *sandbox, command *exec.Cmd) string {
	s.t.Helper()
	before := len(s.calls())
	command.Env = s.with("FAKE_STDOUT=rows", "FAKE_EXIT=0").env
	got := s.start(command).end()
	if got.Stdout != "rows\n" || got.Status != exitedWell || strings.Count(got.Stderr, "\n")-strings.Count(got.Stderr, "tuned with") != 1 {
		s.t.Errorf("want the job's rows and one warning, got %+v", got)
	}
	s.wantCalls(before + 1)
	return got.Stderr
}

func TestLockedStore(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ lock, history string }{
		"by a writer":   {`BEGIN IMMEDIATE`, "original ok, tuned ok"},
		"exclusively":   {`PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE`, "original ok, original ok"},
		"on NFS":        {`PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE`, "original ok, original ok"},
		"reader on NFS": {`PRAGMA journal_mode = DELETE; BEGIN; SELECT * FROM jobs`, "original ok, tuned ok"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			job := s.pinnedJob(readOnlySQL)
			holder := s.editStore(c.lock)
			wantText(t, wantJobUnharmed(s, s.command("hive", "-e", readOnlySQL)), "locked")
			holder.Close()
			// The next call saves the record that had to wait.
			wantText(t, s.hive(readOnlySQL).Stderr, "tuned with")
			if waiting := store.Pending(s.path("home")); waiting != nil {
				t.Errorf("%q still wait", waiting)
			}
			s.wantHistory(job, c.history+", tuned ok")
		})
	}
}

func TestDamagedStoreIsSetAside(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(sound string) string{
		"garbage":     func(string) string { return strings.Repeat("garbage ", 999) },
		"cut short":   func(sound string) string { return sound[:5000] },
		"inner pages": func(sound string) string { return sound[:4096] + strings.Repeat("\xff", len(sound)-4096) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			job := s.pinnedJob(readOnlySQL)
			damaged := damage(s.read("home/store.db"))
			s.write("home/store.db", damaged)
			wantText(t, wantJobUnharmed(s, s.command("hive", "-e", readOnlySQL)), "set aside")
			if aside := store.Damaged(s.path("home")); len(aside) != 1 || s.read(strings.TrimPrefix(aside[0], s.dir)) != damaged {
				t.Errorf("the damaged store is not kept as it was: %q", aside)
			}
			s.wantHistory(job, "original ok")
			wantText(t, s.start(s.command("hive-advise", "doctor")).end().Stdout, "store.db.damaged-")
		})
	}
}

func TestNewerStoreIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.pinnedJob(readOnlySQL)
	s.editStore(`PRAGMA user_version = 999`).Close()
	before := s.read("home/store.db")
	wantText(t, wantJobUnharmed(s, s.command("hive", "-e", readOnlySQL)), "upgrade hive-advise")
	if s.read("home/store.db") != before {
		t.Error("the store has changed")
	}
}

func TestRecordOutlivesItsStore(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	job := s.pinnedJob(readOnlySQL)
	gate, open, err := os.Pipe()
	mustSucceed(t, err)
	defer gate.Close()
	command := s.with("FAKE_WHEN="+pinnedValue, "FAKE_WHEN_RUN=echo ready >&3; read -r _; exit 2").command("hive", "-e", readOnlySQL)
	command.Stdin = gate
	shim := s.start(command)
	shim.expect("ready")
	mustSucceed(t, os.RemoveAll(s.path("home")))
	// In the new store, this job's best has the id of the one that is about to be withdrawn.
	s.pinnedJob("select 2")
	open.Close()
	wantText(t, shim.end().Status, exitedWell)
	s.wantHistory(job, "tuned failed, fallback ok")
	wantText(t, s.hive("select 2").Stderr, "tuned with")
}

func TestAnotherUsersFilesAreNotTrusted(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	for _, name := range []string{"home", "home/store.db", "home/config.yml"} {
		s := newSandbox(t)
		s.pinnedJob(readOnlySQL)
		s.write("home/config.yml", "")
		mustSucceed(t, os.Chown(s.path(name), 12345, 12345))
		wantText(t, wantJobUnharmed(s, s.command("hive", "-e", readOnlySQL)), name+" is not trusted")
	}
	// As under sudo: root must leave no folder in that home which its owner could not use.
	s := newSandbox(t).with("HIVE_ADVISE_HOME=")
	mustSucceed(t, os.Chown(s.dir, 12345, 12345))
	wantText(t, wantJobUnharmed(s, s.command("hive", "-e", readOnlySQL)), "belongs to another user")
	if _, err := os.Stat(s.path(".local")); err == nil {
		t.Error(".local was created")
	}
}

func TestStoreOnUnwritableDisk(t *testing.T) {
	t.Parallel()
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() != nil {
		t.Skip("this user cannot mount a file system of their own")
	}
	const fill = `; cat /dev/zero >home/ballast 2>/dev/null`
	for name, setUp := range map[string]string{
		"read-only":           `cp -a saved/. home; mount -o remount,ro home`,
		"read-only and empty": `mount -o remount,ro home`,
		"full":                `cp -a saved/. home` + fill,
		"full and empty":      `true` + fill,
		"full during the job": `cp -a saved/. home; export FAKE_RUN='true` + fill + `'`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.pinnedJob(readOnlySQL)
			script := `cp -a home saved; mount -t tmpfs -o size=1m,mode=700 none home; ` + setUp + `
				hive -e "$0" && mkdir after && find home -name 'store.db*' -exec cp {} after ';'`
			wantJobUnharmed(s, s.command("unshare", "-rm", "sh", "-c", script, readOnlySQL))
			st, err := store.Open(s.path("after"), store.Options{})
			mustSucceed(t, err)
			defer st.Close()
			mustSucceed(t, st.Verify())
		})
	}
}

func TestClockThatHasJumpedBack(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	job := s.pinnedJob(readOnlySQL)
	s.editStore(`UPDATE history_config SET started = started + 1e9; UPDATE jobs SET last_seen = last_seen + 1e9;
		UPDATE best_config SET created = created + 1e9`).Close()
	wantText(t, s.hive(readOnlySQL).Stderr, "tuned with")
	s.wantHistory(job, "original ok, tuned ok")
}

func TestLogStaysShortWhileAJobHoldsTheStore(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	job := s.knownJob("hive", "-e", readOnlySQL)
	s.editStore(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150)
		INSERT INTO history_config SELECT NULL, job, NULL, iif(i <= 20, i, started), 'imported', iif(i <= 20, 'timeout', status), seconds,
			params_json, 0, '', 0, '', 0, 0, 0, 0, 0, '', signs_json, '', 0, '{}', '{}', 0 FROM n, history_config`).Close()
	long := s.start(s.with(reportsSignals).command("hive", "-e", "select 2"))
	long.expect("ready")
	for range 40 {
		s.hive(readOnlySQL)
		if size := len(s.read("home/store.db-wal")); size > 400<<10 {
			t.Fatalf("the log has grown to %d bytes", size)
		}
	}
	if strings.Contains(s.history(job), "timeout") {
		t.Error("the runs from 1970 have not been pruned")
	}
}
