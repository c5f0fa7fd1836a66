package hiveql

import (
	"iter"
	"strings"
)

// Dialect says which client cuts the script up, and where the client got it.
type Dialect uint8

// The dialects differ in which lines they drop and in how a `!` command ends.
const (
	Inline  Dialect = iota // the classic CLI's -e: nothing is dropped first
	File                   // its -f, -i and source: lines with -- in column 0 are dropped
	Typed                  // its stdin: indented comment lines are dropped too
	Beeline                // so are # lines, and a ! command ends with its line
)

// Piece is the text of one statement, before variables are substituted.
type Piece struct {
	Text string
	Line int // counted from 1
	// Start is its offset in the script, and End the one behind it and its semicolon.
	Start, End int
	// Hides is set when a comment holds a semicolon with a statement behind it. The classic CLI
	// splits there and runs it.
	Hides bool
}

// Split cuts a script at its semicolons.
func Split(script string, dialect Dialect) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		text, dropped := dropCommentLines(script, dialect)
		s := splitter{text: text, dialect: dialect}
		if strings.HasPrefix(text, byteOrderMark) {
			s.at = len(byteOrderMark)
		}
		line, counted, shift := 1, 0, 0
		inScript := func(offset int) int {
			for ; len(dropped) > 0 && dropped[0].at < offset; dropped = dropped[1:] {
				shift += dropped[0].bytes
			}
			return offset + shift
		}
		for s.at < len(s.text) {
			s.hides = false
			s.skipBlank()
			start := s.at
			s.skipStatement()
			line += strings.Count(s.text[counted:start], "\n")
			counted = start
			end := s.at
			if strings.HasPrefix(s.text[end:], ";") {
				end++
			}
			piece := Piece{Text: strings.TrimRight(s.text[start:s.at], " \t\r\n"), Line: line, Start: inScript(start), End: inScript(end), Hides: s.hides}
			if (piece.Text != "" || s.hides) && !yield(piece) {
				return
			}
			s.at++
		}
	}
}

const byteOrderMark = "\ufeff"

// gap is a place where bytes of a script were dropped.
type gap struct{ at, bytes int }

// dropCommentLines empties the lines that the client discards unread, even inside a string. Like
// the client, it takes a CR alone for the end of a line.
func dropCommentLines(script string, dialect Dialect) (string, []gap) {
	if dialect == Inline {
		return script, nil
	}
	if strings.Contains(script, "\r") {
		script = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(script)
	}
	var kept strings.Builder
	var gaps []gap
	kept.Grow(len(script))
	for line := range strings.Lines(script) {
		if isDropped(line, dialect) || kept.Len() == 0 && isDropped(strings.TrimPrefix(line, byteOrderMark), dialect) {
			gaps = append(gaps, gap{kept.Len(), len(line) - 1})
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String(), gaps
}

func isDropped(line string, dialect Dialect) bool {
	if dialect != File {
		line = strings.TrimLeft(line, " \t")
	}
	return strings.HasPrefix(line, "--") || dialect == Beeline && strings.HasPrefix(line, "#")
}

type splitter struct {
	text    string
	at      int
	dialect Dialect
	hides   bool
}

func (s *splitter) skipBlank() {
	for s.at < len(s.text) {
		if s.text[s.at] <= ' ' {
			s.at++
		} else if end := commentEnd(s.text, s.at); end > s.at {
			s.inspectComment(s.text[s.at:end], end-s.at)
			s.at = end
		} else {
			return
		}
	}
}

func (s *splitter) skipStatement() {
	rest := s.text[s.at:]
	if s.dialect == Beeline && strings.HasPrefix(rest, "!") {
		s.at = lineEnd(s.text, s.at)
		return
	}
	if isCommand(rest) {
		s.skipCommand()
		return
	}
	for s.at = nextMark(s.text, s.at); s.at < len(s.text) && s.text[s.at] != ';'; s.at = nextMark(s.text, s.at) {
		end := s.at + 1
		switch s.text[s.at] {
		case '\\':
			end = min(s.at+2, len(s.text))
		case '\'', '"', '`':
			end = quoteEnd(s.text, s.at)
		case '-', '/':
			if after := commentEnd(s.text, s.at); after != s.at {
				s.inspectComment(s.text[s.at:], after-s.at)
				end = after
			}
		}
		if end < 0 {
			end = len(s.text)
		}
		s.at = end
	}
}

// marks holds the bytes that bear on where a statement ends.
var marks = [256]bool{';': true, '\\': true, '\'': true, '"': true, '`': true, '-': true, '/': true}

func nextMark(text string, at int) int {
	for at < len(text) && !marks[text[at]] {
		at++
	}
	return at
}

// skipCommand passes a command, whose text is not SQL: `/data/*` opens no comment there, and a
// stray apostrophe must not swallow the statements on the next lines.
func (s *splitter) skipCommand() {
	unquotedUntil := 0
	for s.at < len(s.text) && s.text[s.at] != ';' {
		end := s.at + 1
		if c := s.text[s.at]; c == '\\' {
			end = min(s.at+2, len(s.text))
		} else if (c == '\'' || c == '"') && s.at >= unquotedUntil {
			closing := strings.IndexAny(s.text[end:], string(c)+"\n")
			if closing >= 0 && s.text[end+closing] == c {
				end += closing + 1
			} else {
				unquotedUntil = lineEnd(s.text, s.at)
			}
		}
		s.at = end
	}
}

// inspectComment looks behind each semicolon in the first length bytes of text.
func (s *splitter) inspectComment(text string, length int) {
	for i := 0; i < length && s.dialect != Beeline; i++ {
		if text[i] != ';' {
			continue
		}
		switch firstWord(strings.TrimLeft(text[i+1:], " \t\r\n")) {
		case "!", "alter", "create", "delete", "dfs", "drop", "export", "from", "import", "insert",
			"load", "merge", "source", "truncate", "update", "use", "with":
			s.hides = true
		}
	}
}

func firstWord(text string) string {
	if strings.HasPrefix(text, "!") {
		return "!"
	}
	return lowerASCII(text[:wordEnd(text, 0)])
}

// isCommand reports whether the client runs the statement itself, without Hive's SQL parser.
func isCommand(text string) bool {
	switch firstWord(text) {
	case "!", "add", "dfs", "set", "source":
		return true
	}
	return false
}
