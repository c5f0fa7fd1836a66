package call

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/shlex"
	"golang.org/x/text/encoding/charmap"
)

// SplitProgram parts a command into its program word, which may be left out, and its arguments.
func SplitProgram(words []string) (program string, args []string) {
	// An alias puts these before a command that may have them already.
	for len(words) > 2 && filepath.Base(words[0]) == "hive-advise" && words[1] == "run" && words[2] == "--" {
		words = words[3:]
	}
	if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		if base := filepath.Base(words[0]); base == "hive" || base == "beeline" || base != words[0] {
			return words[0], words[1:]
		}
	}
	return "hive", words
}

// SplitCommandLine splits a command into words as a shell would, and keeps every byte of them.
func SplitCommandLine(line string) ([]string, error) {
	line, err := protectBackslashes(line)
	if err != nil {
		return nil, err
	}
	// shlex reads runes. As Latin-1 each byte is one, so bytes that are not UTF-8 survive.
	line, _ = charmap.ISO8859_1.NewDecoder().String(line)
	words, err := shlex.Split(line)
	if err != nil {
		return nil, errors.New("the command has a quote that never closes, or ends in a backslash")
	}
	for i, word := range words {
		words[i], _ = charmap.ISO8859_1.NewEncoder().String(word)
	}
	return words, nil
}

// protectBackslashes doubles those that a shell keeps inside double quotes and shlex would drop.
func protectBackslashes(line string) (string, error) {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(line):
			i++
			if line[i] == '\n' {
				continue
			}
			if quote == '"' && !strings.Contains("\"\\$`", line[i:i+1]) {
				out.WriteByte('\\')
			}
			out.WriteByte('\\')
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte("|&;<>", c) >= 0:
			return "", fmt.Errorf("the command has %q outside quotes, and no shell is there to act on it; put it outside the command", c)
		}
		out.WriteByte(line[i])
	}
	return out.String(), nil
}
