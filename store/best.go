package store

import (
	"database/sql"
	"maps"

	"hive-advise/internal/job"
)

const selectBests = `SELECT id, job, params_json, source, sql_hash, own_json, proof_json, created, after_run,
	withdrawn, withdrawn_why, barred, steps_json, varying, struck, coalesce(origin, ''), refused FROM best_config `

const replaced = "another set took its place"

func bestFields(b *job.Best) []any {
	return []any{
		&b.ID, &b.Job, asJSON(&b.Params), (*string)(&b.Source), &b.SQLHash, asJSON(&b.Own), asJSON(&b.Proof), &b.Created,
		&b.AfterRun, &b.Withdrawn, &b.WithdrawnWhy, &b.Barred, asJSON(&b.Steps), &b.Varying, &b.Struck, &b.Origin, &b.IsRefused,
	}
}

// Best returns the job's standing best, or nil.
func (s *Store) Best(id string) (*job.Best, error) { return standingBest(s.db, id) }

func standingBest(q querier, id string) (*job.Best, error) {
	return first(q, bestFields, selectBests+`WHERE job = ? AND withdrawn = 0`, id)
}

// Bests returns every best that a job has had, oldest first.
func (s *Store) Bests(id string) ([]job.Best, error) {
	return all(s.db, bestFields, selectBests+`WHERE job = ? ORDER BY id`, id)
}

// AllBests returns every best of every job, oldest first.
func (s *Store) AllBests() ([]job.Best, error) {
	return all(s.db, bestFields, selectBests+`ORDER BY id`)
}

// StandingBests returns the standing bests by job.
func (s *Store) StandingBests() (map[string]*job.Best, error) {
	bests := map[string]*job.Best{}
	return bests, each(s.db, bestFields, func(b job.Best) { bests[b.Job] = &b }, selectBests+`WHERE withdrawn = 0`)
}

// Promote makes b the job's best, unless a pin stands and b is none. The same values, proven
// again, only get the new proof, so that their real runs still count.
func (s *Store) Promote(b *job.Best) error {
	return s.write(func(tx *sql.Tx) error {
		standing, err := standingBest(tx, b.Job)
		if err != nil || standing != nil && standing.Source == job.Pinned && b.Source != job.Pinned {
			return err
		}
		if _, err := tx.Exec(`UPDATE history_config SET evidence = 1 WHERE id IN (SELECT value FROM json_each(?))`, asJSON(&b.Evidence)); err != nil {
			return err
		}
		if standing != nil && standing.Source == b.Source && standing.SQLHash == b.SQLHash &&
			standing.Patch().Equal(b.Patch()) && maps.Equal(standing.Own, b.Own) && standing.Varying == b.Varying {
			_, err := tx.Exec(`UPDATE best_config SET proof_json = ? WHERE id = ?`, asJSON(&b.Proof), standing.ID)
			return err
		}
		if standing != nil {
			if err := s.withdraw(tx, job.Withdrawal{Best: standing.ID, Why: replaced}); err != nil {
				return err
			}
		}
		_, err = tx.Exec(`INSERT INTO best_config (job, params_json, steps_json, source, sql_hash, own_json, varying, proof_json, created, after_run)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM history_config))`,
			b.Job, asJSON(&b.Params), asJSON(&b.Steps), b.Source, b.SQLHash, asJSON(&b.Own), b.Varying, asJSON(&b.Proof), s.Now().Unix())
		return err
	})
}

// Withdraw ends a best, if it still stands.
func (s *Store) Withdraw(w job.Withdrawal) error { return s.withdraw(s.db, w) }

func (s *Store) withdraw(q querier, w job.Withdrawal) error { return withdrawAt(q, w, s.Now().Unix()) }

func withdrawAt(q querier, w job.Withdrawal, now int64) error {
	_, err := q.Exec(`UPDATE best_config SET withdrawn = max(?, 1), withdrawn_why = ?, barred = ?, sent = iif(?, sent, 0) WHERE id = ? AND withdrawn = 0`,
		now, w.Why, w.Bar, w.IsLocal, w.Best)
	return err
}
