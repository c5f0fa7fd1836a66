package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const (
	damagedSuffix = ".damaged-"
	// longestLog keeps the write-ahead log short, as the next process to open the store reads all of it.
	longestLog = 256 << 10
)

// SetAside closes a damaged store and renames its files, so that the next Open starts afresh.
// It returns the error to show.
func (s *Store) SetAside(cause error) error {
	path := filepath.Join(s.Dir, FileName)
	defer s.db.Close()
	// Of the processes that meet the damage together, only one may rename, or the new store would go too.
	unlock, err := s.Lock("damage")
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, cause)
	}
	defer unlock()
	if !s.IsReplaced() {
		aside := path + damagedSuffix + s.Now().Format("20060102-150405.000")
		for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
			_ = os.Rename(path+suffix, aside+suffix)
		}
	}
	return fmt.Errorf("%s was damaged (%w) and has been set aside; hive-advise doctor says more", path, cause)
}

// IsReplaced reports whether the file has been set aside or removed since it was opened, so that
// nobody would see what is written to it.
func (s *Store) IsReplaced() bool {
	now, err := os.Stat(filepath.Join(s.Dir, FileName))
	return err != nil || !os.SameFile(now, s.file)
}

// Damaged lists the stores that were set aside in a state folder.
func Damaged(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(FileName+damagedSuffix+"*[0-9]", entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// ErrLocked is returned by Lock.
var ErrLocked = errors.New("another process holds the lock")

// Lock takes a named lock without waiting. It ends with the process, however that ends.
func (s *Store) Lock(name string) (unlock func(), err error) {
	dir := filepath.Join(s.Dir, "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, err
	}
	return func() { file.Close() }, nil
}

// Verify checks every page and record. Comparing each index with its table too would take several times as long.
func (s *Store) Verify() error {
	var verdict string
	if err := s.db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}

// Prune deletes at most limit runs older than keep, and the jobs that this leaves with nothing.
// Bests and their evidence stay.
func (s *Store) Prune(keep time.Duration, limit int) error {
	return s.write(func(tx *sql.Tx) error {
		// Age is measured from a run some way back, so that a clock that jumps ahead deletes nothing.
		jobs, err := all(tx, oneColumn[string], `DELETE FROM history_config WHERE id IN (
			SELECT id FROM history_config WHERE evidence = 0 AND started <
				min(?, (SELECT started FROM history_config WHERE evidence = 0 ORDER BY started DESC LIMIT 1 OFFSET 100)) - ? LIMIT ?)
			RETURNING job`, s.Now().Unix(), int64(keep.Seconds()), limit)
		if err != nil || jobs == nil {
			return err
		}
		_, err = tx.Exec(`DELETE FROM jobs WHERE id IN (SELECT value FROM json_each(?)) AND NOT `+isKept+`
				AND NOT EXISTS (SELECT 1 FROM history_config WHERE job = jobs.id)`, asJSON(&jobs))
		return cmp.Or(err, dropOrphans(tx, jobs))
	})
}

// Forget deletes a job with its runs and bests. A best that other gateways have too is kept, as withdrawn, so that they hear of it.
func (s *Store) Forget(id string) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM best_config WHERE job = ? AND (origin IS NULL OR withdrawn AND sent = 2);
			UPDATE best_config SET withdrawn = ?, withdrawn_why = 'its job was forgotten', sent = 0 WHERE job = ? AND withdrawn = 0;
			DELETE FROM history_config WHERE job = ?; DELETE FROM jobs WHERE id = ?`, id, s.Now().Unix(), id, id, id)
		return cmp.Or(err, dropOrphans(tx, []string{id}))
	})
}

// dropOrphans deletes what else is kept of those of some jobs that have gone.
func dropOrphans(tx *sql.Tx, ids []string) error {
	for _, table := range []string{"calls", "shapes", "timelines"} {
		_, err := tx.Exec(`DELETE FROM `+table+` WHERE job IN (SELECT value FROM json_each(?)) AND NOT EXISTS (SELECT 1 FROM jobs WHERE id = job)`, asJSON(&ids))
		if err != nil {
			return err
		}
	}
	return nil
}

// Leave is Close for a process that is about to exit and must not keep its caller waiting. What it
// wrote is safe in the log; folding the log into the database costs two syncs, so it is left to one
// call in several, which also prunes a little.
func (s *Store) Leave(keep time.Duration) {
	if log, err := os.Stat(filepath.Join(s.Dir, FileName+"-wal")); err == nil && log.Size() < longestLog {
		return
	}
	if _, err := s.db.Exec(`PRAGMA busy_timeout = 0`); err == nil {
		_ = s.Prune(keep, 50)
		// Close folds the log only if no other process has the store open, and a job may take hours.
		// The first step syncs without the lock that the second needs.
		_, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	s.db.Close()
}
