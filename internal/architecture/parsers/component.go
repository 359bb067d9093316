package parsers

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/scan"
)

// component is a Vue, Svelte or Astro file: markup with scripts in it. No HTML parser will do for the markup,
// because its expressions may hold anything.
type component struct {
	scan.Source
	language scan.Language
	text     []byte
	// expressions finds where the code in braces ends.
	expressions *lexer
	// templates counts the open <template> tags. Vue's blocks are those outside them all.
	templates int
}

// tag is an opening tag, which runs from start to just before end.
type tag struct {
	name       string
	attributes map[string]string
	start, end int
	empty      bool
}

func parseComponent(language scan.Language, text []byte) scan.Source {
	c := &component{language: language, text: text}
	c.expressions = &lexer{lexicon: scriptLexicon(), text: text, code: bytes.Clone(text)}

	at := 0
	if language == scan.Astro {
		at = c.readFrontMatter()
	}

	for at < len(text) {
		switch text[at] {
		case '<':
			at = c.readMarkup(at)
		case '{':
			at = c.readBraces(at)
		default:
			at++
		}
	}

	if c.templates > 0 {
		c.report(0, "imports may be missing: a <template> is not closed")
	}
	return c.Source
}

func (c *component) report(offset int, fault string) {
	if c.Fault == "" {
		c.Fault = fault
		c.FaultLine = lineOf(c.text, offset)
	}
}

var (
	openingFence = lazy(`^(?:\s|<!--(?s:.*?)-->)*---`)
	closingFence = lazy(`(?m)(?:^|[;\s])---`)
	tagName      = lazy(`^<([A-Za-z][\w:.-]*)`)
	attribute    = lazy(`^([^\s=>/{]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>{"'][^\s>]*))?)?`)
	loadInMarkup = lazy(`(?:^|[^.\w$])import\(\s*['"]( +)['"]\s*\)`)
	textInBraces = lazy("^\\{\\s*(?:/[*/]|['\"`])")
	blockEnd     = lazy(`^\{\s*/\w+\s*\}`)
)

// readFrontMatter returns the offset at which an Astro file's markup starts.
func (c *component) readFrontMatter() int {
	start := matchLength(openingFence(), c.text)
	if start == 0 {
		return 0
	}

	// A fence in a string or a comment ends nothing, unless it is the string that is never closed.
	fence := closingFence().FindIndex(scriptLexicon().lex(c.text[start:]).code)
	if fence == nil {
		fence = closingFence().FindIndex(c.text[start:])
	}
	if fence == nil {
		c.report(start, "imports may be missing: this --- is not closed")
		c.readScript(".ts", start, len(c.text))
		return len(c.text)
	}

	c.readScript(".ts", start, start+fence[0])
	return start + fence[1]
}

// readBraces passes an expression in the markup, so that no text in it is taken for a tag.
func (c *component) readBraces(at int) int {
	rest := c.text[at:]
	switch {
	case c.language == scan.Vue && startsWith(rest, "{{"):
		return at + max(bytes.Index(rest, []byte("}}")), 1)
	case c.language == scan.Svelte && !blockEnd().Match(rest):
		return c.readExpression(at)
	case c.language == scan.Astro && textInBraces().Match(rest): // its other expressions may hold real tags
		return c.readExpression(at)
	}
	return at + 1
}

// readExpression adds the import() calls between a brace and its partner, and returns the offset after that.
func (c *component) readExpression(start int) int {
	c.expressions.damage = ""
	end := c.expressions.passBrackets(start)
	if c.expressions.damage != "" {
		copy(c.expressions.code[start:end], c.text[start:end])
		return start + 1
	}

	for _, match := range loadInMarkup().FindAllSubmatchIndex(c.expressions.code[start:end], -1) {
		c.Imports = append(c.Imports, scan.Import{
			Specifier: string(c.text[start+match[2] : start+match[3]]),
			Line:      lineOf(c.text, start+match[2]),
			Kind:      scan.Dynamic,
		})
	}
	return end
}

// readMarkup reads what starts with the < at an offset, and returns the offset after it.
func (c *component) readMarkup(at int) int {
	rest := c.text[at:]
	if startsWith(rest, "<!--") {
		return c.find("-->", at, at+2)
	}
	if startsWith(rest, "</template") {
		c.templates = max(c.templates-1, 0)
	}

	t, isTag := c.readTag(at)
	if !isTag {
		return at + 1
	}

	isVueBlock := c.language == scan.Vue && c.templates == 0
	isScript := t.name == "script" && (isVueBlock || c.language != scan.Vue) && holdsCode(t)
	if isScript || isVueBlock {
		c.addSource(t)
	}

	switch {
	case t.empty:
		return t.end
	case c.language == scan.Vue && t.name == "template" && cmp.Or(t.attributes["lang"], "html") == "html":
		c.templates++
		return t.end
	case t.name != "script" && t.name != "style" && !isVueBlock:
		return t.end
	}

	end := c.find("</"+t.name, t.start, t.end)
	if isScript {
		c.readScript(c.extensionOf(t), t.end, end)
	}
	return min(end+1, len(c.text))
}

// find returns the offset of the mark that ends what was opened at start. Without one, that is the text's end.
func (c *component) find(mark string, start, from int) int {
	at := bytes.Index(c.text[from:], []byte(mark))
	if at < 0 {
		c.report(start, "imports may be missing: there is no "+mark+" for what opens here")
		return len(c.text)
	}
	return from + at
}

func (c *component) readTag(start int) (t tag, isTag bool) {
	name := tagName().FindSubmatch(c.text[start:])
	if name == nil {
		return t, false
	}

	t = tag{name: string(name[1]), attributes: map[string]string{}, start: start}
	for at := start + len(name[0]); at < len(c.text); {
		switch char := c.text[at]; {
		case char == '>':
			t.end = at + 1
			t.empty = c.text[at-1] == '/'
			return t, true
		case char == '<':
			return t, false // it was a comparison
		case char == '{' && c.language != scan.Vue:
			at = c.readExpression(at)
		case char <= ' ' || char == '/' || char == '=' || char == '{':
			at++
		default:
			found := attribute().FindSubmatch(c.text[at:])
			t.attributes[string(found[1])] = string(slices.Concat(found[2:]...))
			at += len(found[0])
		}
	}

	if t.name == "script" {
		c.report(start, "imports may be missing: this tag is not closed")
	}
	return t, false
}

// holdsCode is false for a script tag with data, such as JSON.
func holdsCode(script tag) bool {
	kind := strings.ToLower(script.attributes["type"])
	return kind == "" || kind == "module" || kind == "ts" || strings.HasSuffix(kind, "script") ||
		kind == "text/partytown"
}

// extensionOf returns that of a file in a script's language, or "" if that has no grammar here.
func (c *component) extensionOf(script tag) string {
	switch strings.ToLower(script.attributes["lang"]) {
	case "ts", "typescript":
		return ".ts"
	case "tsx":
		return ".tsx"
	case "", "js", "jsx", "javascript", "babel":
		if c.language == scan.Astro {
			return ".ts"
		}
		return ".js"
	}
	return ""
}

// addSource adds the file that a tag's src names. One on another site, or that is computed, is no import.
func (c *component) addSource(t tag) {
	source := t.attributes["src"]
	if source == "" || strings.HasPrefix(source, "//") || strings.ContainsAny(source, ":{") {
		return
	}

	// Vue takes a bare name for a package, and a page takes it for a path.
	imported := scan.Import{Specifier: source, Line: lineOf(c.text, t.start)}
	if c.language != scan.Vue && !strings.ContainsAny(source[:1], "/@~$#") {
		imported.Form = scan.ByPath
	}
	c.Imports = append(c.Imports, imported)
}

// readScript adds what a part of the text says, with the lines of the whole file.
func (c *component) readScript(extension string, start, end int) {
	if extension == "" {
		c.report(start, "not read: no parser reads this script's language")
		return
	}

	linesAbove := lineOf(c.text, start) - 1
	script := scriptGrammar(extension).parse(c.text[start:end])
	for _, imported := range script.Imports {
		imported.Line += linesAbove
		c.Imports = append(c.Imports, imported)
	}
	for _, symbol := range script.Symbols {
		symbol.Line += linesAbove
		c.Symbols = append(c.Symbols, symbol)
	}

	if c.Fault == "" && script.Fault != "" {
		c.Fault = script.Fault
		c.FaultLine = max(script.FaultLine, 1) + linesAbove
	}
}
