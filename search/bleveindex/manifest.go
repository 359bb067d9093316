package bleveindex

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/text/analysis"
)

const (
	manifestName = "manifest.json"
	boltName     = "root.bolt"
	// format must rise when documents are laid out differently in Bleve.
	format = 1
)

// manifest says what a generation was built from, and lets a reader see that its files are intact.
type manifest struct {
	Format   int        `json:"format"`
	Analyser int        `json:"analyser"`
	Mark     db.Mark    `json:"mark"`
	Files    []fileInfo `json:"files"`
}

type fileInfo struct {
	Name     string `json:"name"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Checksum uint32 `json:"checksum"`
}

// readManifest trusts a file whose size and time are as recorded, unless
// thorough is set. Any other file has to match its checksum.
func readManifest(folder string, thorough bool) (m manifest, err error) {
	encoded, err := os.ReadFile(filepath.Join(folder, manifestName))
	if err != nil || json.Unmarshal(encoded, &m) != nil || len(m.Files) == 0 {
		return m, errors.New("its manifest is missing or damaged")
	}
	if m.Format != format || m.Analyser != analysis.Version {
		return m, errors.New("another version of the program built it")
	}

	known := m.Files
	if thorough {
		known = nil
	}

	for _, want := range m.Files {
		got, err := describe(folder, want.Name, known)
		if err != nil || got.Size != want.Size || got.Checksum != want.Checksum {
			return m, fmt.Errorf("%s is missing or damaged", want.Name)
		}
	}
	return m, nil
}

// writeManifest describes the files now in folder. Those in known need not be read again.
func writeManifest(folder string, mark db.Mark, known []fileInfo) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}

	m := manifest{Format: format, Analyser: analysis.Version, Mark: mark}
	for _, entry := range entries {
		file, err := describe(folder, entry.Name(), known)
		if err != nil {
			return err
		}
		m.Files = append(m.Files, file)
	}

	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return safefile.Write(filepath.Join(folder, manifestName), encoded, 0o600)
}

func describe(folder, name string, known []fileInfo) (fileInfo, error) {
	path := filepath.Join(folder, filepath.Base(name))
	stat, err := os.Stat(path)
	if err != nil {
		return fileInfo{}, err
	}

	info := fileInfo{Name: name, Size: stat.Size(), Modified: stat.ModTime().UnixNano()}
	if i := slices.IndexFunc(known, func(k fileInfo) bool {
		k.Checksum = 0
		return k == info
	}); i >= 0 {
		return known[i], nil
	}

	file, err := os.Open(path)
	if err != nil {
		return fileInfo{}, err
	}
	defer file.Close()

	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	info.Checksum = sum.Sum32()
	return info, err
}
