package lint

import (
	"testing"

	"hive-advise/internal/hiveql"
)

func TestQueryRulesFollowTheTree(t *testing.T) {
	for _, test := range []struct {
		id        ruleID
		sql, want string // the token at which the rule fires, or ""
	}{
		{joinWithoutCondition, "select 1 from a join b on a.x = b.x, c", ","},
		{joinWithoutCondition, "select 1 from (a join b)", "join"},
		{joinWithoutCondition, "select 1 from (a join b) where a.x = b.x", ""},
		{joinWithoutCondition, "select (select 1 from b join c) from a where x", "join"},
		{joinWithoutCondition, "from a, b insert into c select 1 insert into d select 2 where a.x = b.x", ""},
		{joinWithoutCondition, "merge into a using b on a.x = b.x when matched then delete", ""},
		{globalOrderBy, "(select a from t) order by a", "order"},
		{globalOrderBy, "select a from t order by ‹keys›", ""},
		{globalOrderBy, "select a from t oops ? order by a", "order"},
		{loneCountDistinct, "select count(distinct a) over () from t", ""},
		{skewWithDistincts, "select count(distinct a) from t having sum(distinct b) > 1", "sum"},
		{skewWithDistincts, "select count(distinct a), (select count(distinct b) from u) from t", ""},
		{selectStar, "insert into a select 1 union all select * from b", "*"},
		{selectStar, "insert into a select x from (select * from b) s", ""},
		{selectStar, "create table a as select * from b", ""},
	} {
		st, got := hiveql.NewSession("").Parse(hiveql.Piece{Text: test.sql}, ""), ""
		if at := sightingsIn(st).at[test.id]; at > 0 {
			got = st.Word(at)
		}
		if got != test.want {
			t.Errorf("%s: fires at %q, want %q", test.sql, got, test.want)
		}
	}
}
