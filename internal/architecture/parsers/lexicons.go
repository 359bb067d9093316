package parsers

import "bytes"

func scriptLexicon() lexicon {
	return lexicon{literal: scriptLiteral, quotes: []quote{
		lineComment("//"), blockComment(false), longString("`", "${"), shortString(`"`, ""), shortString("'", ""),
	}}
}

func kotlinLexicon() lexicon {
	return lexicon{quotes: []quote{
		lineComment("//"), blockComment(true),
		{open: `"""`, end: `"""`, code: "${", multiline: true},
		shortString(`"`, "${"), shortString("'", ""),
		{open: "`", end: "`"},
	}}
}

func javaLexicon() lexicon {
	return lexicon{quotes: []quote{
		lineComment("//"), blockComment(false), longString(`"""`, ""), shortString(`"`, ""), shortString("'", ""),
	}}
}

func csharpLexicon() lexicon {
	return lexicon{literal: csharpLiteral, quotes: []quote{
		lineComment("//"), lineComment("#"), blockComment(false),
		{open: `"""`, end: `"""`, multiline: true},
		shortString(`"`, ""), shortString("'", ""),
	}}
}

func swiftLexicon() lexicon {
	return lexicon{literal: swiftLiteral, quotes: []quote{
		lineComment("//"), blockComment(true), longString(`"""`, `\(`), shortString(`"`, `\(`),
	}}
}

func rustLexicon() lexicon {
	return lexicon{literal: rustLiteral, quotes: []quote{lineComment("//"), blockComment(true), longString(`"`, "")}}
}

func pythonLexicon() lexicon {
	return lexicon{quotes: []quote{
		lineComment("#"), longString(`"""`, ""), longString("'''", ""), shortString(`"`, ""), shortString("'", ""),
	}}
}

func rubyLexicon() lexicon {
	return lexicon{literal: rubyLiteral, quotes: []quote{
		lineComment("#"),
		{open: "=begin", end: "\n=end", multiline: true, comments: true},
		longString(`"`, "#{"), longString("'", ""),
	}}
}

func phpLexicon() lexicon {
	return lexicon{literal: phpLiteral, quotes: []quote{
		lineComment("//"), blockComment(false), longString(`"`, ""), longString("'", ""),
	}}
}

var (
	regexLiteral  = lazy(`^/(?:[^\\/\[\n*>]|\\.|\[(?:[^\\\]\n]|\\.)*\])(?:[^\\/\[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])*/`)
	beforeValue   = lazy(`(?:^|[(,=:\[!&|?{;+~]|=>|\b(?:return|case|typeof|when|if))\s*$`)
	beforeString  = lazy(`(?:\W|^|\b(?:from|import|return|case|typeof|in|of|as|else|extends|default|module))$`)
	csharpString  = lazy(`^(?:(?:@\$?|\$@)"(?:[^"]|"")*"|\$"(?:[^"\\{\n]|\\.|\{\{|\{[^{}]*\})+")`)
	rustCharacter = lazy(`^'(?:[^\\'\n]|\\.[^'\n]{0,8})'`)
	rawStart      = lazy(`^r?(#*)"`)
	rubyHeredoc   = lazy(`^<<[~-]?['"]?([A-Z_]\w*)`)
	rubyCharacter = lazy(`^\?\\?['"#]`)
	rubyPercent   = lazy(`^%[qQwWiIr]?(?:\((?:[^()]|\([^()]*\))*\)|\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\])`)
	phpHeredoc    = lazy(`^<<<[ \t]*['"]?(\w+)`)
)

// justBefore returns enough of the text before an offset to hold a keyword and some indentation.
func justBefore(text []byte, at int) []byte { return text[max(0, at-40):at] }

// regexAt tells a regular expression from a division by what stands before it.
func regexAt(text []byte, at int) int {
	if text[at] != '/' {
		return 0
	}
	if length := matchLength(regexLiteral(), text[at:]); length > 0 && beforeValue().Match(justBefore(text, at)) {
		return length
	}
	return 0
}

// scriptLiteral also passes what only looks like a string or a comment in JSX's prose: an apostrophe, and a URL.
func scriptLiteral(text []byte, at int) int {
	if text[at] == '\'' && !beforeString().Match(justBefore(text, at)) {
		return 1
	}
	if startsWith(text[at:], "://") {
		return len("://")
	}
	return regexAt(text, at)
}

func csharpLiteral(text []byte, at int) int {
	if text[at] != '@' && text[at] != '$' {
		return 0
	}
	return matchLength(csharpString(), text[at:])
}

func rustLiteral(text []byte, at int) int {
	if text[at] == '\'' {
		return matchLength(rustCharacter(), text[at:])
	}
	if startsWith(text[at:], `r"`) || startsWith(text[at:], "r#") {
		return rawString(text[at:])
	}
	return 0
}

func swiftLiteral(text []byte, at int) int {
	if text[at] == '#' {
		return rawString(text[at:])
	}
	return 0
}

func rubyLiteral(text []byte, at int) int {
	switch {
	case startsWith(text[at:], "<<"):
		return heredoc(text[at:], rubyHeredoc().FindSubmatch(text[at:]))
	case text[at] == '%':
		return matchLength(rubyPercent(), text[at:])
	case text[at] == '/' && at > 0 && text[at-1] == ' ' && !startsWith(text[at:], "/ "):
		return matchLength(regexLiteral(), text[at:]) // an argument without brackets
	case text[at] == '?':
		return matchLength(rubyCharacter(), text[at:])
	case startsWith(text[at:], `$'`), startsWith(text[at:], `$"`):
		return 2
	}
	return regexAt(text, at)
}

// phpLiteral also passes the page around the code, and the comments that are not attributes.
func phpLiteral(text []byte, at int) int {
	rest := text[at:]
	switch {
	case startsWith(rest, "<<<"):
		return heredoc(rest, phpHeredoc().FindSubmatch(rest))
	case at == 0 || startsWith(rest, "?>"):
		page, _, _ := bytes.Cut(rest, []byte("<?"))
		return len(page)
	case rest[0] == '#' && !startsWith(rest, "#["):
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return len(line)
	}
	return 0
}

// rawString measures a string that ends with as many # as it starts with.
func rawString(text []byte) int {
	start := rawStart().FindSubmatch(text)
	if start == nil {
		return 0
	}

	end := []byte(`"` + string(start[1]))
	content, _, closed := bytes.Cut(text[len(start[0]):], end)
	if !closed {
		return 0
	}
	return len(start[0]) + len(content) + len(end)
}

// heredoc measures a string that ends with the first line that starts with its name. start has that name second.
func heredoc(text []byte, start [][]byte) int {
	if start == nil {
		return 0
	}

	passed := 0
	for line := range bytes.Lines(text) {
		if rest, ends := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), start[1]); ends {
			return passed + len(line) - len(rest)
		}
		passed += len(line)
	}
	return 0
}
