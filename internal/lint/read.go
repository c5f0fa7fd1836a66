package lint

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hive-advise/internal/call"
)

// readText returns a regular file's text as UTF-8 with plain line ends. Bytes of another encoding
// become U+FFFD: the rules need only know that they are not ASCII.
func readText(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > call.MaxSQLBytes:
		return "", fmt.Errorf("it is larger than %d MiB", call.MaxSQLBytes>>20)
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return strings.ReplaceAll(strings.ReplaceAll(string(content), "\r\n", "\n"), "\r", "\n"), err
}

// isShebang reports whether a text starts by naming a Bourne shell.
func isShebang(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(line, "#!") && slices.ContainsFunc(strings.Fields(line[2:]), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "ksh", "dash", "zsh"}, path.Base(word))
	})
}

func startsLikeShell(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false // opening a pipe would block
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [128]byte
	n, _ := file.Read(head[:])
	return isShebang(strings.TrimPrefix(string(head[:n]), "\ufeff"))
}

// opensHeredoc recognises a shell script that is named like SQL, by a line such as hive <<EOF.
func opensHeredoc(text string) bool {
	for line := range strings.Lines(text) {
		if before, _, found := strings.Cut(line, "<<"); found && path.Base(strings.TrimSpace(before)) == "hive" {
			return true
		}
	}
	return false
}
