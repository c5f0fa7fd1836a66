package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/config"
	"hive-advise/internal/fleet"
	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/store"
)

// storeWait is generous, as no job waits on a command.
const storeWait = 30 * time.Second

// environment is what commands share. It opens only what a command asks for.
type environment struct {
	defaultTuning  []byte
	stdout, stderr io.Writer
	home           *local.Home
	checked        map[string]bool // the jobs that this command has asked Hive about
}

// config reads config.yml.
func (env *environment) config() (*config.Config, error) { return config.Load(env.defaultTuning) }

// open reads the settings and opens the store, with the records that were waiting saved.
func (env *environment) open() (*local.Home, error) {
	env.close()
	cfg, err := env.config()
	if err != nil {
		return nil, err
	}
	tuning, _, err := cfg.LoadTuning()
	if err != nil {
		return nil, err
	}
	st, err := store.Open(cfg.Paths.State, store.Options{Wait: storeWait})
	if err != nil {
		return nil, err
	}
	env.checked = map[string]bool{}
	env.home = &local.Home{Config: cfg, Tuning: tuning, Store: st}
	store.ExecuteWills(st.Dir, "")
	if err := st.Redact(); err != nil {
		env.say("the store may still hold secrets from before the upgrade, and the next command tries again: %v", err)
	}
	return env.home, st.CatchUp(math.MaxInt)
}

// openFleet is open for a command that looks at every job.
func (env *environment) openFleet() (*local.Home, *fleet.Fleet, error) {
	home, err := env.open()
	if err != nil {
		return nil, nil, err
	}
	f, err := fleet.Load(home.Config, home.Store)
	return home, f, err
}

// openJob is open for a command whose first argument is a JOB, followed by from least to most others.
func (env *environment) openJob(c *cli.Context, least, most int) (*local.Home, *job.Job, error) {
	if most >= 0 {
		most++
	}
	if err := wantArguments(c, least+1, most); err != nil {
		return nil, nil, err
	}
	home, err := env.open()
	if err != nil {
		return nil, nil, err
	}
	j, err := home.Store.FindJob(c.Args().First())
	return home, j, err
}

func (env *environment) close() {
	if env.home != nil {
		env.home.Store.Close()
		env.home = nil
	}
}

// say writes a message to stderr.
func (env *environment) say(format string, args ...any) {
	fmt.Fprintf(env.stderr, "hive-advise: "+format+"\n", args...)
}

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

// printable is a result that can also be written for people.
type printable interface{ WriteText(io.Writer) }

// print writes a result as JSON or as text, as --json says.
func (env *environment) print(c *cli.Context, result printable) error {
	if c.Bool("json") {
		return env.printJSON(result)
	}
	result.WriteText(env.stdout)
	return nil
}

func (env *environment) printJSON(value any) error {
	encoder := json.NewEncoder(env.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// jobWords returns the ids and names of all jobs, or none if they cannot be read.
func (env *environment) jobWords() (words []string) {
	st, err := store.Open(config.FindPaths().State, store.Options{Peek: true})
	if err != nil {
		return nil
	}
	defer st.Close()
	jobs, _ := st.Jobs()
	for _, j := range jobs {
		words = append(words, j.ID, j.Name)
	}
	return words
}
