package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hive-advise/internal/hiveql"
)

// checkComments reports a comment that makes the classic CLI end script[from:to] elsewhere, as it knows quotes but no comments.
func (s *session) checkComments(st statement, script string, from, to int) {
	text, dialect := script[from:to], hiveql.File
	// In text that is no SQL, two dashes may start a program's flag.
	if s.isBeeline || st.IsCommand() || !st.Understood || !strings.Contains(text, "--") && !strings.Contains(text, "/*") || !strings.HasSuffix(text, ";") {
		return
	}
	for _, major := range []int{3, 4} { // if it is not known
		if hiveql.ClientEnds(script, from, to, dialect, func() int { return cmp.Or(s.hiveMajor(), major) }) {
			return
		}
	}
	tokens, at := hiveql.Lex(text), 0
	for _, token := range tokens {
		for line := range strings.Lines(text[at:token.Start]) {
			isDropped := strings.HasPrefix(line, "--") && (from+at == 0 || script[from+at-1] == '\n')
			if !isDropped && (strings.Count(line, "'")%2 == 1 || strings.Count(line, `"`)%2 == 1 || strings.Contains(line, ";")) {
				where := st.placeOfLine(strings.Count(script[:from+at], "\n") + 1 - st.Line)
				s.add(quoteInComment.at(where, "the classic CLI reads the quote or semicolon in this comment, and so ends the statement in the wrong place",
					"take it out, or start the line with the comment"))
				return
			}
			at += len(line)
		}
		at = int(token.End)
	}
}

var bareDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:19|20)\d\d(?:-(?:0[1-9]|1[0-2])-|/(?:0[1-9]|1[0-2])/)(?:0[1-9]|[12]\d|3[01])\b`)
})

// checkDates reports a date that Hive takes for arithmetic.
func (s *session) checkDates(st statement) {
	for i, token := range st.Tokens {
		if next := st.Word(i + 1); next != "-" && next != "/" || token.End-token.Start != 4 {
			continue
		}
		isValue := slices.Contains([]string{"=", "<", ">", "(", ",", "between", "and"}, st.Word(i-1))
		if date := bareDate().FindString(st.Text[token.Start:]); date != "" && isValue {
			s.add(unquotedDate.at(st.placeOfToken(i), date+" has no quotes, so Hive works it out as a number", fmt.Sprintf("write '%s'", date)))
			return
		}
	}
}
