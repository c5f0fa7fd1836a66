package cli

import (
	"github.com/urfave/cli/v2"
)

func forgetCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:      "forget",
		Usage:     "delete a job from this store, with its runs, its bests and its part in the ledger",
		ArgsUsage: "JOB",
		Action: func(c *cli.Context) error {
			home, j, err := env.openJob(c, 0, 0)
			if err == nil {
				err = home.Forget(j)
			}
			if err == nil {
				env.say("job %s is forgotten; if it runs again, it starts afresh", j.ID)
			}
			return err
		},
	}
}
