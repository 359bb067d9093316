// Package tokens counts o200k_base tokens, exactly as tiktoken-go/tokenizer does.
//
// That library builds a map of its vocabulary in every process, which takes longer
// than a whole query. This package does so once, keeps the result as a table in a
// cache file, and maps that file in later processes.
package tokens

import (
	"runtime/debug"
	"sync"
	"unicode/utf8"
)

// A Counter counts tokens. It is safe for concurrent use.
type Counter struct {
	cacheDir string

	mu    sync.RWMutex
	table table
	unmap func() error // nil unless table is the mapped cache file
}

// Open returns a Counter that keeps its table in cacheDir, which is created if its
// parent exists. Nothing is read before the first Count. If cacheDir is "" or cannot
// be written, the table is built in memory: slower to start, but the same counts.
func Open(cacheDir string) *Counter { return &Counter{cacheDir: cacheDir} }

// Count returns the number of tokens in text. Special tokens such as <|endoftext|>
// count as ordinary text, and each byte of invalid UTF-8 as U+FFFD.
func (c *Counter) Count(text string) int {
	if text == "" {
		return 0
	}
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	c.mu.RLock()
	n, ok := tryCount(c.table, text)
	c.mu.RUnlock()
	if ok {
		return n
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.table == nil {
		c.table, c.unmap = openCache(c.cacheDir)
	}
	if n, ok := tryCount(c.table, text); ok {
		return n
	}
	_ = c.release()
	c.table = builtTable()
	saveCache(c.cacheDir, c.table)
	n, _ = count(c.table, text)
	return n
}

// Close releases the cache file. A later Count opens it again.
func (c *Counter) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.release()
}

func (c *Counter) release() error {
	unmap := c.unmap
	c.table = nil
	c.unmap = nil
	if unmap == nil {
		return nil
	}
	return unmap()
}

// tryCount reports false if the table is missing or damaged. That includes a file
// cut short while it is mapped, which makes reading it fault.
func tryCount(t table, text string) (n int, ok bool) {
	if t == nil {
		return 0, false
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil && ok }()
	return count(t, text)
}

func count(t table, text string) (n int, intact bool) {
	m := merger{vocabulary: newVocabulary(t)}
	for text != "" && !m.damaged {
		size := pieceLen(text)
		if size == 0 {
			text = text[1:]
			continue
		}
		n += m.count(text[:size])
		text = text[size:]
	}

	return n, !m.damaged
}
