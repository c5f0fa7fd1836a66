package hiveql

import (
	"slices"
	"strings"
	"testing"
)

func textOf(s *Statement, e *Expr) string {
	span := s.span(e.At, e.End-1)
	return s.Text[span.Start:span.End]
}

// prefixForm writes an expression as (name operands…).
func prefixForm(s *Statement, e *Expr) string {
	if len(e.Args) == 0 {
		return textOf(s, e)
	}
	parts := []string{e.Name}
	for _, arg := range e.Args {
		parts = append(parts, prefixForm(s, arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestOperatorsBindAsInHive(t *testing.T) {
	for sql, want := range map[string]string{
		"a or b and not c = 1 or d":          "(or a (and b (not (= c 1))) d)",
		"a - b - c + d * -e ^ 1.5e-3":        "(+ (- a b c) (* d (^ (- e) 1.5e-3)))",
		"a - (b - c)":                        "(- a (- b c))",
		"a | b & c || d + 1":                 "(| a (& b (|| c (+ d 1))))",
		"a not between 1 and 2 and b != c":   "(and (not (between a 1 2)) (<> b c))",
		"a + 1 is not null":                  "(not (is null (+ a 1)))",
		"a is distinct from b":               "(not (<=> a b))",
		"a < b == c regexp 'x'":              "(= (< a b) (rlike c 'x'))",
		"a in (1, 2)":                        "(in a ( 1 2))",
		"t.a[0].f":                           "(f ( t.a 0))",
		"case a when 1 then 2 else 3 end":    "(case a 1 2 3)",
		"cast(a as int) + interval '1' days": "(+ (int a) (day '1'))",
	} {
		s := parseOne("select " + sql)
		if e := s.Tree().Blocks[0].Select[0].Expr; prefixForm(s, e) != want || textOf(s, e) != sql {
			t.Errorf("%s is %s and covers %q, want %s", sql, prefixForm(s, e), textOf(s, e), want)
		}
	}
}

func TestABlockHoldsItsClauses(t *testing.T) {
	s := parseOne(`explain with c as (select 1) insert overwrite table a partition (p)
		select distinct rank() over (partition by x order by y desc) r from b t left join c on t.x = c.x
		where w group by g with cube having h order by o limit 5 offset 2 union all select 2`)
	tree := s.Tree()
	b := tree.Blocks[0]
	window := b.Select[0].Expr.Over
	for name, holds := range map[string]bool{
		"target": b.Target.Name == Name{"d", "a"} && b.Target.Dynamic == 1 && b.Target.Verb == "insert",
		"select": b.Distinct && slices.Equal(b.Select[0].Aliases, []string{"r"}),
		"window": window.PartitionBy.Exprs[0].Name == "x" && window.OrderBy.Exprs[0].Descending,
		"table":  b.From[0].Table.Table == "b" && b.From[0].Alias == "t",
		"join":   b.From[1].CTE == tree.With[0] && b.From[1].Join == LeftJoin && s.Word(b.From[1].JoinAt) == "join" && b.From[1].On.Args[1].Qualifier == "c",
		"filter": b.Where.Name == "w" && b.Having.Name == "h",
		"group":  b.GroupBy.Exprs[0].Name == "g" && s.Word(b.GroupingAt) == "cube",
		"order":  s.Word(b.OrderBy.At) == "order" && textOf(s, b.Limit.Exprs[0]) == "2" && textOf(s, b.Limit.Exprs[1]) == "5",
		"union":  tree.Blocks[1].SetOperator == "union" && tree.Blocks[1].SetAll,
	} {
		if !holds {
			t.Errorf("the %s is wrong", name)
		}
	}
}

func TestAllBlocksGoesFromTheInsideOut(t *testing.T) {
	s := parseOne("with c as (select 1) from (select 2) x insert into a select 4 where x in (select 3) insert into b select 5")
	var order string
	for b := range s.Tree().AllBlocks() {
		if order += textOf(s, b.Select[0].Expr); (b.Shares != nil) != strings.HasSuffix(order, "5") {
			t.Errorf("after %s, the block shares %v", order, b.Shares)
		}
	}
	if order != "12345" {
		t.Errorf("order %s", order)
	}
}

func TestClockCallsAreCallsOnly(t *testing.T) {
	s := parseOne("select current_date, t.current_date, unix_timestamp(x), unix_timestamp(), `current_timestamp`(), 1 `current_date`")
	var got []string
	for _, call := range s.ClockCalls() {
		got = append(got, s.Text[call.Start:call.End])
	}
	if want := []string{"current_date", "unix_timestamp()", "`current_timestamp`()"}; !slices.Equal(got, want) {
		t.Errorf("calls %q, want %q", got, want)
	}
}

func TestOnlyAggregates(t *testing.T) {
	for sql, want := range map[string]bool{
		"select count(*), round(sum(a), 2) from t": true, "insert into b select k, max(a) from t group by k": true,
		"select a from t": false, "select (select max(a) from u) from t": false, "select sum(a) over () from t": false,
		"select k from t group by k limit 1": false, "select k, my_first(a) from t group by k": false,
		"select count(*) from t union all select a from t": false,
	} {
		if got := parseAll(sql, Typed)[0].OnlyAggregates(); got != want {
			t.Errorf("%s: %v", sql, got)
		}
	}
}
