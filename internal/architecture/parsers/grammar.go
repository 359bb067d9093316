package parsers

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"

	"agent-kernel/internal/architecture/scan"
)

// parseLimit ends the search for a way past syntax errors, which can take very long in a file that is not code.
const parseLimit = 10 * time.Second

// grammar is a tree-sitter language, and how to read its trees.
type grammar struct {
	language *sitter.Language
	read     func(*file)
	// A text that does not parse gets a second try, with the rewrites and in the fallback language if there is one.
	rewrites []rewrite
	fallback *sitter.Language
	// sketch takes over where that fails too, and always if the grammar misreads declarations without noticing.
	sketch   sketch
	misreads bool
	// overflows spots a text that is too much for the fixed buffer of the grammar's scanner, which would abort the
	// program.
	overflows func(text []byte) bool
}

// nestsDeeply is for the scanners that keep a stack of the strings inside strings, each of which takes a brace.
func nestsDeeply(text []byte) bool {
	const limit = 200

	depth := 0
	for _, char := range text {
		if char == '{' {
			depth++
			if depth > limit {
				return true
			}
		} else if char == '}' && depth > 0 {
			depth--
		}
	}

	return false
}

// rewrite turns syntax that is newer than a grammar into older syntax of the same length, so that every place stays
// true. The pattern's groups are overwritten with fill, and line ends only if it joins them.
type rewrite struct {
	pattern func() *regexp.Regexp
	fill    byte
	joins   bool
}

func blank(pattern string) rewrite  { return rewrite{pattern: lazy(pattern), fill: ' '} }
func asName(pattern string) rewrite { return rewrite{pattern: lazy(pattern), fill: 'x'} }
func joined(pattern string) rewrite { return rewrite{pattern: lazy(pattern), fill: ' ', joins: true} }

// lazy puts off compiling a pattern, which would slow the start of every command.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (r rewrite) apply(text []byte) {
	for _, match := range r.pattern().FindAllSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			for at := group[0]; at < group[1]; at++ {
				if r.joins || text[at] != '\n' {
					text[at] = r.fill
				}
			}
		}
	}
}

func (g grammar) parse(text []byte) scan.Source {
	if g.overflows != nil && g.overflows(text) {
		return scan.Source{Fault: "not read: it nests too deeply for the parser"}
	}

	// A no-break space, as pasted code has, is white space to JavaScript and others, but not to the readers here.
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte{' '})

	// Some grammars want the last line ended, and all take a NUL for the end of the text.
	text = append(bytes.ReplaceAll(text, []byte{0}, []byte{' '}), '\n')
	source := g.parseWithRewrites(text)
	if source.FaultLine > 0 || (g.misreads && source.Fault == "") {
		return g.salvage(source, text)
	}
	return source
}

func (g grammar) parseWithRewrites(text []byte) scan.Source {
	first := g.try(g.language, text, text)
	if first.FaultLine == 0 {
		return first
	}

	older := bytes.Clone(text)
	for _, r := range g.rewrites {
		r.apply(older)
	}
	if g.fallback == nil && bytes.Equal(older, text) {
		return first
	}

	second := g.try(cmp.Or(g.fallback, g.language), older, text)
	if second.Fault != "" && second.FaultLine < first.FaultLine {
		return first
	}
	return second
}

// try parses one text, and reads the tree against the original.
func (g grammar) try(language *sitter.Language, text, original []byte) scan.Source {
	p := sitter.NewParser()
	defer p.Close()

	p.SetLanguage(language)
	p.SetOperationLimit(int(parseLimit.Microseconds()))
	tree, err := p.ParseCtx(context.Background(), nil, text)
	if err != nil {
		return scan.Source{Fault: "not read: parsing took more than " + parseLimit.String()}
	}
	defer tree.Close()

	f := newFile(tree.RootNode(), original)
	f.parsedStarts = lineStartsOf(text)
	g.read(f)
	f.noteFault()
	slices.SortStableFunc(f.Imports, func(a, b scan.Import) int { return cmp.Compare(a.Line, b.Line) })
	return f.Source
}

// noteFault finds the innermost node of the first error, because recovery may wrap a whole file in one.
func (f *file) noteFault() {
	if !f.root.HasError() {
		return
	}

	fault := f.root
	for {
		inside := children(fault)
		at := slices.IndexFunc(inside, (*sitter.Node).HasError)
		if at < 0 {
			break
		}
		fault = inside[at]
	}

	f.FaultLine = min(f.line(fault), len(f.lineStarts)-1)
	f.Fault = "the grammar cannot follow this"
}
