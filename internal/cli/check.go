package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/policy"
	"hive-advise/internal/sample"
)

func checkCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "ask Hive about a job's tables and settings, which tuning it needs; changes nothing in Hive",
		ArgsUsage: "JOB",
		Flags:     []cli.Flag{jsonFlag(), passwordFlag(), &cli.BoolFlag{Name: "all", Usage: "every job that is waiting for a check"}},
		Action: func(c *cli.Context) error {
			home, jobs, err := env.openJobs(c)
			if err != nil {
				return err
			}
			verdicts := sample.Verdicts{}
			var problems []error
			for i := range jobs {
				if j := &jobs[i]; !c.Bool("all") || home.NeedsCheck(j) {
					if err := env.check(c, home, j); errors.Is(err, context.Canceled) {
						return err
					} else if err != nil {
						problems = append(problems, fmt.Errorf("job %s: %w", j.ID, err))
						continue
					}
					verdicts = append(verdicts, sample.VerdictOf(j))
				}
			}
			return errors.Join(append(problems, env.print(c, verdicts))...)
		},
	}
}

func passwordFlag() cli.Flag {
	return &cli.StringFlag{Name: "password-file", Usage: "read Beeline's password, which is never stored, from `FILE`"}
}

// interruptible returns a context that Ctrl-C or SIGTERM ends.
func interruptible(c *cli.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(c.Context, signals...)
}

func (env *environment) sampler(c *cli.Context, home *local.Home) (*sample.Sampler, error) {
	secrets, err := sample.Secrets(c.String("password-file"))
	return &sample.Sampler{Config: home.Config, Tuning: home.Tuning, Store: home.Store, Secrets: secrets, Progress: sample.NewProgress(env.stderr)}, err
}

func (env *environment) check(c *cli.Context, home *local.Home, j *job.Job) error {
	sampler, err := env.sampler(c, home)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(c)
	defer stop()
	return sampler.Check(ctx, j)
}

// confirmTunable follows a decision that would have the job tuned. The
// decision stands either way; the user is told if it cannot take effect yet.
func (env *environment) confirmTunable(c *cli.Context, home *local.Home, j *job.Job) error {
	if err := env.checkIfNeeded(c, home, j); err != nil {
		return err
	}
	if obstacle := policy.Obstacle(j); !obstacle.IsZero() {
		env.say("job %s stays untuned for now: %s", j.ID, obstacle.Words(j.ID))
	}
	return nil
}

// checkIfNeeded asks Hive about a job, once. Only an interruption is an error.
func (env *environment) checkIfNeeded(c *cli.Context, home *local.Home, j *job.Job) error {
	if env.checked[j.ID] || !home.NeedsCheck(j) {
		return nil
	}
	env.checked[j.ID] = true
	env.say("job %s: asking Hive about its tables and settings", j.ID)
	if err := env.check(c, home, j); errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		env.say("job %s: %v", j.ID, err)
	}
	return nil
}
