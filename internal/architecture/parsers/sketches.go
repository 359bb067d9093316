package parsers

import (
	"regexp"
	"slices"

	"agent-kernel/internal/architecture/graph"
)

// sketch is the little of a language that finds its imports and top-level declarations without a grammar.
// Its patterns see code alone: comments and the insides of strings are spaces. Any of them may be nil.
type sketch struct {
	lexicon
	// imports matches a whole import anywhere, and topImports one that counts only outside all brackets.
	imports, topImports func() *regexp.Regexp
	// preamble goes before a statement to make it a file.
	preamble string
	// declarations matches a line outside all brackets. The two groups that match are a keyword and a name.
	declarations func() *regexp.Regexp
	exported     func(modifiers []string, name string) bool
	// namespaces has a package's or a namespace's name as its group, in a language that imports by declared name.
	namespaces func() *regexp.Regexp
	// mentions matches a qualified name, which needs no import.
	mentions func() *regexp.Regexp
	// byIndentation says that brackets do not show what is at the top level.
	byIndentation bool
}

const (
	// modifiersPattern passes the words, annotations and attributes before a declaration's keyword.
	modifiersPattern = `^\s*(?:(?:@?[\w.:-]+(?:\s*\( *\))?|#?\[ *\]|" *"|[)\]])\s+)*?`
	namePattern      = "([\\pL_$][\\pL\\pN_$]*|`[^`]+`)"
)

func declaring(keywords string) func() *regexp.Regexp {
	return lazy(modifiersPattern + `(` + keywords + `)\s+` + namePattern)
}

func having(word string) func([]string, string) bool {
	return func(modifiers []string, _ string) bool { return slices.Contains(modifiers, word) }
}

func notPrivate(modifiers []string, _ string) bool { return unlessPrivate(modifiers, "") }

func scriptSketch() sketch {
	const source = `(?:'[^'\n]*'|"[^"\n]*")`

	return sketch{
		lexicon: scriptLexicon(),
		imports: lazy(`(?:^|[^.\w$])((?:import|require)\s*\(\s*` + source + `\s*\))`),
		topImports: lazy(`(?m)(?:^|;)[ \t]*(import(?:\s*` + source + `|\s*[{*][^;'"=]*` + source + `?|` +
			`\s+[\pL_$][^;'"=]*` + source + `?)|export\s*(?:type\s*)?(?:\{[^{}]*\}|\*(?:\s*as\s+\S+)?)\s*from\b\s*` +
			source + `?)(?:[^=\w]|$)`),
		declarations: lazy(`^\s*(?:(?:export|default|declare|abstract|async|@[\w.]+(?:\( *\))?)\s+)*` +
			`(?:(function)[\s*]+|(const\s+enum|class|interface|type|enum|namespace|const|let|var)\s+)` + namePattern),
		exported: having("export"),
	}
}

func kotlinSketch() sketch {
	const receiver = `(?:(?:[\w.]+(?:<[^=]*?>)?|\( *\))\??\.)?`

	return sketch{
		lexicon:    kotlinLexicon(),
		mentions:   qualifiedClass,
		topImports: lazy(`(?m)(?:^|;)[ \t]*(import[ \t][^;\n]*)`),
		declarations: lazy(modifiersPattern + `(?:(?:fun\s+)?(enum\s+class|class|interface|object|typealias)\s+|` +
			`(fun|val|var)(?:\s*<[^=]*?>\s+|\s+)` + receiver + `)` + namePattern),
		exported:   notPrivate,
		namespaces: lazy("(?m)^[ \t]*package[ \t]+([\\pL\\pN_.]+(?:`[^`]*`[\\pL\\pN_.]*)*)"),
	}
}

func javaSketch() sketch {
	return sketch{
		lexicon:      javaLexicon(),
		mentions:     qualifiedClass,
		topImports:   lazy(`\b(import\s[^;]*;?)`),
		declarations: declaring(`class|@?interface|enum|record`),
		exported:     having("public"),
		namespaces:   lazy(`\bpackage\s+([\pL\pN_.]+)`),
	}
}

func csharpSketch() sketch {
	return sketch{
		lexicon:    csharpLexicon(),
		topImports: lazy(`(?m)^[ \t]*((?:global\s+)?using\s+(?:static\s+)?(?:\w+\s*=\s*)?[\w.:]+(?:<[^;=]*>)?\s*;)`),
		declarations: declaring(`record\s+(?:class|struct)|class|interface|enum|record|struct|` +
			`delegate\s+[\w.]+(?:<[^(]*?>)?[?\[\]]*`),
		exported:   having("public"),
		namespaces: lazy(`(?m)^[ \t]*namespace\s+([\pL\pN_.]+)`),
	}
}

func phpSketch() sketch {
	return sketch{
		lexicon:    phpLexicon(),
		mentions:   fullyQualified,
		imports:    lazy(`(?:^|[^$>:\w\\])((?:require|include)(?:_once)?\s*\(?\s*(?:['"]|__DIR__|dirname)[^;\n]*;)`),
		topImports: lazy(`\b(use\s+[\w\\][^;]*;?)`),
		preamble:   "<?php ",
		declarations: lazy(`^\s*(?:(?:<\?php|final|abstract|readonly|#\[ *\])\s+)*` +
			`(class|interface|trait|enum|function)[\s&]+` + namePattern),
		exported:   notPrivate,
		namespaces: lazy(`\bnamespace\s+([\w\\]+)`),
	}
}

func swiftSketch() sketch {
	return sketch{
		lexicon:      swiftLexicon(),
		topImports:   lazy(`(?m)^[ \t]*(?:@?\w+(?:\(\w*\))?[ \t]+)*(import[ \t][^;\n]*)`),
		declarations: declaring(`class|actor|struct|enum|protocol|typealias|func|let|var`),
		exported:     notPrivate,
	}
}

func rustSketch() sketch {
	return sketch{
		lexicon: rustLexicon(),
		// Inside a block, only a path from a crate can be understood without its surroundings.
		imports: lazy(`(?m)^[ \t]+(use\s+crate::[^;$#]*;)`),
		topImports: lazy(`(?m)^[ \t]*((?:#\[[^\]]*\]\s*)*(?:pub(?:\([^)]*\))?\s+)?` +
			`(?:use\s[^;]*|mod\s+\w+\s*|extern\s+crate\s[^;]*);)`),
		declarations: lazy(modifiersPattern + `(?:const\s+(?:\w+\s+)*?(fn)|(fn|struct|union|enum|trait|type|const|static|mod))` +
			`\s+(?:mut\s+)?` + namePattern),
		exported: having("pub"),
	}
}

func pythonSketch() sketch {
	return sketch{
		lexicon:       pythonLexicon(),
		imports:       lazy(`(?m)^[ \t]*((?:from[ \t][\w. \t]*?)?\bimport\b(?:\([^()]*\)|\\\n|[^;\n])*)`),
		declarations:  lazy(`^(?:(?:async\s+)?(class|def)\s+(\w+)|()(\w+)\s*(?::\s*\w[^=:]*)?=[^=])`),
		exported:      func(_ []string, name string) bool { return name[0] != '_' },
		byIndentation: true,
	}
}

func rubySketch() sketch {
	return sketch{
		lexicon: rubyLexicon(),
		imports: lazy(`(?m)^[ \t]*((?:require(?:_relative)?|autoload)` +
			`(?:[ \t]*(?::\w+,\s*)?['"] *['"]|\((?::\w+,\s*)?['"] *['"]\)))`),
		declarations:  lazy(`^(class|module|def)\s+(?:\w+\.)?([\w:]+[?!]?)`),
		exported:      notPrivate,
		byIndentation: true,
	}
}

// kindOfKeyword serves every language, since those that share a keyword agree on its meaning.
func kindOfKeyword(words []string) graph.DeclarationKind {
	if len(words) == 0 {
		return graph.Variable
	}
	if slices.Contains(words, "enum") {
		return graph.Enum
	}

	switch words[0] {
	case "fun", "func", "function", "fn", "def":
		return graph.Function
	case "interface", "@interface", "trait", "protocol":
		return graph.Interface
	case "type", "typealias", "delegate", "struct", "union":
		return graph.Type
	case "const":
		return graph.Constant
	case "val", "var", "let", "static":
		return graph.Variable
	case "module", "mod", "namespace":
		return graph.Module
	}
	return graph.Class
}
