// Command hive-advise tunes recurring Hive jobs. Called as hive or beeline it is the shim;
// under any other name it is the command line.
package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"hive-advise/internal/cli"
	"hive-advise/internal/hook"
	"hive-advise/wrapper"
)

//go:embed tuning.yml
var defaultTuning []byte

func main() {
	if name := filepath.Base(os.Args[0]); name == "hive" || name == "beeline" {
		os.Exit(wrapper.Run(name, os.Args[1:], defaultTuning))
	}
	if len(os.Args) > 1 && os.Args[1] == hook.Command {
		fmt.Print(hook.Answer(os.Args[2:]))
		return
	}
	os.Exit(cli.Main(os.Args[1:], defaultTuning))
}
