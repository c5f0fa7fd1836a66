package wrapper

import (
	"os"
	"path/filepath"
	"testing"

	"hive-advise/internal/hive"
	"hive-advise/internal/local"
)

func TestPanicAfterTheJobChangesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HIVE_ADVISE_HOME", filepath.Join(dir, "home"))
	if err := os.WriteFile("hive", []byte("echo ran >>calls; exit 17"), 0o700); err != nil {
		t.Fatal(err)
	}
	s := &shim{source: local.Source{Install: hive.FindOrGuess("./hive", nil), Args: []string{"-e", "select 1"}}}
	if err := s.prepare(nil); err != nil {
		t.Fatal(err)
	}
	s.plan.Placement.Tuned = []int{0}
	s.cfg = nil // whatever uses it next panics
	status := s.execute()
	if calls, _ := os.ReadFile("calls"); status != 17 || string(calls) != "ran\n" || !s.warned {
		t.Errorf("got status %d after %q", status, calls)
	}
}
