package hiveql

import (
	"slices"
	"strings"
)

// This file says what a statement means to a run that has to be finished in a new session.

// ShapesSession reports whether the statement does nothing but set its session up, so that it can
// and must run again in a new one.
func (s *Statement) ShapesSession() bool {
	return s.Kind == Set || s.Kind == Use || s.Kind == Setup || s.Kind == Preference
}

// RunsTasks reports whether the statement may start tasks on the cluster, so that tunable values bear on it.
func (s *Statement) RunsTasks() bool {
	switch s.Kind {
	case Query, Maintenance, Source, LoadLocal: // Hive 3 turns a LOAD into an INSERT where the table needs it
		return true
	case Truncate:
		return slices.ContainsFunc(s.Tokens, func(t Token) bool { return s.lower[t.Start:t.End] == "columns" })
	case CreateTable:
		return s.Definition.QueryAt > 0
	case Opaque:
		return s.mayBeQuery()
	}
	return false
}

func (s *Statement) mayBeQuery() bool {
	switch s.Word(0) {
	case "!", "dfs", "drop", "grant", "revoke":
		return false
	case "alter", "create":
		return s.Definition.QueryAt > 0 || s.Word(1) == "materialized" || s.Word(1) == "index"
	}
	return true
}

// MayChangeFiles reports whether the statement can write a file that the client reads later.
func (s *Statement) MayChangeFiles() bool {
	for _, w := range s.Writes {
		if w.Directory != "" {
			return true
		}
	}
	return s.Word(0) == "dfs" || s.Word(0) == "!" && s.Kind == Opaque
}

// SpoilsSession reports whether a new session could not be brought to where this statement leaves
// its own: it may connect anew or open a transaction. Temporary tables and dropped databases are for
// the caller to follow.
func (s *Statement) SpoilsSession(dialect Dialect) bool {
	switch {
	case s.Kind == Source, s.Kind == Quit:
		return true
	case s.Kind != Opaque:
		return s.Has(0, "set", "autocommit")
	}
	switch s.Word(0) {
	case "select", "with", "from", "insert", "(", "update", "delete", "merge", "alter", "load", "truncate", "msck",
		"grant", "revoke", "export", "import", "analyze", "explain", "dfs":
		return false
	case "!":
		return dialect == Beeline && s.Word(1) != "sh"
	case "create":
		return s.Definition.Temporary.End > 0 && len(s.Writes) == 0
	case "drop":
		return !s.Understood && (s.Word(1) == "database" || s.Word(1) == "schema")
	}
	return true
}

// ChangesRows reports whether the statement is an UPDATE, DELETE or MERGE that does nothing else.
func (s *Statement) ChangesRows() bool { return s.Why == changesRows && s.Understood }

// MayReachAnything reports whether the statement may read or write more than its Reads and Writes.
func (s *Statement) MayReachAnything() bool { return s.Kind == Opaque && !s.Understood }

// MentionsPurge reports whether a table's definition says anything of deleting its files with it.
func (s *Statement) MentionsPurge() bool { return strings.Contains(s.lower, "purge") }

// Qualifies reports whether a name stands before a dot anywhere in the statement.
func (s *Statement) Qualifies(name string) bool { return s.hasNameBefore(name, ".") }

func (s *Statement) hasNameBefore(name, symbol string) bool {
	for i := range s.Tokens {
		if s.Identifier(i) == name && s.Word(i+1) == symbol {
			return true
		}
	}
	return false
}

// Calls reports whether a name stands before a parenthesis anywhere in the statement.
func (s *Statement) Calls(function string) bool { return s.hasNameBefore(function, "(") }

// IsReset reports whether the statement is RESET, which takes settings back.
func (s *Statement) IsReset() bool { return s.Kind == Setup && s.Word(0) == "reset" }

// IsCompiled reports whether the classic CLI hands the statement to Hive's compiler, and so prints its time.
func (s *Statement) IsCompiled() bool {
	switch s.Word(0) {
	case "set":
		return s.Kind == Setup // SET ROLE
	case "delete":
		return s.Kind != Setup // DELETE JAR
	case "!", "add", "dfs", "source", "reset", "list", "quit", "exit", "compile":
		return false
	case "reload":
		return len(s.Tokens) > 1
	}
	return true
}

// WhyUnbounded says how a statement that runs tasks could change more than the tables that it
// writes, or change them before its move, as a phrase that follows its name. It is "" if it could not.
func (s *Statement) WhyUnbounded() string {
	switch {
	case s.Kind == Source:
		return "runs a file that could not be read"
	case s.Kind == Maintenance && s.Word(0) != "analyze", s.Kind == Truncate, s.Kind == LoadLocal:
		return "changes a table's files"
	case s.ChangesRows():
		return "" // only a transactional table takes these
	}
	return s.Why
}

// DependsOnOrder reports whether the statement's answer may change with the order in which tasks
// meet their rows, which even a buffer's size can change.
func (s *Statement) DependsOnOrder() bool {
	for i := range s.Tokens {
		switch s.Word(i) {
		case "limit", "tablesample":
			return true
		case "row_number", "ntile", "lead", "lag", "first_value", "last_value", "collect_list", "collect_set", "rand", "percentile_approx":
			if s.Word(i+1) == "(" {
				return true
			}
		case "rows":
			if s.Word(i+1) == "between" || s.Word(i+2) == "preceding" {
				return true
			}
		}
	}
	return false
}

// OnlyAggregates reports whether all that a query gives is counts, sums and the like, so that the
// order in which it reads its rows cannot show.
func (s *Statement) OnlyAggregates() bool {
	tree := s.Tree()
	return tree != nil && !s.DependsOnOrder() && !slices.ContainsFunc(tree.Blocks, func(b *Block) bool {
		isKnown := func(e *Expr) bool {
			return e.Kind == CallExpr && e.Over == nil && slices.Contains([]string{"count", "sum", "min", "max", "avg"}, e.Name)
		}
		aggregates, callsOthers := len(b.GroupBy.Exprs) > 0, false
		for _, item := range b.Select {
			item.Expr.Inspect(func(e *Expr) bool {
				aggregates = aggregates || isKnown(e)
				// A function of aggregates is no aggregate itself.
				callsOthers = callsOthers || e.Kind == CallExpr && !isKnown(e) && !slices.ContainsFunc(e.Args, isKnown)
				return !isKnown(e) && e.Kind != SubqueryExpr
			})
		}
		return !aggregates || callsOthers
	})
}

// MostUsesOfCTE returns how often the statement names the CTE that it uses most, or 0. Hive may
// store such a CTE in a table of its own first.
func (s *Statement) MostUsesOfCTE() (most int) {
	uses := map[string]int{}
	for i := range s.Tokens {
		if name := s.Identifier(i); s.Has(i+1, "as", "(") && (s.Word(i-1) == "with" || s.Word(i-1) == ",") {
			uses[name] = 0
		} else if _, isCTE := uses[name]; isCTE && s.Word(i+1) != "." {
			uses[name]++
			most = max(most, uses[name])
		}
	}
	return most
}
