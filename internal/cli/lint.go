package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/lint"
)

func lintCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "check SQL files, shell scripts, .hiverc and site files, without a cluster",
		ArgsUsage: "PATH...",
		Description: `Exits 1 if it finds a warning or an error, and 2 if it cannot start.
A comment silences a rule:  -- hive-advise:ignore locking-off

   hive-advise lint --hive-version 3 --engine tez etl/`,
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.BoolFlag{Name: "sarif", Usage: "print SARIF 2.1.0, for code review tools"},
			&cli.StringFlag{Name: "hive-version", Usage: "check keys against Hive `VERSION`, from 1 to 4"},
			&cli.StringFlag{Name: "engine", Usage: "the cluster's default `ENGINE`: tez, mr or spark"},
			&cli.StringSliceFlag{Name: "enable", Usage: "also apply these `RULES`, or all"},
			&cli.StringSliceFlag{Name: "disable", Usage: "leave these `RULES` out"},
			&cli.StringFlag{Name: "severity", Value: "note", Usage: "show findings from this `LEVEL` up: note, warning or error"},
			&cli.StringFlag{Name: "fail-on", Value: "warning", Usage: "exit 1 for findings from this `LEVEL` up"},
			&cli.BoolFlag{Name: "rules", Usage: "list the rules"},
		},
		Action: func(c *cli.Context) error {
			if c.Bool("rules") {
				return env.print(c, lint.Rules())
			}
			return runLint(env, c)
		},
	}
}

func runLint(env *environment, c *cli.Context) error {
	if err := wantArguments(c, 1, -1); err != nil {
		return err
	}
	shown, shownErr := lint.ParseSeverity(c.String("severity"))
	failing, failingErr := lint.ParseSeverity(c.String("fail-on"))
	if err := errors.Join(shownErr, failingErr); err != nil {
		return usageError(c, "%v", err)
	}
	list := func(flag string) []string {
		return strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice(flag), " "), ",", " "))
	}
	options := lint.Options{
		HiveVersion: c.String("hive-version"), Engine: c.String("engine"), Enable: list("enable"), Disable: list("disable"),
	}
	// Status 1 means findings, so nothing else may exit with it.
	cfg, err := env.config()
	if err == nil {
		options.Tuning, _, err = cfg.LoadTuning()
	}
	if err != nil {
		return cli.Exit(err, exitUsage)
	}
	found, err := lint.Files(c.Args().Slice(), options)
	if err != nil {
		return cli.Exit(err, exitUsage)
	}
	found = found.Only(shown)
	if c.Bool("sarif") {
		err = env.printJSON(found.SARIF())
	} else {
		err = env.print(c, found)
	}
	if err != nil || !found.Has(failing) {
		return err
	}
	return cli.Exit("", exitFailure)
}
