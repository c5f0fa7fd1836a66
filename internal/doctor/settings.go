package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"
	"golang.org/x/sys/unix"

	"hive-advise/internal/call"
	"hive-advise/internal/config"
	"hive-advise/internal/human"
	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/internal/secret"
)

// Setting is a value in force, without its secrets, and where it came from.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Source string `json:"source"` // "default", "environment" or FILE:LINE
}

func (s Setting) shown() string { return cmp.Or(s.Value, "-") }

func (e *examination) listSettings() {
	for _, s := range e.cfg.Settings() {
		source := "default"
		if line := e.cfg.Lines[s.Name]; line > 0 {
			source = fmt.Sprintf("%s:%d", e.cfg.File, line)
		}
		e.Settings = append(e.Settings, Setting{s.Name, redact(s.Name, s.String()), source})
	}
	for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case strings.HasPrefix(name, secret.VariablePrefix):
			e.Settings = append(e.Settings, Setting{name, secret.Placeholder(strings.TrimPrefix(name, secret.VariablePrefix)), "environment"})
		case strings.HasPrefix(name, "HIVE_ADVISE_") || slices.Contains([]string{"HIVE_HOME", "HIVE_CONF_DIR", "HIVE_OPTS"}, name):
			e.Settings = append(e.Settings, Setting{name, redact(name, value), "environment"})
		}
	}
}

// redact takes some values for what they are, Hive's arguments, where a password may follow a bare -p.
func redact(name, value string) string {
	if name != "hive_default_config" && name != "HIVE_OPTS" {
		return secret.Value(name, value)
	}
	words, err := shlex.Split(value)
	if err != nil {
		return secret.Placeholder(name)
	}
	return strings.Join(call.PublicWords(call.Beeline, words), " ")
}

func (e *examination) checkConfig(path string, err error) {
	switch {
	case err != nil:
		e.addUnusable(cmp.Or(path, e.settingsFile("config.yml")), err)
		return
	case path == "":
		e.add(OK, "there is no config.yml, so the defaults apply", "")
	default:
		e.add(OK, path+" is valid", "")
	}
	if e.cfg.Mode == job.ObserveMode {
		e.add(Note, "the default mode is observe, which records jobs and tunes none", edit(path))
	}
	if log := e.cfg.DecisionLog; log != "" && !canWrite(log) {
		e.add(Problem, "the decision log "+log+" cannot be written; choose another decision_log", edit(path))
	}
}

// settingsFile finds the file that config.Load refused to read, and so did not name.
func (e *examination) settingsFile(name string) string {
	own := filepath.Join(e.cfg.Paths.Settings, name)
	if _, err := os.Stat(own); os.IsNotExist(err) {
		return filepath.Join("/etc/hive-advise", name)
	}
	return own
}

func (e *examination) addUnusable(path string, err error) {
	e.add(Problem, "every call runs untuned: "+err.Error(), cmp.Or(accessFix(path), edit(path)))
}

func edit(path string) string { return "${EDITOR:-vi} " + quote(path) }

// canWrite reports whether a file can be written or created.
func canWrite(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return !info.IsDir() && unix.Access(path, unix.W_OK) == nil
	}
	return unix.Access(filepath.Dir(path), unix.W_OK|unix.X_OK) == nil
}

func (e *examination) checkTuning() {
	tuning, origin, err := e.cfg.LoadTuning()
	if err != nil {
		e.addUnusable(origin, err)
		return
	}
	fix := edit(origin)
	if origin == config.Embedded {
		fix = "hive-advise init && " + edit(filepath.Join(e.cfg.Paths.Settings, "tuning.yml"))
	}
	if tunable := len(slices.DeleteFunc(slices.Clone(tuning), func(p *params.Param) bool { return !p.Permitted() })); tunable == 0 {
		e.add(Problem, origin+" lists no parameter that may be tuned", fix)
	} else {
		e.add(OK, fmt.Sprintf("%s lists %s, of which %d may be tuned", origin, human.Count(len(tuning), "parameter"), tunable), "")
	}
	var risky []string
	for _, p := range tuning {
		switch where := fmt.Sprintf("tuning.yml, line %d: ", p.Line); {
		case p.Class == params.Never:
			e.add(Note, where+(&params.Scope{Tuning: tuning}).Obstacle(p.Name), fix)
		case p.Class == params.Unknown:
			e.add(Note, where+p.Name+" is not in the catalogue, so it is tuned as listed; check its spelling", fix)
		case !p.Permitted():
			risky = append(risky, p.Name)
		}
	}
	if risky != nil {
		e.add(Note, "not tuned without allow: true, as they can change answers or stored files: "+strings.Join(risky, ", "), "")
	}
}
