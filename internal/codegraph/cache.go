package codegraph

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"os"
	"path/filepath"

	"agent-kernel/internal/safefile"
)

// The cache is a checksum, which also covers the parser's version, and then a stream of entries.
type cacheEntry struct {
	Key    string
	Source Source
}

func cacheSum(version string, entries []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(version + "\x00"))
	sum.Write(entries)
	return sum.Sum(nil)
}

// loadCache returns nothing if the cache is missing, damaged or from another version.
func loadCache(file, version string) map[string]Source {
	data, err := os.ReadFile(file)
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], cacheSum(version, data[sha256.Size:])) {
		return nil
	}
	known := map[string]Source{}
	for entries := gob.NewDecoder(bytes.NewReader(data[sha256.Size:])); ; {
		var entry cacheEntry
		if entries.Decode(&entry) != nil {
			return known
		}
		known[entry.Key] = entry.Source
	}
}

// saveCache keeps only the files of this scan, so the cache never outgrows the project.
// It fails silently, because a scan must work where nothing can be written.
func saveCache(file, version string, files []*sourceFile) {
	if file == "" || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return
	}
	data := bytes.NewBuffer(make([]byte, sha256.Size))
	entries := gob.NewEncoder(data)
	for _, f := range files {
		if f.hash != "" && entries.Encode(cacheEntry{f.cacheKey(), f.Source}) != nil {
			return
		}
	}
	copy(data.Bytes(), cacheSum(version, data.Bytes()[sha256.Size:]))
	_ = safefile.Write(file, data.Bytes(), 0o600)
}
