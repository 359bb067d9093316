package bleveindex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/search"
)

const generationPrefix, scratchName = "generation-", "building"

var errMissing = errors.New("it has not been built")

// Index is the folder of generations.
type Index struct{ dir string }

// New returns the index in dir, without touching the disk.
func New(dir string) *Index { return &Index{dir} }

// latest returns the highest generation number, or 0.
func (x *Index) latest() (highest int) {
	entries, _ := os.ReadDir(x.dir) // an unreadable folder is a missing index
	for _, entry := range entries {
		if digits, ok := strings.CutPrefix(entry.Name(), generationPrefix); ok {
			number, _ := strconv.Atoi(digits)
			highest = max(highest, number)
		}
	}
	return highest
}

func (x *Index) folder(number int) string {
	return filepath.Join(x.dir, generationPrefix+strconv.Itoa(number))
}

// withLatest calls use on the latest sound generation. If a refresh removes it
// meanwhile, use gets the one that replaced it.
func (x *Index) withLatest(thorough bool, use func(folder string, m manifest) error) error {
	for number := x.latest(); number > 0; {
		m, err := readManifest(x.folder(number), thorough)
		if err == nil {
			err = use(x.folder(number), m)
		}

		newer := number
		if err != nil {
			newer = x.latest()
		}
		if newer == number {
			return err
		}
		number = newer
	}
	return errMissing
}

// Open implements search.Index.
func (x *Index) Open() (search.Generation, error) {
	var opened *generation
	err := x.withLatest(false, func(folder string, m manifest) (err error) {
		opened, err = openGeneration(folder, m)
		return err
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// Mark returns the latest generation's mark without opening it.
func (x *Index) Mark() (mark db.Mark, err error) {
	err = x.withLatest(false, func(_ string, m manifest) error {
		mark = m.Mark
		return nil
	})
	return mark, err
}

// Verify checks every byte of the latest generation against its checksums.
func (x *Index) Verify() error {
	return x.withLatest(true, func(string, manifest) error { return nil })
}

// shielded runs work on mapped files. Damage there shows as a panic or a memory
// fault, which must become an error. It then retires the generation, so that
// the next refresh starts afresh.
func shielded(folder string, work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged: %v", cause)
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			os.Remove(filepath.Join(folder, manifestName))
		}
	}()
	return work()
}
