package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Replace writes a file in one step, so that no reader sees half of it. An older one goes whole, and its permissions with it.
func Replace(path string, mode os.FileMode, write func(*os.File) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name one that is", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".hive-advise-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Chmod(mode), draft.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(draft.Name(), path)
}

// WriteSettings replaces a private file, or the one that it links to.
func WriteSettings(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, 0o600, func(draft *os.File) error {
		_, err := draft.Write(text)
		return err
	})
}
