package parsers

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/smacker/go-tree-sitter/rust"

	"agent-kernel/internal/architecture/scan"
)

var rustGrammar = sync.OnceValue(func() grammar {
	return grammar{language: rust.GetLanguage(), sketch: rustSketch(), read: readRust, rewrites: []rewrite{
		blank(`\b(unsafe)\s+extern\s*(?:"[\w-]*"\s*)?\{`),
		blank(`\b(safe)\s+(?:fn|static)\b`),
		blank(`:(?:pat(_param)|expr(_2021))\b`),
		blank(`&(raw\s+(?:const|mut))\s`),
		blank(`(\+\s*use<[^<>]*>)`),
		blank(`\b(async)\s+(?:move\s+)?\|`),
	}}
})

func readRust(f *file) {
	r := rustReader{f, f.offsetsOf("::", "use", "mod", "extern", "include!"), map[rustMention]bool{}}
	r.items(f.root, rustScope{})
	f.rustSymbols(f.root, place{})
}

type rustReader struct {
	*file
	// offsets are the places that may import something.
	offsets   []int
	mentioned map[rustMention]bool
}

type rustMention struct {
	scope, path string
	kind        scan.Kind
}

// rustScope is what the nodes around an item, and its attributes, say about it.
type rustScope struct {
	module, pathAttribute string
	kind                  scan.Kind
	depth                 int
}

func (r rustReader) worthEntering(n node) bool {
	at, _ := slices.BinarySearch(r.offsets, int(n.StartByte()))
	return at < len(r.offsets) && r.offsets[at] < int(n.EndByte())
}

// items reads a node's children. The arguments of a macro are bare tokens, so each kind of item is also known by those.
func (r rustReader) items(holder node, outer rustScope) {
	outer.depth++
	if outer.depth > maxDepth {
		return
	}

	outer.pathAttribute = ""
	scope := outer
	list := children(holder)
	inMacro := isA(holder, "token_tree", "token_repetition", "ERROR")

	for at := 0; at < len(list); at++ {
		n := list[at]
		switch kind := n.Type(); {
		case kind == "inner_attribute_item":
			r.attribute(n, &outer)
			scope = outer
			continue
		case kind == "attribute_item" || (inMacro && at > 0 && r.is(list[at-1], "#")):
			r.attribute(n, &scope)
			r.items(n, scope)
			continue
		case isComment(n):
			continue
		case !inMacro:
			r.item(n, scope)
		case r.is(n, "use", "mod", "extern"):
			end := at + 1
			for end < len(list)-1 && !r.is(list[end], ";") && (r.is(n, "use") || !isA(list[end], "token_tree")) &&
				end-at < 100 {
				end++
			}
			if r.statement(list[at:min(end+1, len(list))], scope, at > 0 && r.is(list[at-1], "pub")) {
				at = end
			}
		case at+2 < len(list) && r.is(list[at+1], "::") && (at == 0 || !r.is(list[at-1], "::")):
			end := at
			for end+2 < len(list) && r.is(list[end+1], "::") && isA(list[end+2], "identifier", "super") {
				end += 2
			}
			r.mention(n, r.words(list[at:end+1]), scope)
			at = end
			continue
		case kind == "token_tree" || kind == "token_repetition" || isA(holder, "ERROR"):
			r.item(n, scope)
			if !bytes.HasPrefix(r.bytes(n), []byte("{")) {
				continue
			}
		case !r.is(n, ";"):
			continue
		}

		scope = outer
	}
}

func (r rustReader) item(n node, scope rustScope) {
	if !r.worthEntering(n) {
		return
	}
	switch n.Type() {
	case "use_declaration", "mod_item", "extern_crate_declaration":
		list := children(n)
		public := isA(list[0], "visibility_modifier")
		if public {
			list = list[1:]
		}
		r.statement(list, scope, public)
	case "scoped_identifier", "scoped_type_identifier":
		if bytes.ContainsRune(r.bytes(n), '<') {
			r.items(n, scope)
		} else {
			r.mention(n, r.words([]node{n}), scope)
		}
	case "visibility_modifier", "token_tree_pattern":
	case "macro_invocation":
		if r.is(field(n, "macro"), "include") {
			r.add(n, scan.Import{
				Specifier: r.literal(firstPart(child(n, "token_tree"))),
				Form:      scan.ByPath,
				Kind:      scope.kind,
			})
		}
		fallthrough
	default:
		r.items(n, scope)
	}
}

var (
	testAttribute = lazy(`^#?!?\[(?:(?:\w+::)*test\b|cfg\((?:test|all\((?:[^()]*,)?test(?:,.*)?\))\))`)
	pathAttribute = lazy(`^#?\[(?:cfg_attr\(.*,)?path="([^"]+)"`)
)

func (r rustReader) attribute(n node, scope *rustScope) {
	if text := r.bytes(n); !bytes.Contains(text, []byte("test")) && !bytes.Contains(text, []byte("path")) {
		return
	}

	text := strings.Join(r.words([]node{n}), "")
	if testAttribute().MatchString(text) {
		scope.kind |= scan.Test
	}
	if match := pathAttribute().FindStringSubmatch(text); match != nil {
		scope.pathAttribute = match[1]
	}
}

func (r rustReader) words(nodes []node) (words []string) {
	for _, n := range nodes {
		leaves(n, func(leaf node) {
			word := strings.TrimPrefix(r.content(leaf), "r#")
			if word == "$crate" {
				word = "crate"
			}
			words = append(words, word)
		})
	}
	return words
}

// statement reads `use`, `mod` or `extern crate` from its keyword to its end, and reports whether it was one.
func (r rustReader) statement(list []node, scope rustScope, public bool) bool {
	list = slices.DeleteFunc(slices.Clone(list), isComment)
	if len(list) < 3 {
		return false
	}

	keyword := list[0]
	last := list[len(list)-1]
	imported := scan.Import{Scope: scope.module, Kind: scope.kind}

	if r.is(keyword, "mod") {
		if len(list) != 3 || !isA(list[1], "identifier") {
			return false
		}

		imported.Specifier = r.words(list[1:2])[0]
		imported.Name = scope.pathAttribute
		if r.is(last, ";") {
			imported.Form = scan.ModuleFile
			imported.Kind = imported.Kind | scan.Submodule
			r.add(keyword, imported)
			return true
		}

		imported.Form = scan.InlineModule
		r.add(keyword, imported)
		scope.module = strings.TrimPrefix(scope.module+"::"+imported.Specifier, "::")
		r.items(last, scope)
		return true
	}

	words := r.words(list[1 : len(list)-1])
	if !r.is(last, ";") || len(words) == 0 || slices.ContainsFunc(words, func(word string) bool {
		return word == "#" || strings.HasPrefix(word, "$")
	}) {
		return false // not an import, or one that a macro has yet to fill in
	}

	if public {
		imported.Kind |= scan.ReExport
	}

	if r.is(keyword, "extern") {
		if words[0] != "crate" || len(words) < 2 {
			return false
		}
		imported.Form = scan.ExternCrate
		imported.Specifier = words[1]
		imported.Name = words[1]
		imported.Alias = words[len(words)-1]
		r.add(keyword, imported)
		return true
	}

	imported.Specifier = strings.TrimSpace(string(r.text[keyword.EndByte():last.StartByte()]))
	r.useTree(keyword, imported, words)
	return true
}

// useTree adds an import for each leaf of a tree such as a::{self, b::*, c as d}.
func (r rustReader) useTree(at node, imported scan.Import, words []string) {
	var path []string
	var groups []int // the length of path at each open brace
	leaf := false
	wildcard := false
	alias := ""

	finish := func() {
		if leaf && len(path) > 0 {
			next := imported
			next.Name = strings.Join(path, "::")
			next.Alias = cmp.Or(alias, path[len(path)-1])
			if wildcard {
				next.Form = scan.Wildcard
				next.Alias = ""
			}
			r.add(at, next)
		}

		leaf = false
		wildcard = false
		alias = ""
		if len(groups) > 0 {
			path = path[:groups[len(groups)-1]]
		}
	}

	for i, word := range words {
		switch {
		case word == "{":
			groups = append(groups, len(path))
			leaf = false
		case word == "," || word == "}":
			finish()
			if word == "}" && len(groups) > 0 {
				groups = groups[:len(groups)-1]
			}
		case word == "*":
			leaf = true
			wildcard = true
		case word == "::" && len(path) == 0:
			path = append(path, "")
		case word == "::" || word == "as":
		case i > 0 && words[i-1] == "as":
			alias = word
		case word == "self" && len(path) > 0:
			alias = path[len(path)-1]
			path = append(path, word)
			leaf = true
		default:
			path = append(path, word)
			leaf = true
		}
	}

	finish()
}

// mention notes a path in the code. One that starts with a type names nothing that a `use` has not.
func (r rustReader) mention(at node, words []string, scope rustScope) {
	key := rustMention{scope.module, strings.Join(words, ""), scope.kind}
	if first := strings.TrimPrefix(key.path, "::"); len(words) < 3 || first == "" || first[0] < 'a' ||
		first[0] > 'z' || r.mentioned[key] {
		return
	}
	r.mentioned[key] = true
	r.add(at, scan.Import{Specifier: key.path, Name: key.path, Scope: key.scope, Kind: key.kind, Form: scan.Mention})
}
