package parsers

import (
	"regexp"
	"strings"

	"agent-kernel/internal/architecture/scan"
)

// noteIdentifiers lists the identifiers in the code, without those of members and of imports.
func (f *file) noteIdentifiers() {
	imports := map[int]bool{}
	for _, imported := range f.Imports {
		imports[imported.Line] = imports[imported.Line] || imported.Form != scan.Mention
	}

	seen := map[string]bool{}
	var previous node
	leaves(f.root, func(leaf node) {
		// What follows a dot is imported only if it is one of Kotlin's extensions, which are in lower case.
		text := f.bytes(leaf)
		if len(text) > 0 && !seen[string(text)] && isIdentifier(leaf) && !imports[f.line(leaf)] &&
			(!f.is(previous, ".") || text[0] >= 'a') {
			seen[string(text)] = true
			f.Identifiers = append(f.Identifiers, scan.Identifier{Name: string(text), Line: f.line(leaf)})
		}
		previous = leaf
	})
}

// noteMentions adds each match of a pattern for qualified names that starts in code, and not in one of the statements.
func (f *file) noteMentions(pattern *regexp.Regexp, statements ...string) {
	ends := map[int]int{}
	var offsets []int
	for _, match := range pattern.FindAllIndex(f.text, -1) {
		offsets = append(offsets, match[0])
		ends[match[0]] = match[1]
	}

	seen := map[string]bool{}
	f.leavesAt(offsets, func(t trail) {
		start := int(t.up(0).StartByte())
		end, starts := ends[start]
		if !starts || (!isIdentifier(t.up(0)) && !isA(t.up(0), `\`)) || (start > 0 && f.text[start-1] == '.') ||
			t.inside(statements...) {
			return
		}

		if name := string(f.text[start:end]); !seen[name] {
			seen[name] = true
			f.add(t.up(0), scan.Import{Specifier: name, Name: dotted(name), Form: scan.Mention})
		}
	})
}

// dotted spells a qualified name as package scan compares it.
func dotted(name string) string {
	return strings.Trim(strings.ReplaceAll(strings.ReplaceAll(name, `\`, "."), "`", ""), ".")
}
