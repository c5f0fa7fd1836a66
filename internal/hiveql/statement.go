package hiveql

import (
	"fmt"
	"strings"
)

// Kind is what a statement does, as far as effects and sampling care.
type Kind uint8

// The statement kinds.
const (
	Opaque         Kind = iota // not understood, or able to do anything; Statement.Why says which
	Query                      // SELECT and INSERT in all their forms
	CreateTable                // Writes[0] and Definition describe it
	CreateView                 // likewise
	Drop                       // a table or view
	Truncate                   // a table or partition
	LoadLocal                  // LOAD DATA LOCAL, which copies its source
	AddPartition               // ALTER TABLE … ADD PARTITION
	DropPartition              // ALTER TABLE … DROP PARTITION
	AlterSetting               // ALTER TABLE … SET
	Repair                     // MSCK
	Maintenance                // ANALYZE and CONCATENATE, which change no row
	CreateDatabase             // only with IF NOT EXISTS
	Set                        // SET key=value
	Use                        // USE database
	Setup                      // ADD JAR, temporary functions and the like, which end with the session
	Preference                 // a Beeline command that changes only how it prints or stops
	Inspect                    // SHOW, DESCRIBE, EXPLAIN, SET without a value
	Source                     // runs the file named in Value
	Quit
)

// Name is a table or view, in lower case.
type Name struct{ Database, Table string }

func (n Name) String() string { return n.Database + "." + n.Table }

// Span is a range of bytes in a statement's text.
type Span struct{ Start, End int }

// Ref is a place where a statement names a table.
type Ref struct {
	Name
	Span
	Temporary bool
	// AliasAt is where an alias would stand, for a table that is read and has none. Otherwise 0.
	AliasAt int
}

// Write is a table or directory that a statement changes.
type Write struct {
	Ref
	Append    bool
	Guarded   bool   // IF NOT EXISTS, IF EXISTS or OR REPLACE
	Partition string // the PARTITION clause in a canonical spelling, or ""
	Dynamic   int    // how many partition columns take their values from the data
	Directory string // set instead of Name; the span then covers LOCAL DIRECTORY 'path'
	StoredAs  Span   // a directory's STORED AS clause
}

// Definition is the rest of a CREATE, ALTER or DROP statement.
type Definition struct {
	Temporary             Span // the word TEMPORARY
	External              Span // the word EXTERNAL
	Location              Span // LOCATION 'path'
	Like                  *Ref
	NewName               *Ref   // of a table that is renamed
	Database              string // that is created or dropped
	QueryAt               int    // where the query of AS SELECT starts, or 0
	Partitioned, Bucketed bool
	// Foreign is set when the table reaches outside its own folder and metastore entry:
	// a storage handler, a path among its properties, or a foreign key.
	Foreign bool
}

// Statement is one statement or client command, after variable substitution.
type Statement struct {
	Text     string
	Tokens   []Token
	File     string
	Line     int
	Database string // the current one when the statement starts

	Kind       Kind
	Understood bool   // every token was read; if not, Kind is Opaque, Inspect or Quit
	Why        string // if Opaque or not Understood: a phrase that follows the statement's name
	Reads      []Ref
	Writes     []Write
	Definition Definition
	Key        string // for Set
	Value      string // for Set; the path for Source, LoadLocal and a LOCATION

	lower string
	notes
}

// Word returns token i in lower case if it is a word or a symbol, and "" otherwise, also past
// either end of the statement.
func (s *Statement) Word(i int) string {
	if uint(i) < uint(len(s.Tokens)) {
		if token := s.Tokens[i]; token.Kind == Word || token.Kind == Symbol {
			return s.lower[token.Start:token.End]
		}
	}
	return ""
}

// KindAt returns the kind of token i, or 0 past either end.
func (s *Statement) KindAt(i int) TokenKind {
	if uint(i) >= uint(len(s.Tokens)) {
		return 0
	}
	return s.Tokens[i].Kind
}

// Identifier returns token i as a name in lower case, without backticks, or "".
func (s *Statement) Identifier(i int) string {
	switch s.KindAt(i) {
	case Word:
		return s.Word(i)
	case Backticked:
		return s.lower[s.Tokens[i].Start+1 : s.Tokens[i].End-1]
	}
	return ""
}

// Literal returns what stands between the quotes of token i, or "" if it is no string.
func (s *Statement) Literal(i int) string {
	if s.KindAt(i) != String {
		return ""
	}
	return s.Text[s.Tokens[i].Start+1 : s.Tokens[i].End-1]
}

// Has reports whether the given words stand at token i.
func (s *Statement) Has(i int, words ...string) bool {
	for n, word := range words {
		if s.Word(i+n) != word {
			return false
		}
	}
	return true
}

// IsCommand reports whether the client runs the statement itself, so that its text is not SQL.
func (s *Statement) IsCommand() bool { return isCommand(s.Text) }

// Describe names the statement and its place for a message.
func (s *Statement) Describe() string { return fmt.Sprintf("%s (%s:%d)", s.Title(), s.File, s.Line) }

// Title names the statement. It quotes no literal, as those may be secret.
func (s *Statement) Title() string {
	var words []string
	for i := 0; i < 3 && len(words) == i; i++ {
		if word := s.Word(i); i == 0 && isVerb(word) || i > 0 && isLeadingKeyword(word) {
			words = append(words, strings.ToUpper(word))
		}
	}
	name := strings.Join(words, " ")
	if name == "" {
		name = "the statement"
	}
	if len(s.Writes) > 0 && s.Writes[0].Table != "" {
		name += " " + s.Writes[0].String()
	}
	return name
}

func isVerb(word string) bool {
	return word == "!" || word != "" && len(word) <= 12 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
}

func isLeadingKeyword(word string) bool {
	switch word {
	case "data", "database", "directory", "external", "function", "into", "materialized",
		"overwrite", "schema", "table", "temporary", "view":
		return true
	}
	return false
}

// span covers tokens from to last, inclusive.
func (s *Statement) span(from, last int) Span {
	return Span{int(s.Tokens[from].Start), int(s.Tokens[last].End)}
}
