package parsers

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"

	"agent-kernel/internal/architecture/scan"
)

var scriptRewrites = sync.OnceValue(func() []rewrite {
	return []rewrite{
		{pattern: lazy(`(&)`), fill: '|'}, // JSX allows a bare one, and wherever else it can stand, so can this
		blank(`\bexport\s+(type)\s*\*`),
		blank(`\bimport\s+(defer)\s*\*`),
		blank(`\bfrom\s*['"][^'"\n]*['"][ \t]*((?:with|assert)\s*\{[^{}]*\})`),
		asName(`\b(import\(['"][^'"\n]*['"]\))`),
		blank(`[<,]\s*(in\s+out|in|out)\s+[A-Z]\w*\s*(?:[,>=]|extends\b)`),
		blank(`(?m)^\s*(?:(?:public|private|protected|static|override)\s+)*(accessor)\s+[#\w]`),
	}
})

var sharedScriptSketch = sync.OnceValue(scriptSketch)

// genericCallSignature supplies the semicolon that the grammar wants before one. In JSX the same text is a tag.
var genericCallSignature = rewrite{
	pattern: lazy(`(?m)[\w)\]>/}]\n\s*([ \t])<(?:const )?[A-Z]\w*(?: extends|[,>]| =)`),
	fill:    ';',
}

// scriptGrammar is for JavaScript and TypeScript, by a file's extension.
func scriptGrammar(extension string) grammar {
	g := grammar{read: readScript, rewrites: scriptRewrites(), sketch: sharedScriptSketch()}
	switch extension {
	case ".tsx":
		g.language = tsx.GetLanguage()
	case ".ts", ".mts", ".cts":
		g.language = typescript.GetLanguage()
		g.rewrites = append(slices.Clip(g.rewrites), genericCallSignature)
	default:
		// Flow's annotations are mostly TypeScript's too.
		g.language = javascript.GetLanguage()
		g.fallback = tsx.GetLanguage()
	}

	return g
}

// readScript starts from keywords, not statements, so that it finds the imports beside a syntax error too.
func readScript(f *file) {
	f.scriptReferences()
	f.scriptImports()
	f.scriptSymbols()
}

func (f *file) scriptImports() {
	f.tokens(func(t trail) {
		switch word := t.up(0); {
		case f.is(word, "require"):
			f.scriptRequire(t)
		case isA(t.up(1), "import") && isA(t.up(2), "call_expression"):
			f.scriptCall(t, t.up(2), scan.ByName, f.importCallKind(t))
		case isA(t.up(1), "import_statement", "export_statement", "ERROR"):
			f.scriptStatement(t.up(1), word)
		}
	}, "import", "from", "require")
	f.rewrittenImportCalls()
}

// scriptStatement reads the string after `import` or `from`.
func (f *file) scriptStatement(statement, word node) {
	rest := f.text[word.EndByte():]
	source := f.nodeAt(min(len(f.text)-len(bytes.TrimLeft(rest, " \t\n")), len(f.text)-1))
	for isComment(source) {
		source = source.NextSibling()
	}
	if !isA(source, "string") {
		return
	}

	var kind scan.Kind
	if isA(statement, "export_statement") {
		kind = scan.ReExport
	}
	if !isA(statement, "ERROR") && f.takesOnlyTypes(statement) {
		kind |= scan.TypeOnly
	}

	at := statement
	if isA(statement, "ERROR") {
		at = word
	}
	f.add(at, scan.Import{Specifier: f.literal(source), Kind: kind})
}

func (f *file) takesOnlyTypes(statement node) bool {
	if child(statement, "type", "typeof") != nil || typeStar().Match(f.bytes(statement)) {
		return true
	}

	list := child(statement, "export_clause")
	if clause := parts(child(statement, "import_clause")); len(clause) == 1 && isA(clause[0], "named_imports") {
		list = clause[0]
	}

	names := parts(list)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name node) bool {
		return child(name, "type", "typeof") == nil
	})
}

var (
	typeStar   = lazy(`^export\s+type\s*\*`)
	importCall = lazy(`^import\(['"]([^'"\n]*)['"]\)`)
	reference  = lazy(`^///\s*<reference\s+(path|types)\s*=\s*['"]([^'"]+)['"]`)
)

func (f *file) scriptRequire(t trail) {
	switch holder := t.up(1); typeOf(holder) {
	case "import_require_clause":
		imported := scan.Import{Specifier: f.literal(field(holder, "source")), Form: scan.ByRequire}
		if child(t.up(2), "type") != nil {
			imported.Kind = scan.TypeOnly
		}
		f.add(holder, imported)
	case "call_expression":
		var kind scan.Kind
		if t.inside("function_declaration", "function_expression", "arrow_function", "method_definition",
			"generator_function", "generator_function_declaration") {
			kind = scan.Dynamic
		}
		f.scriptCall(t, holder, scan.ByRequire, kind)
	}
}

func (f *file) scriptCall(t trail, call node, form scan.Form, kind scan.Kind) {
	f.add(t.up(0), scan.Import{Specifier: f.literal(firstPart(field(call, "arguments"))), Form: form, Kind: kind})
}

// importCallKind tells import("x") in a type from the call that loads a module.
func (f *file) importCallKind(t trail) scan.Kind {
	for _, holder := range slices.Backward(t) {
		kind := holder.Type()
		if (strings.HasPrefix(kind, "type_") && kind != "type_identifier" && kind != "type_assertion") ||
			strings.HasSuffix(kind, "_type") ||
			isA(holder, "constraint", "extends_type_clause", "implements_clause", "nested_type_identifier") {
			return scan.TypeOnly
		}
		if isA(holder, "as_expression", "satisfies_expression") && firstPart(holder).EndByte() <= t.up(0).StartByte() {
			return scan.TypeOnly
		}
	}

	if isA(t.up(0), "type_identifier") {
		return scan.TypeOnly
	}
	return scan.Dynamic
}

// rewrittenImportCalls finds each import("x") that a rewrite turned into a name.
func (f *file) rewrittenImportCalls() {
	f.leavesAt(f.offsetsOf("import("), func(t trail) {
		if match := importCall().FindSubmatch(f.bytes(t.up(0))); match != nil &&
			isA(t.up(0), "identifier", "type_identifier") {
			f.add(t.up(0), scan.Import{Specifier: string(match[1]), Kind: f.importCallKind(t)})
		}
	})
}

// scriptReferences reads the triple-slash directives, which count only before the first statement.
func (f *file) scriptReferences() {
	for n := f.root.Child(0); isComment(n) || isA(n, "hash_bang_line"); n = n.NextSibling() {
		if match := reference().FindSubmatch(f.bytes(n)); match != nil {
			imported := scan.Import{Specifier: string(match[2]), Kind: scan.TypeOnly}
			if string(match[1]) == "path" {
				imported.Form = scan.ByPath
			}
			f.add(n, imported)
		}
	}
}
