package lint

import (
	"strings"

	"hive-advise/internal/hiveql"
)

// A variable of unknown value is masked as ‹name›, which the lexer takes for a plain word. That
// lets the rules see the shape of a statement that has ${db}.sales in it.
const (
	maskOpen  = hiveql.Mask
	maskClose = "›"
)

func masked(name string) string {
	name = name[strings.LastIndexByte(name, ':')+1:]
	return maskOpen + strings.Map(func(r rune) rune {
		if r == '\n' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' {
			return r
		}
		return '_'
	}, name) + maskClose
}

func isMasked(text string) bool { return strings.Contains(text, maskOpen) }

// isUnknown also covers the template languages that schedulers put around SQL.
func isUnknown(value string) bool {
	return isMasked(value) || strings.ContainsAny(value, "${%@<")
}

// maskVariables masks each ${name} and {{ template }}, and adds the variables' names to read.
func maskVariables(text string, read map[string]bool) string {
	text = maskBetween(text, "${", "}", read)
	return maskBetween(text, "{{", "}}", read)
}

func maskBetween(text, opening, closing string, read map[string]bool) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, opening)
		end := strings.IndexAny(rest, "}\n")
		switch {
		case !opened || end < 0:
			if out.Len() == 0 {
				return text
			}
			return out.String() + text
		case strings.HasPrefix(rest[end:], closing):
			name := strings.TrimSpace(rest[:end])
			read[name[strings.LastIndexByte(name, ':')+1:]] = true
			out.WriteString(before + masked(name))
			text = rest[end+len(closing):]
		default:
			out.WriteString(before + opening + rest[:end])
			text = rest[end:]
		}
	}
}

func unmask(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, maskOpen, "${"), maskClose, "}")
}
