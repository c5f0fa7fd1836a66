package cli

import (
	"github.com/urfave/cli/v2"

	"hive-advise/internal/search"
)

func suggestCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:  "suggest",
		Usage: "hand out the next trial, for a scheduler that runs Hive itself",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.StringFlag{Name: "job", Usage: "the job's `NAME` or id; an unknown name starts a job"},
			&cli.StringFlag{Name: "engine", Usage: "a new job's `ENGINE`, tez or mr, so that only its keys are tried"},
			&cli.BoolFlag{Name: "compares-answers", Usage: "also try plan-class values; you then report a changed answer as --status wrong"},
		},
		Action: func(c *cli.Context) error {
			if err := wantArguments(c, 0, 0); err != nil {
				return err
			}
			if engine := c.String("engine"); c.String("job") == "" || engine != "" && engine != "tez" && engine != "mr" {
				return usageError(c, "give --job NAME, and tez or mr if you give --engine")
			}
			home, err := env.open()
			if err != nil {
				return err
			}
			suggestion, err := search.Suggest(home, c.String("job"), c.String("engine"), c.Bool("compares-answers"))
			if err != nil {
				return err
			}
			return env.print(c, suggestion)
		},
	}
}
