package parsers

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

// salvage is a file that its grammar could not follow, which says nothing about whether the code is valid.
// The file's sketch supplies what the tree lost, and decides whether there is a fault to report.
type salvage struct {
	*file
	grammar grammar
	// code is the text without comments and the insides of strings, and top that without the insides of brackets.
	code, top []byte
}

// salvage completes what was read of a text. A fault remains only if imports may still be missing.
func (g grammar) salvage(read scan.Source, text []byte) scan.Source {
	lexed := g.sketch.lex(text)
	s := salvage{file: newFile(nil, text), grammar: g, code: lexed.code}
	s.Source = read
	s.Fault = ""
	s.FaultLine = 0

	if lexed.damage != "" || g.sketch.byIndentation {
		s.top = withoutIndentedLines(s.code)
	} else {
		s.top = withoutBracketed(s.code)
	}

	// Where the grammar found no fault, it knows better than the lexer.
	if read.Fault != "" {
		if lexed.damage != "" {
			s.report(lexed.damageAt, "imports may be missing: "+lexed.damage)
		}
		s.addImports(g.sketch.topImports, true)
		s.addImports(g.sketch.imports, false)
		s.addMentions()
		s.addIdentifiers()
	}

	if lexed.damage == "" && !g.sketch.byIndentation {
		s.dropStrayMembers()
	}
	s.addDeclarations()

	slices.SortStableFunc(s.Imports, func(a, b scan.Import) int { return cmp.Compare(a.Line, b.Line) })
	slices.SortStableFunc(s.Symbols, func(a, b graph.Declaration) int { return cmp.Compare(a.Line, b.Line) })
	return s.Source
}

func (s salvage) report(offset int, fault string) {
	if s.Fault == "" {
		s.Fault = fault
		s.FaultLine = s.lineAt(offset)
	}
}

func withoutIndentedLines(code []byte) []byte {
	top := bytes.Clone(code)
	for line := range bytes.Lines(top) {
		if line[0] == ' ' || line[0] == '\t' {
			erase(line)
		}
	}
	return top
}

var namespaceOpening = lazy(`(?m)^[ \t]*(?:<\?php\s+)?namespace\b[\w.\\\s]*\{`)

// withoutBracketed keeps the insides of a namespace's braces, which are the top level still.
func withoutBracketed(code []byte) []byte {
	namespaces := map[int]bool{}
	if bytes.Contains(code, []byte("namespace")) {
		for _, match := range namespaceOpening().FindAllIndex(code, -1) {
			namespaces[match[1]-1] = true
		}
	}

	top := bytes.Clone(code)
	depth := 0
	for at, char := range code {
		if depth > 0 && (char == ')' || char == ']' || char == '}') {
			depth--
		}
		if depth > 0 && char != '\n' {
			top[at] = ' '
		}
		if char == '(' || char == '[' || (char == '{' && (depth > 0 || !namespaces[at])) {
			depth++
		}
	}
	return top
}

// addImports parses each import by itself, where nothing around it can lead the grammar astray.
func (s salvage) addImports(pattern func() *regexp.Regexp, onlyAtTop bool) {
	if pattern == nil {
		return
	}

	// A match may use up the character that the next one starts with, so each search resumes after the statement.
	for passed := 0; ; {
		match := pattern().FindSubmatchIndex(s.code[passed:])
		if match == nil {
			return
		}

		start := passed + match[2]
		passed += match[3]
		if !onlyAtTop || s.top[start] != ' ' {
			s.addImport(start, passed, onlyAtTop)
		}
	}
}

func (s salvage) addImport(start, end int, atTop bool) {
	statement := s.text[start:end]
	alone := s.grammar.parseWithRewrites([]byte(s.grammar.sketch.preamble + string(statement) + "\n"))

	// A quoted path is certain whatever surrounds it, but a name may have been cut short.
	if alone.Fault != "" && (len(alone.Imports) == 0 || !bytes.ContainsAny(s.code[start:end], `'"`)) {
		s.report(start, "this import cannot be read")
		return
	}

	for _, imported := range alone.Imports {
		imported.Line += s.lineAt(start) - 1
		known := slices.IndexFunc(s.Imports, func(other scan.Import) bool {
			return other.Specifier == imported.Specifier && other.Line >= s.lineAt(start) && other.Line <= s.lineAt(end-1)
		})
		if known < 0 {
			s.Imports = append(s.Imports, imported)
		} else if atTop {
			s.Imports[known].Kind |= imported.Kind
		}
	}
}

// addMentions adds the qualified names in the code that the tree lacks.
func (s salvage) addMentions() {
	if s.grammar.sketch.mentions == nil {
		return
	}

	known := map[string]bool{}
	for _, imported := range s.Imports {
		known[imported.Specifier] = true
	}

	body := s.withoutHeaders()
	for _, match := range s.grammar.sketch.mentions().FindAllIndex(body, -1) {
		name := string(body[match[0]:match[1]])
		if !known[name] && (match[0] == 0 || body[match[0]-1] != '.') {
			known[name] = true
			mention := scan.Import{Specifier: name, Name: dotted(name), Form: scan.Mention, Line: s.lineAt(match[0])}
			s.Imports = append(s.Imports, mention)
		}
	}
}

var identifier = lazy(`(\.?)([\pL_][\pL\pN_]*)`)

// addIdentifiers adds the names in the code that the tree lacks, if a wildcard may give them a meaning.
func (s salvage) addIdentifiers() {
	isWildcard := func(i scan.Import) bool { return i.Form == scan.Wildcard }
	if len(s.Identifiers) == 0 && !slices.ContainsFunc(s.Imports, isWildcard) {
		return
	}

	known := map[string]bool{}
	for _, used := range s.Identifiers {
		known[used.Name] = true
	}

	body := s.withoutHeaders()
	for _, match := range identifier().FindAllSubmatchIndex(body, -1) {
		name := string(body[match[4]:match[5]])
		followsDot := match[3] > match[2]
		if !known[name] && (!followsDot || name[0] >= 'a') { // as in noteIdentifiers
			known[name] = true
			s.Identifiers = append(s.Identifiers, scan.Identifier{Name: name, Line: s.lineAt(match[4])})
		}
	}
}

// withoutHeaders returns the code without its imports and the names of its namespaces.
func (s salvage) withoutHeaders() []byte {
	body := bytes.Clone(s.code)
	for _, pattern := range []func() *regexp.Regexp{s.grammar.sketch.topImports, s.grammar.sketch.namespaces} {
		if pattern == nil {
			continue
		}
		for _, match := range pattern().FindAllIndex(s.top, -1) {
			erase(body[match[0]:match[1]])
		}
	}
	return body
}
