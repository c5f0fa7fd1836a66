package store

import (
	"database/sql"
	"slices"

	"hive-advise/internal/job"
	"hive-advise/internal/tune"
)

const runColumns = `job, started, kind, status, seconds, params_json, best, study, batch, purpose, limit_seconds,
	memory_mb, mb_seconds, vcore_seconds, wait_seconds, applications, signs_json, note, steps_json, change_json`

const (
	runPlaces  = `?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?`
	selectRuns = `SELECT id, ` + runColumns + ` FROM history_config `
)

func runFields(r *job.Run) []any {
	return []any{
		&r.ID, &r.Job, &r.Started, (*string)(&r.Kind), (*string)(&r.Status), &r.Seconds, asJSON(&r.Params), &r.Best,
		&r.Study, &r.Batch, (*string)(&r.Purpose), &r.LimitSeconds, &r.MemoryMB, &r.MBSeconds, &r.VcoreSeconds,
		&r.WaitSeconds, &r.Applications, asJSON(&r.Signs), &r.Note, asJSON(&r.Steps), asJSON(&r.Change),
	}
}

func (s *Store) latestRuns(where string, limit int, args ...any) ([]job.Run, error) {
	runs, err := all(s.db, runFields, selectRuns+`WHERE `+where+` ORDER BY id DESC LIMIT ?`, append(args, limit)...)
	slices.Reverse(runs)
	return runs, err
}

// Run returns the run with this id, or nil.
func (s *Store) Run(id int64) (*job.Run, error) {
	return first(s.db, runFields, selectRuns+`WHERE id = ?`, id)
}

// Runs returns a job's latest runs, oldest first, as do the functions below. A negative limit is none.
func (s *Store) Runs(id string, limit int) ([]job.Run, error) {
	return s.latestRuns(`job = ?`, limit, id)
}

// Trials returns the runs that a search asked for.
func (s *Store) Trials(id, study string, limit int) ([]job.Run, error) {
	return s.latestRuns(`job = ? AND study = ? AND purpose NOT IN ('', ?)`, limit, id, study, tune.Imported)
}

// Background returns the imported and ordinary runs that may inform a search.
func (s *Store) Background(id, study string, limit int) ([]job.Run, error) {
	return s.latestRuns(`job = ? AND study IN (?, '') AND purpose = ?`, limit, id, study, tune.Imported)
}

// RealRuns returns the latest tuned and control runs of a best, for tune.Review.
func (s *Store) RealRuns(best *job.Best, limit int) ([]tune.RealRun, error) {
	fields := func(r *job.Run) []any {
		return []any{(*string)(&r.Kind), (*string)(&r.Status), &r.Seconds, &r.WaitSeconds, &r.MemoryMB, &r.MBSeconds}
	}
	runs, err := all(s.db, fields, `SELECT kind, status, seconds, wait_seconds, memory_mb, mb_seconds FROM history_config
		WHERE job = ? AND id > ? AND best = ? AND (kind = 'tuned' AND status = 'ok' OR kind = 'control' AND status IN ('ok', 'failed'))
		ORDER BY started DESC, id DESC LIMIT ?`, best.Job, best.AfterRun, best.ID, limit)
	slices.Reverse(runs)
	return best.RealRuns(runs), err
}

// EachRun calls use for every run, job by job and oldest first. use must not call the store.
func (s *Store) EachRun(use func(job.Run)) error {
	return each(s.db, runFields, use, selectRuns+`ORDER BY job, id`)
}

// Unmeasured returns the latest runs whose cost YARN has yet to be asked for.
func (s *Store) Unmeasured(limit int) ([]job.Run, error) {
	return s.latestRuns(`applications <> ''`, limit)
}

// SaveUsage stores what YARN said about a run.
func (s *Store) SaveUsage(r *job.Run) error {
	_, err := s.db.Exec(`UPDATE history_config SET mb_seconds = ?, vcore_seconds = ?, wait_seconds = ?, applications = '' WHERE id = ?`,
		r.MBSeconds, r.VcoreSeconds, r.WaitSeconds, r.ID)
	return err
}

// saveRun adds a run, or completes one that was handed out earlier. It reports whether that was
// news: a run may arrive twice, and counts once.
func saveRun(tx *sql.Tx, r *job.Run, origin string) (isNew bool, err error) {
	values := runFields(r)[1:]
	if r.ID != 0 {
		status, err := first(tx, oneColumn[string], `SELECT status FROM history_config WHERE id = ? AND job = ? AND kind = ?`, r.ID, r.Job, r.Kind)
		if err != nil || status != nil && *status != string(tune.Running) {
			return false, err
		}
		if status != nil {
			return changed(tx.Exec(`UPDATE history_config SET (`+runColumns+`) = (`+runPlaces+`) WHERE id = ?`, append(values, r.ID)...))
		}
		// A store that has since been set aside handed it out.
	}
	result, err := tx.Exec(`INSERT OR IGNORE INTO history_config (`+runColumns+`, origin) VALUES (`+runPlaces+`, nullif(?, ''))`, append(values, origin)...)
	if isNew, err = changed(result, err); isNew {
		r.ID, err = result.LastInsertId()
	}
	return isNew, err
}

func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}
