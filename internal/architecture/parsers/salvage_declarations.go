package parsers

import (
	"bytes"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

func (s salvage) topLine(line int) []byte {
	return s.top[s.lineStarts[line-1]:s.lineStarts[min(line, len(s.lineStarts)-1)]]
}

// dropStrayMembers removes the members and local names that a broken tree took for top-level ones.
func (s salvage) dropStrayMembers() {
	if s.grammar.sketch.namespaces == nil {
		return // elsewhere a top-level name may stand in brackets, as in module.exports, and no import depends on it
	}

	s.Symbols = slices.DeleteFunc(s.Symbols, func(symbol graph.Declaration) bool {
		return symbol.Parent == "" && symbol.Name[0] != '`' && !bytes.Contains(s.topLine(symbol.Line), []byte(symbol.Name))
	})
}

// addDeclarations adds the top-level declarations that the tree lacks, and gives all of them their full names anew.
func (s salvage) addDeclarations() {
	known := map[int]bool{}
	for _, symbol := range s.Symbols {
		if symbol.Parent == "" {
			known[symbol.Line] = true
		}
	}

	for line := 1; line < len(s.lineStarts); line++ {
		if !known[line] && len(bytes.TrimSpace(s.topLine(line))) > 0 {
			s.addDeclaration(line)
		}
	}

	if s.grammar.sketch.namespaces == nil {
		return
	}

	namespaces := s.grammar.sketch.namespaces().FindAllSubmatchIndex(s.top, -1)
	s.Declares = nil
	for _, symbol := range s.Symbols {
		if symbol.Parent == "" {
			s.Declares = append(s.Declares, dotted(s.namespaceAt(symbol.Line, namespaces)+"."+symbol.Name))
		}
	}
}

// namespaceAt joins the names of the namespaces that hold a line, given the places of all their names.
func (s salvage) namespaceAt(line int, namespaces [][]int) string {
	var names []string
	for _, match := range namespaces {
		if s.lineAt(match[2]) > line {
			break
		}

		name := string(s.text[match[2]:match[3]])
		between := s.top[match[3]:max(match[3], s.lineStarts[line-1])]
		if !startsWith(bytes.TrimSpace(s.top[match[3]:]), "{") {
			names = []string{name}
		} else if staysOpen(between) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}

// staysOpen reports whether the first brace of some code is still open at its end.
func staysOpen(code []byte) bool {
	depth := 0
	for _, char := range code {
		switch char {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return false
			}
		}
	}
	return true
}

func (s salvage) addDeclaration(line int) {
	top := s.topLine(line)
	match := s.grammar.sketch.declarations().FindSubmatchIndex(top)
	if match == nil {
		return
	}

	groups := slices.DeleteFunc(match[2:], func(offset int) bool { return offset < 0 })
	keyword, name := groups[:2], groups[2:]
	original := s.text[s.lineStarts[line-1]:]
	declared := oneLine(original[name[0]:name[1]], maxSignature)
	if declared == "extends" || declared == "implements" {
		return // a class without a name
	}

	// A broken tree may have taken it for a member of what stands above it.
	s.Symbols = slices.DeleteFunc(s.Symbols, func(d graph.Declaration) bool { return d.Line == line && d.Name == declared })

	// The signature stops before any value, which may be a secret.
	head := s.code[s.lineStarts[line-1]:][:len(top)]
	if end := bytes.IndexAny(head[name[1]:], "={"); end >= 0 {
		head = head[:name[1]+end]
	}

	first := graph.Declaration{
		Name:      declared,
		Kind:      kindOfKeyword(strings.Fields(string(top[keyword[0]:keyword[1]]))),
		Line:      line,
		Exported:  s.grammar.sketch.exported(strings.Fields(string(top[:keyword[0]])), declared),
		Signature: strings.TrimRight(oneLine(head, maxSignature), " ;:("),
	}
	s.Symbols = append(s.Symbols, first)

	if word := string(top[keyword[0]:keyword[1]]); word == "const" || word == "let" || word == "var" {
		s.addFurtherVariables(first, word, top[name[1]:])
	}
}

var furtherVariable = lazy(`,\s*([\pL_$][\pL\pN_$]*)\s*=[^=>]`)

// addFurtherVariables adds the b of `const a = 1, b = 2`, given the line after the first name.
func (s salvage) addFurtherVariables(first graph.Declaration, keyword string, rest []byte) {
	for _, match := range furtherVariable().FindAllSubmatchIndex(rest, -1) {
		before := rest[:match[0]]
		if bytes.Count(before, []byte("<")) > bytes.Count(before, []byte(">")) {
			continue // the default of a type parameter
		}

		further := first
		further.Name = string(rest[match[2]:match[3]])
		further.Signature = keyword + " " + further.Name
		s.Symbols = append(s.Symbols, further)
	}
}
