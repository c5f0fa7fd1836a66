package shell

import (
	"maps"
	"slices"
	"strings"

	"hive-advise/internal/human"
)

// completer returns the words that may end a line.
type completer func(line string) []string

func (s *Shell) completeCommand(line string) []string {
	command, _, hasArguments := strings.Cut(strings.TrimLeft(line, " "), " ")
	switch {
	case !hasArguments || command == "help":
		return append(slices.Collect(maps.Keys(s.Commands)), "help", "exit")
	case strings.HasPrefix(lastWord(line), "-"):
		return s.Commands[command]
	}
	return s.Jobs()
}

func lastWord(line string) string { return line[strings.LastIndexAny(line, " ,")+1:] }

// complete extends a line's last word as far as the words that fit it agree, and returns those too.
func complete(line string, offer completer) (completed string, fitting []string) {
	start := lastWord(line)
	for _, word := range offer(line) {
		// A name that would need quoting is left to its job's id.
		if strings.HasPrefix(word, start) && word == human.Line(word) && !strings.ContainsAny(word, " ,'\"\\#") {
			fitting = append(fitting, word)
		}
	}
	if fitting == nil {
		return line, nil
	}
	slices.Sort(fitting)
	fitting = slices.Compact(fitting)
	common := []rune(fitting[0])
	for !strings.HasPrefix(fitting[len(fitting)-1], string(common)) {
		common = common[:len(common)-1]
	}
	return strings.TrimSuffix(line, start) + string(common), fitting
}
