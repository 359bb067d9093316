package tokens

import (
	"os"
	"path/filepath"

	"agent-kernel/internal/file/safefile"
)

// cacheName changes with the table's layout, so that two versions of the program
// do not keep replacing each other's file.
const cacheName = "o200k_base.v1.table"

// openCache maps the table in dir. It returns nil if there is no whole one.
func openCache(dir string) (t table, unmap func() error) {
	if dir == "" {
		return nil, nil
	}

	path := filepath.Join(dir, cacheName)
	if info, err := os.Stat(path); err != nil || info.Size() != tableSize {
		return nil, nil
	}

	data, unmap, err := mapFile(path, tableSize)
	if err != nil {
		return nil, nil
	}
	return data, unmap
}

// saveCache ignores failure: without the file the next process is only slower.
func saveCache(dir string, t table) {
	if dir == "" {
		return
	}
	_ = os.Mkdir(dir, 0o700)
	_ = safefile.Write(filepath.Join(dir, cacheName), t, 0o600)
}
