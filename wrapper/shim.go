// Package wrapper is the shim. Run is the way in: it makes a plan (plan.go), carries it out
// (attempt.go, follow.go), finishes the job if that fails (finish.go) and records it (record.go).
//
// Until Hive has been started, every failure of ours leads to the original command, once.
// After that, none may change what the caller gets.
package wrapper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"hive-advise/internal/call"
	"hive-advise/internal/config"
	"hive-advise/internal/hive"
	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/policy"
	"hive-advise/internal/secret"
	"hive-advise/store"
)

const (
	// storeWait bounds the wait for the store's lock, once before the job and once after it.
	storeWait = 80 * time.Millisecond
	// stdinWait is how long the writer of a script on a pipe gets to finish it.
	stdinWait = 300 * time.Millisecond
)

// The shell's statuses for a command that is missing, and for one that cannot be run.
const (
	exitNotFound      = 127
	exitNotExecutable = 126
)

// The reasons for passing a call through, besides those of package call.
const (
	passedFault  = "own-fault"
	passedNested = "nested"
)

type shim struct {
	cfg     *config.Config
	source  local.Source
	store   *store.Store // nil if it could not be opened
	in      *local.Call
	plan    *policy.Plan
	signals chan os.Signal // those meant for Hive
	warned  bool
	// cancelled is set if a request to stop came while no child was there to take it.
	cancelled bool
	// storeTime is how long the store has kept the caller waiting.
	storeTime time.Duration
}

// Run runs a call as the real program would, tuned if it can be. program is hive, beeline or a
// path. It returns the exit status, unless it becomes the real program or dies of its signal.
func Run(program string, args []string, defaultTuning []byte) int {
	hive.KeepIgnoredSignals()
	install, err := hive.Find(program, args)
	if err != nil {
		say("%v", err)
		if errors.Is(err, fs.ErrPermission) {
			return exitNotExecutable
		}
		return exitNotFound
	}
	s := &shim{source: local.Source{Install: install, Args: args, Stdin: os.Stdin, StdinWait: stdinWait}}
	if !config.Disabled() {
		err = guard(func() error { return s.prepare(defaultTuning) })
		if err == nil {
			return s.execute()
		}
		_ = guard(func() error { return s.notePassing(err) })
	}
	say("%v", install.Exec(args))
	return exitNotExecutable
}

// guard turns a panic into an error.
func guard(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return step()
}

func (s *shim) prepare(defaultTuning []byte) (err error) {
	if s.cfg, err = config.Load(defaultTuning); err != nil {
		return err
	}
	if hive.CameBack(s.source.Args) {
		return &call.Declined{Reason: passedNested, Detail: "a wrapper sent the call through the shim again"}
	}
	c, err := local.Load(s.cfg, s.source)
	if err != nil {
		return err
	}
	// Opening the store takes about as long as the two steps that need none.
	opened := make(chan error, 1)
	go func() {
		opened <- guard(func() (err error) {
			s.store, err = store.Open(s.cfg.Paths.State, store.Options{Wait: storeWait})
			return err
		})
	}()
	if s.in, err = local.Admit(s.cfg, s.source.Install, c); err != nil {
		return err
	}
	s.signals = hive.CatchSignals()
	defer s.countStoreTime(time.Now())
	if err = <-opened; err == nil {
		err = s.decide()
	}
	if err != nil {
		err = s.dropStore(err)
		s.warn("%v; running the original command", err)
		s.plan = untuned(s.in, job.OwnFault, err.Error())
	}
	return nil
}

func (s *shim) decide() (err error) {
	if err := s.in.Resolve(s.store); err != nil {
		return err
	}
	// The job's last call may have ended badly, with its record still outside the store.
	if store.ExecuteWills(s.store.Dir, s.in.Job.ID) {
		hive.SweepPrivate()
		if err := s.store.CatchUp(catchUpLimit); err != nil {
			return err
		}
	}
	if s.plan, err = makePlan(s.cfg, s.store, s.in); err != nil || s.plan.Run.Kind != job.Learn {
		return err
	}
	// Other processes must see that this trial is taken.
	return s.store.Save(store.Record{Job: job.Sighting{ID: s.in.Job.ID}, Runs: []*job.Run{&s.plan.Run}})
}

func (s *shim) countStoreTime(since time.Time) { s.storeTime += time.Since(since) }

// dropStore gives up on the store after an error, and returns the error to show.
func (s *shim) dropStore(err error) error {
	if s.store != nil && store.IsDamage(err) {
		err = s.store.SetAside(err)
	}
	s.store = nil
	return err
}

func (s *shim) notePassing(cause error) error {
	declined := &call.Declined{Reason: passedFault, Detail: cause.Error()}
	if !errors.As(cause, &declined) {
		say("%v; running the original command", cause)
	}
	store.CountPassed(s.cfg.Paths.State, declined.Reason)
	return s.log(decision{Decision: "passed-through", Reason: secret.Text(declined.Detail), Args: s.source.Args})
}

// say writes one line to stderr, which is the only place where the shim speaks.
func say(format string, args ...any) {
	line := "hive-advise: " + strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ") + "\n"
	// Through os.Stderr, a pipe that nobody reads would end this process before the job had run.
	_, _ = syscall.Write(syscall.Stderr, []byte(line))
}

// warn reports trouble of our own, once in a call.
func (s *shim) warn(format string, args ...any) {
	if !s.warned {
		s.warned = true
		say(format, args...)
	}
}

func (s *shim) sayOfJob(format string, args ...any) {
	say("job %s: %s", s.in.Job.ID, fmt.Sprintf(format, args...))
}
