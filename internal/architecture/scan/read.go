package scan

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/file/textfile"
)

// sourceFile is a source file with what it says.
type sourceFile struct {
	Path     string
	Language Language
	Source
	// included is false for a file that is read only so that imports of it resolve.
	included bool
	// lasting says that Source may be cached.
	lasting bool
	hash    string
	skip    graph.SkipReason
}

// cacheKey names a content in a grammar. Times and sizes can lie, and hashing costs little beside parsing.
func (f *sourceFile) cacheKey() string { return f.hash + path.Ext(f.Path) }

// readAll fills in the files, and counts those that it parsed and those that the cache knew.
func readAll(ctx context.Context, options Options, files []*sourceFile) (parsed, cached int, err error) {
	known := loadCache(options.CacheFile, options.Parser.Version())
	var next, misses, hits atomic.Int64
	var workers sync.WaitGroup

	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			w := worker{parser: options.Parser, command: options.Worker}
			defer w.stop()

			for at := next.Add(1) - 1; at < int64(len(files)) && ctx.Err() == nil; at = next.Add(1) - 1 {
				file := files[at]
				text := file.read(options)
				if file.skip != "" {
					continue
				}

				file.Source, file.lasting = known[file.cacheKey()]
				if file.lasting {
					hits.Add(1)
				} else {
					file.Source, file.lasting = w.parse(ctx, file.Path, text)
					misses.Add(1)
				}

				if file.NotBuilt {
					file.skip = graph.NotBuilt
				}
			}
		})
	}

	workers.Wait()
	if err := ctx.Err(); err != nil {
		return 0, 0, err
	}
	if misses.Load() > 0 {
		saveCache(options.CacheFile, options.Parser.Version(), files)
	}
	return int(misses.Load()), int(hits.Load()), nil
}

// read returns the file's text, or notes why it is skipped.
func (f *sourceFile) read(options Options) []byte {
	data, skip := readFile(options.Root, f.Path, options.MaxFileBytes)
	text := decode(data)
	if skip == "" && isBinary(text) {
		skip = graph.Binary
	}

	f.skip = skip
	if skip != "" {
		return nil
	}

	sum := sha256.Sum256(data)
	f.hash = hex.EncodeToString(sum[:8])
	return text
}

// isBinary lets a stray NUL pass, as in a string literal, so that one byte cannot hide a file's imports.
func isBinary(text []byte) bool {
	return bytes.Count(text, []byte{0}) > 1+len(text)/1000
}

// readFile reads a regular file. It follows no link, and opens no pipe or device.
func readFile(root, name string, limit int64) ([]byte, graph.SkipReason) {
	full := filepath.Join(root, filepath.FromSlash(name))
	info, err := os.Lstat(full)
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return nil, graph.Symlink
	case err != nil || !info.Mode().IsRegular():
		return nil, graph.Unreadable
	case info.Size() > limit:
		return nil, graph.TooLarge
	}

	file, err := os.Open(full)
	if err != nil {
		return nil, graph.Unreadable
	}
	defer file.Close()

	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, graph.Unreadable
	}
	return data, ""
}

// decode gives UTF-8 without a byte order mark, in which every line ends with a line feed alone.
func decode(data []byte) []byte {
	data = textfile.DecodeBytes(data)
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	if bytes.IndexByte(data, '\n') < 0 {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}
