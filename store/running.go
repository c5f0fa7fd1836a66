package store

import (
	"hash/crc32"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A job that is running on this host holds one byte of a file, so that sampling and status can tell.

const runningFile = "running"

func runningByte(id string, kind int16) *unix.Flock_t {
	return &unix.Flock_t{Type: kind, Start: int64(crc32.ChecksumIEEE([]byte(id))), Len: 1}
}

// MarkRunning holds the job's byte until done is called or the process ends. It never waits, and may do nothing.
func (s *Store) MarkRunning(id string) (done func()) {
	file, err := os.OpenFile(filepath.Join(s.Dir, runningFile), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return func() {}
	}
	_ = unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, runningByte(id, unix.F_RDLCK))
	return func() { file.Close() }
}

// IsRunning reports whether a call of the job is under way on this host.
func (s *Store) IsRunning(id string) bool {
	file, err := os.Open(filepath.Join(s.Dir, runningFile))
	if err != nil {
		return false
	}
	defer file.Close()
	lock := runningByte(id, unix.F_WRLCK)
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, lock) == nil && lock.Type != unix.F_UNLCK
}
