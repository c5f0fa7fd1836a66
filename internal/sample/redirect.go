package sample

import (
	"fmt"
	"maps"

	"hive-advise/internal/hiveql"
	"hive-advise/internal/secret"
)

// This file holds the rules for which copy a statement writes, and whose rows it reads.

func (r *rewriter) redirect(s *hiveql.Statement) error {
	for _, w := range s.Writes {
		if w.Directory == "" && (!isPlainName(w.Database) || !isPlainName(w.Table)) {
			return refuse(s, "writes a table whose name is more than letters, digits and underscores")
		}
	}
	switch s.Kind {
	case hiveql.Drop:
		w := s.Writes[0]
		delete(r.current, slot{w.Name, w.Temporary})
		r.dropped[w.Name] = r.dropped[w.Name] || !w.Temporary
		return nil
	case hiveql.CreateTable, hiveql.CreateView:
		return r.create(s)
	}
	r.redirectReads(s)
	needed := s.Kind == hiveql.Query
	for _, w := range s.Writes {
		if w.Directory != "" {
			r.export(w)
			continue
		}
		target, err := r.target(s, w)
		if err != nil {
			return err
		}
		// A copy starts empty, and has no partition to truncate.
		needed = needed || len(target.written) > 0
		if err := r.write(s, w, target); err != nil {
			return err
		}
	}
	if !needed {
		return nil
	}
	return r.keep(s, nil)
}

func (r *rewriter) exists(name hiveql.Name) bool {
	return !r.dropped[name] && (r.tables == nil || r.tables[name] != nil)
}

func (r *rewriter) newCopy(w hiveql.Write) *scratchCopy {
	version := r.versions[w.Name]
	r.versions[w.Name]++
	if r.database != "" {
		version = len(r.copies) // tables of several databases share one
	}
	c := &scratchCopy{source: w.Name, name: r.name(w.Name, version), label: w.String(), temporary: w.Temporary, written: map[string]bool{}}
	r.copies, r.current[slot{w.Name, w.Temporary}] = append(r.copies, c), c
	return c
}

// target returns the copy of a table that is written to.
func (r *rewriter) target(s *hiveql.Statement, w hiveql.Write) (*scratchCopy, error) {
	if c := r.current[slot{w.Name, w.Temporary}]; c != nil {
		return c, nil
	}
	switch existing := r.tables[w.Name]; {
	case !r.exists(w.Name):
		return nil, refuse(s, "writes to "+w.String()+", which Hive cannot find")
	case existing != nil && (existing.Handler || existing.View):
		return nil, refuse(s, "writes to "+w.String()+", which a storage handler or a view stands for")
	}
	c := r.newCopy(w)
	// Hive drops the first or last lines of each file of such a table, so its files decide its rows.
	c.like, c.showsOrder = true, r.tables[w.Name] != nil && r.tables[w.Name].SkipsLines()
	return c, nil
}

func (r *rewriter) write(s *hiveql.Statement, w hiveql.Write, c *scratchCopy) error {
	r.edits, r.writes = append(r.edits, edit{w.Span, c.name.Quoted()}), append(r.writes, c)
	if c.passedOver && !w.Append && (c.written[w.Partition] || w.Partition == "" || w.Dynamic > 0) {
		return refuse(s, "replaces rows that a trial could neither pass on nor compare")
	}
	partitioned := r.tables[w.Name] != nil && r.tables[w.Name].Partitioned
	if !w.Append && w.Partition == "" && (!partitioned || s.Kind == hiveql.Truncate) {
		c.whole = true
	}
	if s.Kind != hiveql.Truncate {
		c.written[w.Partition] = true
	}
	return nil
}

// redirectReads sends a read to the copy if that has all the rows. Otherwise it stays on the real
// table, which is sound because each copy is compared on its own, in all that the read could show.
func (r *rewriter) redirectReads(s *hiveql.Statement) {
	for _, ref := range s.Reads {
		switch c := r.current[slot{ref.Name, ref.Temporary}]; {
		case c == nil:
			r.passOverBases(r.basesOf(ref))
		case !c.whole:
			c.passOver(!s.OnlyAggregates())
		default:
			r.passOverBases(c.bases)
			r.edits = append(r.edits, edit{ref.Span, c.name.Quoted()})
			if ref.AliasAt > 0 && c.name.Table != ref.Table {
				r.edits = append(r.edits, edit{hiveql.Span{Start: ref.AliasAt, End: ref.AliasAt}, " " + hiveql.Backtick(ref.Table)})
			}
		}
	}
}

// basesOf returns the tables that a read reaches, each with the copy that it reaches in its place, or nil.
func (r *rewriter) basesOf(ref hiveql.Ref) map[hiveql.Name]*scratchCopy {
	bases := map[hiveql.Name]*scratchCopy{ref.Name: nil}
	if c := r.current[slot{ref.Name, ref.Temporary}]; c != nil && c.whole {
		maps.Copy(bases, c.bases)
		bases[ref.Name] = c
	} else if view := r.tables[ref.Name]; view != nil {
		for _, base := range view.Bases {
			bases[base] = nil
		}
	}
	return bases
}

// passOverBases notes that a view does not read what has been written to its tables since it was made.
// What it does with their order cannot be told from here.
func (r *rewriter) passOverBases(bases map[hiveql.Name]*scratchCopy) {
	for base, reached := range bases {
		if c := r.current[slot{base, false}]; c != nil && c != reached {
			c.passOver(true)
		}
	}
}

func (c *scratchCopy) passOver(showsOrder bool) {
	if len(c.written) > 0 {
		c.passedOver, c.showsOrder = true, c.showsOrder || showsOrder
	}
}

func (r *rewriter) create(s *hiveql.Statement) error {
	w, d := s.Writes[0], s.Definition
	replaces := s.Word(1) == "or"
	existing := r.current[slot{w.Name, w.Temporary}]
	switch {
	case w.Guarded && !replaces && (existing != nil || !w.Temporary && r.exists(w.Name) && (r.tables != nil || d.QueryAt == 0)):
		return nil // it does nothing, and a later write finds an existing target
	case d.Foreign:
		return refuse(s, "creates a table that reaches outside its folder, through a storage handler, a foreign key, or a property such as path or EXTERNAL")
	case d.Location.End > 0 && !r.isFilledLater(w.Name):
		return refuse(s, "puts a table that the script does not fill over real files")
	}
	r.redirectReads(s)
	if like := d.Like; like != nil {
		if model := r.current[slot{like.Name, like.Temporary}]; model != nil {
			r.edits = append(r.edits, edit{like.Span, model.name.Quoted()})
		} else if model := r.tables[like.Name]; model != nil && model.Handler {
			return refuse(s, "copies the definition of a table that a storage handler keeps")
		}
	}
	bases := map[hiveql.Name]*scratchCopy{}
	for i := 0; s.Kind == hiveql.CreateView && i < len(s.Reads); i++ {
		maps.Copy(bases, r.basesOf(s.Reads[i]))
	}
	c := r.newCopy(w)
	c.bases = bases
	c.whole, c.view, r.dropped[w.Name] = true, s.Kind == hiveql.CreateView, r.dropped[w.Name] && w.Temporary
	if d.QueryAt > 0 {
		c.written[""] = true
	}
	c.external = d.External.End > 0
	r.edits, r.writes = append(r.edits, edit{w.Span, c.name.Quoted()}), append(r.writes, c)
	// A temporary table becomes a copy too, so that no write depends on one name hiding another.
	for _, clause := range []hiveql.Span{d.External, d.Location, d.Temporary} {
		if clause.End > 0 {
			r.edits = append(r.edits, edit{clause, ""})
		}
	}
	return r.keep(s, c)
}

// export sends a directory's rows, as text, to the folder of a one-column table that can be compared.
func (r *rewriter) export(w hiveql.Write) {
	w.Name = hiveql.Name{Database: "exports", Table: fmt.Sprintf("%sexport_%d", namePrefix, len(r.copies))}
	c := r.newCopy(w)
	c.export, c.label = true, "the export to "+secret.Label(w.Directory)
	folder := "<warehouse>/" + c.name.Database + ".db/" + c.name.Table
	if made := r.tables[c.name]; made != nil {
		folder = made.Location
	}
	r.edits, r.writes = append(r.edits, edit{w.Span, "DIRECTORY " + stringLiteral(folder)}), append(r.writes, c)
	if w.StoredAs.End > 0 {
		r.edits = append(r.edits, edit{w.StoredAs, ""})
	}
}
