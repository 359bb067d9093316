package sqltext

import "strings"

type statement struct {
	text  string
	words []string // keywords and names in upper case, strings with their quotes, and single signs; never empty
}

// maxWords bounds what is kept of one statement; what it does shows long before.
const maxWords = 2000

func split(script string, mysql bool) []statement {
	var all []statement
	var words []string
	start := 0

	finish := func(end int) {
		if len(words) > 0 {
			all = append(all, statement{script[start:end], words})
		}
		words = nil
	}

	for i := 0; i < len(script); {
		rest := script[i:]
		n := 1
		keep := true

		switch c := rest[0]; {
		case c == ';':
			finish(i)
			keep = false
		case c == '\n' && len(words) > 0 && (words[0] == "." || words[len(words)-1] == "GO" || words[0] == "USE"):
			finish(i) // these end with their line
			keep = false
		case c <= ' ':
			keep = false
		case c == '\\': // a client's own command
			finish(i)
			n = 1 + lengthBefore(rest[1:], "\n;")
			keep = false
		case strings.HasPrefix(rest, "--") || (c == '#' && mysql):
			n = lengthBefore(rest, "\n")
			keep = false
		case strings.HasPrefix(rest, "/*"):
			n = lengthThrough(rest, 2, "*/")
			keep = false
		case c == '\'' || c == '"' || c == '`':
			n = quotedLength(rest, mysql)
		case dollarTag(rest) != "":
			// The body of a DO block runs now; any other is a string.
			n = len(dollarTag(rest))
			keep = false
			if len(words) > 0 && words[0] != "DO" && words[0] != "END" {
				n = lengthThrough(rest, n, dollarTag(rest))
				keep = true
			}
		case isWordByte(c):
			for n < len(rest) && isWordByte(rest[n]) {
				n++
			}
		}

		if keep && len(words) == 0 {
			start = i
		}
		if keep && len(words) < maxWords {
			words = append(words, strings.ToUpper(rest[:n]))
		}
		i += n
	}

	finish(len(script))
	return all
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z')
}

func lengthBefore(text, stops string) int {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}

func lengthThrough(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

func quotedLength(text string, backslashes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' && backslashes {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return len(text)
}

// dollarTag returns the $tag$ that text starts with, if any.
func dollarTag(text string) string {
	if text[0] != '$' {
		return ""
	}

	n := 1
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	if n < len(text) && text[n] == '$' {
		return text[:n+1]
	}
	return ""
}
