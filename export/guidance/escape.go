package guidance

import (
	"encoding/json"
	"strings"
	"unicode"
)

// plain returns text with \n line endings, without control characters, and with the home folder as ~.
func (s Source) plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t', r == '\ufeff', r >= 0x202a && r <= 0x202e,
			r >= 0x2066 && r <= 0x2069:
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	return strings.TrimSpace(withoutHome(text, strings.TrimRight(s.Home, `/\`)))
}

// withoutHome replaces the home folder where it is the whole start of a path.
func withoutHome(text, home string) string {
	if home == "" {
		return text
	}

	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, home)
		out.WriteString(before)
		if !found {
			return out.String()
		}

		if strings.TrimRightFunc(before, inName) == before && strings.TrimLeftFunc(after, inName) == after {
			out.WriteString("~")
		} else {
			out.WriteString(home)
		}
		text = after
	}
}

// withoutComments escapes what would open or close an HTML comment. Our markers are
// comments, and Claude drops everything inside one.
func withoutComments(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "<!--", `<\!--`), "-->", `--\>`)
}

// inert escapes a text so that no host acts on it: besides comments, an @ that would import a file.
// An @ stays as it is inside a word, as in pnpm@9, and at the start of a code span.
func inert(text string) string {
	text = withoutComments(text)
	spansAreClear := !strings.Contains(text, "``") && !strings.Contains(text, "\\`") &&
		!strings.ContainsAny(text, "<[|")
	for line := range strings.Lines(text) {
		spansAreClear = spansAreClear && strings.Count(line, "`")%2 == 0
	}

	var out strings.Builder
	var previous rune
	inSpan := false
	escaped := false

	for _, r := range text {
		if r == '@' && !escaped && !unicode.IsLetter(previous) && !unicode.IsDigit(previous) &&
			(previous != '`' || !inSpan || !spansAreClear) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		previous = r
		inSpan = inSpan != (r == '`')
		escaped = r == '\\' && !escaped
	}

	return out.String()
}

// yamlString quotes a value for front matter. A JSON string is a YAML string, and has no line breaks.
func yamlString(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // strings always encode
	// Some hosts end front matter at three dashes, wherever they stand.
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "---", `--\u002d`)
}

// slug keeps a text's ASCII letters and digits, in lower case, with single dashes between the runs.
func slug(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	joined := strings.Join(words, "-")
	return strings.TrimSuffix(joined[:min(limit, len(joined))], "-")
}
