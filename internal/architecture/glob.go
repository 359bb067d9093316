package architecture

import (
	"regexp"
	"slices"
	"strings"
)

// globs matches paths that count from the root, in the npm tool's dialect, on which fingerprints depend:
// ** crosses folders wherever it stands, and brackets are literal. Beyond that dialect, {a,b} is
// a choice, and a pattern without wildcards also covers what is below it.
type globs []func(path string) bool

func compile(patterns []string) (g globs) {
	for _, pattern := range patterns {
		g = append(g, compileOne(relative(pattern)))
	}
	return g
}

func (g globs) match(path string) bool {
	return slices.ContainsFunc(g, func(matches func(string) bool) bool { return matches(path) })
}

func relative(path string) string {
	return strings.TrimLeft(strings.TrimPrefix(strings.ToValidUTF8(strings.ReplaceAll(path, `\`, "/"), "\uFFFD"), "./"),
		"/")
}

func compileOne(pattern string) func(string) bool {
	wild := strings.IndexAny(pattern, "*?{")
	switch {
	case pattern == "" || pattern == ".":
		return func(string) bool { return true }
	case wild < 0:
		folder := strings.TrimSuffix(pattern, "/") + "/"
		return func(path string) bool { return path == pattern || strings.HasPrefix(path, folder) }
	case pattern[wild:] == "**":
		return func(path string) bool { return strings.HasPrefix(path, pattern[:wild]) }
	}

	rest, err := regexp.Compile("(?s)^" + expression(pattern[wild:]) + "$")
	return func(path string) bool {
		after, found := strings.CutPrefix(path, pattern[:wild])
		return path == pattern || (found && err == nil && rest.MatchString(after))
	}
}

func expression(pattern string) string {
	var out strings.Builder
	for pattern != "" {
		taken := 1
		end := strings.IndexByte(pattern, '}')
		switch {
		case strings.HasPrefix(pattern, "**/"):
			out.WriteString("(?:.*/)?")
			taken = 3
		case strings.HasPrefix(pattern, "**"):
			out.WriteString(".*")
			taken = 2
		case pattern[0] == '*':
			out.WriteString("[^/]*")
		case pattern[0] == '?':
			out.WriteString("[^/]")
		case pattern[0] == '{' && end > 0 && strings.Contains(pattern[:end], ","):
			choices := strings.Split(pattern[1:end], ",")
			for i := range choices {
				choices[i] = expression(choices[i])
			}
			out.WriteString("(?:" + strings.Join(choices, "|") + ")")
			taken = end + 1
		default:
			out.WriteString(regexp.QuoteMeta(pattern[:1]))
		}

		pattern = pattern[taken:]
	}

	return out.String()
}
