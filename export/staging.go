package export

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/safefile"
)

const (
	fileMode   = 0o600
	folderMode = 0o700
)

// staging holds new content until all of it is ready. A file that would not change is left alone.
type staging struct {
	dryRun  bool
	small   safefile.Batch
	large   []*safefile.File
	folders map[string]bool
	// stale lists the files to remove.
	stale   []string
	changed int
}

func (s *staging) makeFolderOf(path string) error {
	dir := filepath.Dir(path)
	if s.folders[dir] {
		return nil
	}
	if s.folders == nil {
		s.folders = map[string]bool{}
	}
	s.folders[dir] = true
	return os.MkdirAll(dir, folderMode)
}

func (s *staging) write(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			return nil
		}
	}

	s.changed++
	if s.dryRun {
		return nil
	}
	if err := s.makeFolderOf(path); err != nil {
		return err
	}
	return s.small.Write(path, data, fileMode)
}

// stream stages a JSON document of any size.
func (s *staging) stream(path string, fill func(*jsonfile.Writer) error) error {
	sum := sha256.New()
	to := io.Writer(sum)
	var file *safefile.File

	if !s.dryRun {
		err := s.makeFolderOf(path)
		if err == nil {
			file, err = safefile.Create(path, fileMode)
		}
		if err != nil {
			return err
		}
		s.large = append(s.large, file)
		to = io.MultiWriter(sum, file)
	}

	w := jsonfile.NewWriter(to)
	if err := errors.Join(fill(w), w.Close()); err != nil {
		return err
	}

	if !bytes.Equal(sumOfFile(path), sum.Sum(nil)) {
		s.changed++
	} else if file != nil {
		file.Abort()
		s.large = s.large[:len(s.large)-1]
	}
	return nil
}

func sumOfFile(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}

	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return sum.Sum(nil)
}

// commit puts the files in place, and only then removes the stale ones: a crash
// may leave a record twice, but never not at all.
func (s *staging) commit() error {
	if s.dryRun {
		return nil
	}

	for _, file := range s.large {
		if err := file.Commit(); err != nil {
			return err
		}
	}

	if err := s.small.Commit(); err != nil {
		return err
	}

	for _, path := range s.stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *staging) abort() {
	s.small.Abort()
	for _, file := range s.large {
		file.Abort()
	}
}
