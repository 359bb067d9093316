package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/file/safefile"
)

// The cache is a checksum, which also covers the parser's version, and then pairs of a key and a Source.
// The format is our own because JSON is slow to load, and linking encoding/gob slows the start of every hook.

func cacheSum(version string, entries []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(version + "\x00"))
	sum.Write(entries)
	return sum.Sum(nil)
}

// loadCache returns nothing if the cache is missing, damaged or from another version.
func loadCache(file, version string) map[string]Source {
	data, err := os.ReadFile(file)
	if err != nil || len(data) < sha256.Size ||
		!bytes.Equal(data[:sha256.Size], cacheSum(version, data[sha256.Size:])) {
		return nil
	}

	known := map[string]Source{}
	c := codec{reading: true, in: string(data[sha256.Size:])}
	for c.in != "" {
		var key string
		var source Source
		c.text(&key)
		c.source(&source)
		known[key] = source
	}

	if c.damaged {
		return nil
	}
	return known
}

// saveCache keeps only the files of this scan, so the cache never outgrows the project.
// It fails silently, because a scan must work where nothing can be written.
func saveCache(file, version string, files []*sourceFile) {
	if file == "" || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return
	}

	c := codec{out: make([]byte, sha256.Size)}
	for _, f := range files {
		if key := f.cacheKey(); f.lasting {
			c.text(&key)
			c.source(&f.Source)
		}
	}
	copy(c.out, cacheSum(version, c.out[sha256.Size:]))
	_ = safefile.Write(file, c.out, 0o600)
}

// codec reads values from in, or appends them to out, so that one list of fields serves both ways.
type codec struct {
	reading, damaged bool
	in               string
	out              []byte
}

func (c *codec) source(s *Source) {
	codeList(c, &s.Imports, func(i *Import) {
		c.text(&i.Specifier, &i.Name, &i.Scope, &i.Alias)
		codeNumber(c, &i.Line)
		codeNumber(c, &i.Kind)
		codeNumber(c, &i.Form)
		c.texts(&i.Members)
	})

	codeList(c, &s.Symbols, func(symbol *graph.Declaration) {
		c.text(&symbol.Name, (*string)(&symbol.Kind), &symbol.Parent, &symbol.Signature, &symbol.Doc)
		codeNumber(c, &symbol.Line)
		c.flag(&symbol.Exported)
	})

	c.texts(&s.Declares)
	codeList(c, &s.Identifiers, func(identifier *Identifier) {
		c.text(&identifier.Name)
		codeNumber(c, &identifier.Line)
	})
	c.flag(&s.NotBuilt)
	c.text(&s.Fault)
	codeNumber(c, &s.FaultLine)
}

func codeNumber[T ~int | ~uint8](c *codec, n *T) {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
		return
	}

	value, size := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if size <= 0 {
		c.in = ""
		c.damaged = true
		return
	}
	*n = T(value)
	c.in = c.in[size:]
}

// length codes the size of something that takes at least a byte for each element.
func (c *codec) length(n int) int {
	codeNumber(c, &n)
	if c.reading && (n < 0 || n > len(c.in)) {
		n = 0
		c.in = ""
		c.damaged = true
	}
	return n
}

func codeList[T any](c *codec, list *[]T, element func(*T)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		element(&(*list)[i])
	}
}

func (c *codec) text(texts ...*string) {
	for _, text := range texts {
		if n := c.length(len(*text)); c.reading {
			*text = c.in[:n]
			c.in = c.in[n:]
		} else {
			c.out = append(c.out, *text...)
		}
	}
}

func (c *codec) texts(list *[]string) { codeList(c, list, func(text *string) { c.text(text) }) }

func (c *codec) flag(flag *bool) {
	n := 0
	if *flag {
		n = 1
	}
	codeNumber(c, &n)
	*flag = n == 1
}
