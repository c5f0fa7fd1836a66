package cli

import (
	"github.com/urfave/cli/v2"

	"hive-advise/internal/report"
	"hive-advise/internal/sample"
)

func reportCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:  "report",
		Usage: "write an HTML page of what tuning has saved and cost, job by job",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print the figures as JSON, and write the page only if --output is given"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "hive-advise-report.html", Usage: "write the page to `FILE`; - for stdout"},
		},
		Action: func(c *cli.Context) error { return runReport(env, c) },
	}
}

func runReport(env *environment, c *cli.Context) error {
	if err := wantArguments(c, 0, 0); err != nil {
		return err
	}
	path, asJSON := c.String("output"), c.Bool("json")
	if path == "" || path == "-" && asJSON {
		return usageError(c, "give --output a file's name")
	}
	home, err := env.open()
	if err != nil {
		return err
	}
	gathered, err := report.Gather(home.Config, home.Store, sample.Vet(home.Tuning, home.Store))
	if err != nil {
		return err
	}
	if path == "-" {
		return gathered.WriteHTML(env.stdout)
	}
	if !asJSON || c.IsSet("output") {
		if err := gathered.Save(path); err != nil {
			return err
		}
		env.say("wrote %s; it holds SQL, so only you can read it", path)
	}
	if asJSON {
		return env.printJSON(gathered)
	}
	return nil
}
