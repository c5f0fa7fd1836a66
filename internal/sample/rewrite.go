package sample

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hive-advise/internal/call"
	"hive-advise/internal/hive"
	"hive-advise/internal/hiveql"
	"hive-advise/internal/params"
)

// Refusal says why a job cannot be sampled.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

func refuse(s *hiveql.Statement, why string) error { return &Refusal{s.Describe() + " " + why} }

// scratchCopy stands in for one table, view or folder that the script writes.
type scratchCopy struct {
	source hiveql.Name
	name   hiveql.Name
	label  string // for messages
	like   bool   // set-up makes it like the existing table
	export bool   // set-up makes it, and an export fills its folder
	view   bool
	// bases holds the tables under a view, each with the copy that the view reads in its place, or nil.
	bases map[hiveql.Name]*scratchCopy
	// temporary copies are not compared, since only what is made from them is kept.
	temporary bool

	method   method
	wasRead  bool // by that method, which therefore stays
	external bool // the script creates the table as an external one

	whole      bool            // it holds all the rows that the table would
	written    map[string]bool // by partition
	passedOver bool            // a read went to the real table since it was written
	// showsOrder is set if such a read could show its files or the order of its rows, which must then stay as they are.
	showsOrder bool
}

// step is a statement of the trial.
type step struct {
	source  *hiveql.Statement
	text    string
	creates *scratchCopy
	writes  []*scratchCopy
}

// script is a job as a trial runs it.
type script struct {
	steps  []step
	copies []*scratchCopy
}

// rewriting is the input of rewrite.
type rewriting struct {
	layout
	statements []*hiveql.Statement
	now        time.Time
	ownQueue   bool // the trial has a queue, which the script may not override
	// tables is what Hive has said. If it is nil, every table that the script may find is taken to be there.
	tables map[hiveql.Name]*hive.Table
}

type rewriter struct {
	rewriting
	script
	current  map[slot]*scratchCopy
	dropped  map[hiveql.Name]bool
	versions map[hiveql.Name]int
	// lastFill and lastRead hold the index of the last statement that does so to each table.
	lastFill, lastRead map[hiveql.Name]int
	at                 int
	edits              []edit
	writes             []*scratchCopy
}

// slot tells a temporary table from the stored one that it hides.
type slot struct {
	hiveql.Name
	temporary bool
}

// Sampleable says, from its text alone, why a call cannot be sampled, or returns nil.
func Sampleable(c *call.Call) error {
	_, err := rewrite(rewriting{layout: newLayout(""), statements: c.Statements})
	return err
}

// rewrite points every write at a scratch copy. Its error is a *Refusal.
func rewrite(input rewriting) (*script, error) {
	r := &rewriter{
		rewriting: input, current: map[slot]*scratchCopy{}, dropped: map[hiveql.Name]bool{}, versions: map[hiveql.Name]int{},
		lastFill: map[hiveql.Name]int{}, lastRead: map[hiveql.Name]int{},
	}
	if quit := slices.IndexFunc(r.statements, func(s *hiveql.Statement) bool { return s.Kind == hiveql.Quit }); quit >= 0 {
		r.statements = r.statements[:quit]
	}
	r.lookAhead()
	for i, s := range r.statements {
		r.at, r.edits, r.writes = i, nil, nil
		if err := r.statement(s); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(r.steps, func(s step) bool { return runsQuery(s.source) }) {
		return nil, &Refusal{"the job has no query to tune"}
	}
	if err := r.verify(r.texts()); err != nil {
		return nil, &Refusal{"the rewritten script did not pass its second analysis: " + err.Error()}
	}
	return &r.script, nil
}

func runsQuery(s *hiveql.Statement) bool {
	return s.Kind == hiveql.Query || s.Kind == hiveql.CreateTable && s.Definition.QueryAt > 0
}

func (r *rewriter) lookAhead() {
	for i, s := range r.statements {
		for _, ref := range s.Reads {
			r.lastRead[ref.Name] = i + 1
		}
		for j := 0; j < len(s.Writes) && runsQuery(s); j++ {
			r.lastFill[s.Writes[j].Name] = i + 1
		}
	}
}

func (r *rewriter) isFilledLater(name hiveql.Name) bool { return r.lastFill[name] > r.at }

func (r *rewriter) statement(s *hiveql.Statement) error {
	switch s.Kind {
	case hiveql.Maintenance, hiveql.Repair, hiveql.Inspect, hiveql.Preference:
		return nil
	case hiveql.Set:
		return r.set(s)
	case hiveql.Use, hiveql.Setup:
		return r.keep(s, nil)
	case hiveql.AddPartition, hiveql.DropPartition:
		return r.partition(s)
	case hiveql.Query, hiveql.CreateTable, hiveql.CreateView, hiveql.Drop, hiveql.Truncate:
		return r.redirect(s)
	case hiveql.Opaque:
		return refuse(s, s.Why)
	case hiveql.Source:
		return refuse(s, "runs a file that could not be read")
	}
	return refuse(s, "is of a kind that cannot be pointed at a scratch copy")
}

func (r *rewriter) keep(s *hiveql.Statement, creates *scratchCopy) error {
	text, err := render(s, r.edits, r.now)
	if err != nil {
		return refuse(s, err.Error())
	}
	r.steps = append(r.steps, step{s, text, creates, r.writes})
	return nil
}

func (r *rewriter) set(s *hiveql.Statement) error {
	switch key := call.SettingKey(s); {
	case strings.HasPrefix(key, "metaconf:"):
		return refuse(s, "changes a setting of the metastore")
	case strings.HasPrefix(key, "hivevar:"), strings.HasPrefix(key, "hive.cli."), key == params.SessionID,
		key == "mapred.job.name", key == "mapreduce.job.name", r.ownQueue && slices.Contains(queueKeys(), key):
		return nil
	case !strings.Contains(key, "."):
		return nil // a variable, which has been substituted
	}
	return r.keep(s, nil)
}

func queueKeys() []string { return []string{"tez.queue.name", "mapreduce.job.queuename"} }

// partition leaves out the upkeep of partitions, where that cannot change the work.
func (r *rewriter) partition(s *hiveql.Statement) error {
	name := s.Writes[0].Name
	switch {
	case r.isFilledLater(name):
	case s.Definition.Location.End > 0:
		return refuse(s, "points a partition that the script does not fill at real files")
	case s.Kind == hiveql.DropPartition && r.lastRead[name] > r.at:
		return refuse(s, "changes the rows that a later statement reads")
	}
	return nil
}

func (s *script) texts() []string { return texts(s.steps) }

func texts(steps []step) []string {
	texts := make([]string, len(steps))
	for i, step := range steps {
		texts[i] = step.text
	}
	return texts
}

// verify analyses the finished script afresh, and accepts only what writes to scratch space.
func (l layout) verify(statements []string) error {
	session := hiveql.NewSession("")
	count := 0
	for piece := range hiveql.Split(hive.JoinStatements(statements), hiveql.File) {
		s := session.Parse(piece, "rewritten script")
		if count++; count > len(statements) || s.Text != statements[count-1] {
			return errors.New("its statements do not end where they should")
		}
		if !l.staysInScratch(s) {
			return fmt.Errorf("%s reaches outside scratch space", s.Describe())
		}
	}
	return nil
}

func (l layout) staysInScratch(s *hiveql.Statement) bool {
	switch s.Kind {
	case hiveql.Set, hiveql.Use, hiveql.Setup:
		return true
	case hiveql.Query, hiveql.CreateTable, hiveql.CreateView, hiveql.Drop, hiveql.Truncate:
	default:
		return false
	}
	for i := 0; i < len(s.Tokens) && s.Kind != hiveql.Query; i++ {
		if s.Word(i) == "location" && s.KindAt(i+1) == hiveql.String {
			return false
		}
	}
	return s.Kind != hiveql.Drop && s.Definition.External.End == 0 && !s.Definition.Foreign &&
		!slices.ContainsFunc(s.Writes, func(w hiveql.Write) bool { return !l.owns(w.Name) && !l.ownsPath(w.Directory) })
}
