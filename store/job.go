package store

import (
	"database/sql"
	"fmt"
	"strings"

	"hive-advise/internal/call"
	"hive-advise/internal/job"
)

const (
	jobColumns = `id, name, sql_hash, engine, server, effects, reason, own_json, first_seen, last_seen,
	runs, total_seconds, recent, resting, notes_json, obstacle, varying, traits_json`
	selectJobs = `SELECT ` + jobColumns + ` FROM jobs `
)

func jobFields(j *job.Job) []any {
	return []any{
		&j.ID, &j.Name, &j.SQLHash, &j.Engine, &j.Server, (*string)(&j.Effects), &j.Reason, asJSON(&j.Own), &j.FirstSeen,
		&j.LastSeen, &j.Runs, &j.TotalSeconds, (*string)(&j.Times), &j.Resting, asJSON(&j.Notes), &j.Obstacle, &j.Varying, asJSON(&j.Traits),
	}
}

// Job returns the job with this id, or nil.
func (s *Store) Job(id string) (*job.Job, error) { return jobByID(s.db, id) }

func jobByID(q querier, id string) (*job.Job, error) {
	return first(q, jobFields, selectJobs+`WHERE id = ?`, id)
}

// Jobs returns every job, those that have taken the most time first.
func (s *Store) Jobs() ([]job.Job, error) {
	return all(s.db, jobFields, selectJobs+`ORDER BY total_seconds DESC, id`)
}

// UnknownJobError says that no job answers to a word.
type UnknownJobError struct{ Word string }

func (e *UnknownJobError) Error() string {
	return fmt.Sprintf("no job is called %q; a job appears once it has run through the shim, and hive-advise jobs lists them", e.Word)
}

// FindJob returns the job that an id, a name or a unique prefix of an id stands for.
func (s *Store) FindJob(word string) (*job.Job, error) {
	for _, where := range []string{`id = ?1`, `name = ?1`, `?1 <> '' AND id > ?1 AND id < ?1 || 'g'`} {
		jobs, err := all(s.db, jobFields, selectJobs+`WHERE `+where+` LIMIT 4`, word)
		switch {
		case err != nil:
			return nil, err
		case len(jobs) == 1:
			return &jobs[0], nil
		case len(jobs) > 1:
			var ids []string
			for _, j := range jobs {
				ids = append(ids, j.ID)
			}
			return nil, fmt.Errorf("%q stands for several jobs, among them %s; give one's id", word, strings.Join(ids, ", "))
		}
	}
	return nil, &UnknownJobError{word}
}

// Annotate changes a job's notes, both in the store and in job.
func (s *Store) Annotate(j *job.Job, change func(*job.Notes)) error {
	return s.write(func(tx *sql.Tx) error {
		stored, err := jobByID(tx, j.ID)
		if err != nil || stored == nil {
			return err
		}
		change(&stored.Notes)
		j.Notes = stored.Notes
		_, err = tx.Exec(`UPDATE jobs SET notes_json = ?, sent = 0 WHERE id = ?`, asJSON(&j.Notes), j.ID)
		return err
	})
}

// Call is a job's latest call.
type Call struct {
	Program string // the real program's path, or its name
	Client  call.Client
	Dir     string
	// These two are bytes so that SQL which is not UTF-8 passes through JSON unchanged.
	Words  []byte
	Script []byte
	Places []call.Places
}

// NewCall packs a call for the store.
func NewCall(program, dir string, p call.Portable) *Call {
	c := &Call{Program: program, Client: p.Client, Dir: dir, Words: []byte{}, Script: []byte(p.Script), Places: p.Places}
	for _, word := range p.Words {
		c.Words = append(append(c.Words, word...), 0)
	}
	return c
}

// Portable unpacks the call.
func (c *Call) Portable() call.Portable {
	words := strings.Split(string(c.Words), "\x00")
	return call.Portable{Client: c.Client, Words: words[:len(words)-1], Script: string(c.Script), Places: c.Places}
}

// Call returns a job's latest call, or nil if it is known by name only.
func (s *Store) Call(id string) (*Call, error) { return callOf(s.db, id) }

func callOf(q querier, id string) (*Call, error) {
	fields := func(c *Call) []any {
		return []any{&c.Program, (*string)(&c.Client), &c.Dir, &c.Words, &c.Script, asJSON(&c.Places)}
	}
	return first(q, fields, `SELECT program, client, dir, words, script, places_json FROM calls WHERE job = ?`, id)
}

// RefusedKeys lists the keys that a server has refused.
func (s *Store) RefusedKeys(server string) ([]string, error) {
	return all(s.db, oneColumn[string], `SELECT key FROM refused_keys WHERE server = ? ORDER BY key`, server)
}

// SetRefusedKeys replaces that list, after the server has been asked about every key.
func (s *Store) SetRefusedKeys(server string, keys []string) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM refused_keys WHERE server = ?; INSERT OR IGNORE INTO refused_keys SELECT ?, value FROM json_each(?)`,
			server, server, asJSON(&keys))
		return err
	})
}
