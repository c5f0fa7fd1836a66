package store

import (
	"cmp"
	"database/sql"
	"slices"

	"hive-advise/internal/job"
)

// comparedRelatives bounds the work that a new job costs the shim.
const comparedRelatives = 100

// Relatives returns the series and the latest jobs of a form, oldest first.
func (s *Store) Relatives(form string) ([]job.Relative, error) {
	fields := func(r *job.Relative) []any { return []any{&r.ID, asJSON(&r.Shape), &r.Runs, &r.FirstSeen, &r.IsKept} }
	relatives, err := all(s.db, fields, `SELECT id, shape_json, runs, first_seen, `+isKept+` FROM shapes JOIN jobs ON id = job
		WHERE form = ? ORDER BY shape_json -> 'series' IS NULL, first_seen DESC LIMIT ?`, form, comparedRelatives)
	slices.Reverse(relatives)
	return relatives, err
}

// isKept holds for a job about which more is known than its runs.
const isKept = `(notes_json <> '{}' OR EXISTS (SELECT 1 FROM best_config b WHERE b.job = jobs.id) OR EXISTS (SELECT 1 FROM scratch s WHERE s.job = jobs.id))`

func saveShape(tx *sql.Tx, r Record) error {
	if r.Shape != nil {
		if _, err := tx.Exec(`INSERT OR IGNORE INTO shapes VALUES (?, ?, ?)`, r.Job.ID, r.Shape.Form, asJSON(r.Shape)); err != nil {
			return err
		}
	}
	if r.Joining == nil {
		return nil
	}
	for _, id := range r.Joining.Absorbed {
		if err := absorb(tx, r.Joining.Head, id); err != nil {
			return err
		}
	}
	_, err := tx.Exec(`UPDATE shapes SET shape_json = ? WHERE job = ?`, asJSON(&r.Joining.Shape), r.Joining.Head)
	return err
}

// absorb gives a job's runs to another, unless it has come to be kept meanwhile.
func absorb(tx *sql.Tx, head, id string) error {
	fields := func(j *job.Job) []any { return []any{&j.Runs, &j.TotalSeconds} }
	gone, err := first(tx, fields, `DELETE FROM jobs WHERE id = ? AND NOT `+isKept+` RETURNING runs, total_seconds`, id)
	if gone == nil {
		return err
	}
	_, err = tx.Exec(`UPDATE jobs SET runs = runs + ?, total_seconds = total_seconds + ? WHERE id = ?;
		UPDATE history_config SET job = ? WHERE job = ?`, gone.Runs, gone.TotalSeconds, head, head, id)
	return cmp.Or(err, dropOrphans(tx, []string{id}))
}
