package hive

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strings"
)

// chainVariable tells a shim that runs below another what was started on the way, one line each:
// the number of arguments, their hash, and the program. A wrapper script that calls `hive` again
// must not be chosen twice, while a `!hive` statement is a new call that needs the same program.
const chainVariable = "HIVE_ADVISE_CHAIN"

const (
	// deepestChain is where a wrapper that rewrites its arguments is taken for a loop all the same.
	deepestChain = 4
	// longestChain is where a loop is given up, as it has no way out.
	longestChain = 2 * deepestChain
)

func chainLength() int { return strings.Count(os.Getenv(chainVariable), "\n") }

// IsBelowShim reports whether this program has started the one that runs now, or one above it.
func IsBelowShim() bool { return chainLength() > 0 }

func hashArguments(args []string) uint64 {
	hash := fnv.New64a()
	for _, arg := range args {
		hash.Write([]byte(arg + "\x00"))
	}
	return hash.Sum64()
}

// triedPrograms lists the programs that were already given these arguments.
func triedPrograms(args []string) []string {
	var tried []string
	for line := range strings.Lines(os.Getenv(chainVariable)) {
		var count int
		var hash uint64
		var path string
		if _, err := fmt.Sscanf(line, "%d %x %q", &count, &hash, &path); err != nil {
			continue
		}
		same := chainLength() >= deepestChain || count == 0 && len(args) == 0
		for at := 0; count > 0 && at+count <= len(args) && !same; at++ {
			same = hashArguments(args[at:at+count]) == hash
		}
		if same {
			tried = append(tried, path)
		}
	}
	return tried
}

// CameBack reports whether these arguments have been through a shim already.
func CameBack(args []string) bool { return len(triedPrograms(args)) > 0 }

func (i *Install) environment(base, args []string) []string {
	chain := fmt.Sprintf("%s%d %x %q\n", os.Getenv(chainVariable), len(args), hashArguments(args), i.Path)
	base = slices.DeleteFunc(slices.Clone(base), func(pair string) bool { return strings.HasPrefix(pair, chainVariable+"=") })
	return append(base, chainVariable+"="+chain)
}
