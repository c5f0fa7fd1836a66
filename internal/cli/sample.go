package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/call"
	"hive-advise/internal/central"
	"hive-advise/internal/hive"
	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/sample"
)

func sampleCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:      "sample",
		Aliases:   []string{"parameter_sampling"},
		Usage:     "diagnose a job and prove a best, by running it on scratch copies and comparing its answers",
		ArgsUsage: "--all | JOB[,JOB…] | -- hive ARGS…",
		Flags: append(limitFlags(),
			jsonFlag(), commandFlag(), passwordFlag(),
			&cli.BoolFlag{Name: "all", Usage: "the jobs that plan chooses, those with the best return first"},
			&cli.StringFlag{Name: "queue", Usage: "run the trials in this YARN `QUEUE`"},
			&cli.StringFlag{Name: "scratch-database", Usage: "keep the copies in this existing `DATABASE` and create none"},
			&cli.BoolFlag{Name: "dry-run", Usage: "print each job's rewritten script and run nothing"},
		),
		Action: func(c *cli.Context) error { return runSample(env, c) },
	}
}

func runSample(env *environment, c *cli.Context) (err error) {
	options := sample.Options{Queue: c.String("queue"), ScratchDatabase: c.String("scratch-database"), DryRun: c.Bool("dry-run")}
	if options.Limits, err = readLimits(c); err != nil {
		return err
	}
	if !c.Bool("all") && (c.IsSet("limit") || c.IsSet("match") || c.IsSet("exclude")) {
		return usageError(c, "--limit, --match and --exclude go with --all")
	}
	home, targets, err := env.sampleTargets(c)
	if err != nil {
		return err
	}
	sampler, err := env.sampler(c, home)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(c)
	defer stop()
	if home.Config.Central != "" && !options.DryRun {
		finish, err := central.Join(ctx, home, sampler)
		if err != nil && c.Bool("all") {
			return fmt.Errorf("%w; nothing is sampled, as another gateway may have done so", err)
		} else if err != nil {
			env.say("%v; sampling all the same", err)
		}
		defer func() {
			if err := finish(); err != nil {
				env.say("%v", err)
			}
		}()
	}
	if c.Bool("all") {
		if targets, err = sampler.Planned(options.Limits); err != nil {
			return err
		}
	}
	results, err := sampler.Sample(ctx, targets, options)
	if results != nil {
		err = errors.Join(err, env.print(c, results))
	}
	if err == nil && results.Failed(c.Bool("all")) {
		return cli.Exit("", exitFailure)
	}
	return err
}

func (env *environment) sampleTargets(c *cli.Context) (*local.Home, []sample.Target, error) {
	words := c.Args().Slice()
	_, rest := call.SplitProgram(words)
	isCommand := len(words) > 0 && (strings.HasPrefix(words[0], "-") || len(rest) < len(words) && (len(rest) > 0 || !strings.Contains(words[0], "/")))
	if !isCommand && !c.IsSet("c") || c.Bool("all") {
		home, jobs, err := env.openJobs(c)
		targets := make([]sample.Target, len(jobs))
		for i := range jobs {
			targets[i].Job = &jobs[i]
		}
		return home, targets, err
	}
	program, args, err := hiveCommand(c)
	if err != nil {
		return nil, nil, err
	}
	home, err := env.open()
	if err != nil {
		return nil, nil, err
	}
	in, err := local.Read(home.Config, local.Source{Install: hive.FindOrGuess(program, args), Args: args, Stdin: os.Stdin, StdinWait: 5 * time.Second})
	if err != nil {
		return nil, nil, err
	}
	return home, []sample.Target{{Job: &in.Job, Given: in}}, in.Resolve(home.Store)
}

// openJobs is open for a command that takes --all or JOB[,JOB…].
func (env *environment) openJobs(c *cli.Context) (*local.Home, []job.Job, error) {
	if c.Bool("all") == (c.NArg() > 0) {
		return nil, nil, usageError(c, "give either --all or some jobs")
	}
	if err := wantArguments(c, 0, -1); err != nil {
		return nil, nil, err
	}
	home, err := env.open()
	if err != nil {
		return nil, nil, err
	}
	if c.Bool("all") {
		jobs, err := home.Store.Jobs()
		return home, jobs, err
	}
	var jobs []job.Job
	for word := range strings.FieldsFuncSeq(strings.Join(c.Args().Slice(), ","), func(r rune) bool { return r == ',' }) {
		known, err := home.Store.FindJob(strings.TrimSpace(word))
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(jobs, func(j job.Job) bool { return j.ID == known.ID }) {
			jobs = append(jobs, *known)
		}
	}
	return home, jobs, nil
}
