package doctor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"

	"hive-advise/internal/call"
	"hive-advise/internal/hive"
	"hive-advise/internal/local"
)

// checkHive finds the programs that the shim would run.
func (e *examination) checkHive() {
	if given := os.Getenv("HIVE_ADVISE_REAL_HIVE"); given != "" {
		if _, err := exec.LookPath(given); err != nil || isShim(given) {
			e.add(Problem, "HIVE_ADVISE_REAL_HIVE is ignored: "+given+" is missing, cannot be run, or is the shim itself", "unset HIVE_ADVISE_REAL_HIVE")
		}
	}
	var missing []string
	for _, name := range []string{"hive", "beeline"} {
		install, err := hive.Find(name, nil)
		if err != nil {
			missing = append(missing, name)
			continue
		}
		client := "the classic CLI"
		if local.Client(e.cfg, install) == call.Beeline {
			client = "Beeline"
		}
		if _, sure := install.Client(); !sure && e.cfg.Client == "auto" {
			e.add(Problem, "the script "+install.Path+" does not show which client it starts, so jobs that write are not tuned",
				"set client: cli or client: beeline in config.yml")
			client = "taken to be " + client
		}
		e.add(OK, fmt.Sprintf("the real %s is %s: version %s, and its client is %s", name, install.Path, cmp.Or(install.Version(), "unknown"), client), "")
	}
	switch len(missing) {
	case 1:
		e.add(Note, "there is no real "+missing[0]+" on PATH or in $HIVE_HOME/bin", "")
	case 2:
		e.add(Problem, "there is no real hive or beeline on PATH or in $HIVE_HOME/bin", "export HIVE_ADVISE_REAL_HIVE=/path/to/bin/hive")
	}
}
