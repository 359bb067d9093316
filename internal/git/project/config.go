package project

import (
	"path/filepath"
	"strings"
)

const (
	maxConfigSize = 8 << 20
	// maxIncludes ends a cycle of files that include each other.
	maxIncludes = 10
)

// config is what we need of a repository's own git settings.
type config struct {
	bare     bool
	worktree string
	origin   string   // the URL of the remote "origin"
	remotes  []string // the URLs of all remotes, in order
	names    []string // their names
	includes int
	// submodules are the paths that a .gitmodules file lists, which has the same form.
	submodules []string
}

func readConfig(commonDir string) config {
	var c config
	if commonDir != "" {
		c.read(filepath.Join(commonDir, "config"))
	}
	return c
}

func (c *config) read(path string) {
	text := strings.ReplaceAll(readStart(path, maxConfigSize), "\r\n", "\n")
	var section string
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if text == "" {
			return
		}

		switch text[0] {
		case '#', ';':
			_, text, _ = strings.Cut(text, "\n")
		case '[':
			section, text = cutSection(text[1:])
		default:
			var key, value string
			key, value, text = cutSetting(text)
			c.set(path, section, key, value)
		}
	}
}

func (c *config) set(file, section, key, value string) {
	switch {
	case section == "core" && key == "bare":
		value = strings.ToLower(value)
		c.bare = value == "true" || value == "yes" || value == "on" || value == "1"
	case section == "core" && key == "worktree":
		c.worktree = value
	case section == "include" && key == "path" && c.includes < maxIncludes:
		c.includes++
		if included, ok := resolve(filepath.Dir(file), value); ok {
			c.read(included)
		}
	case strings.HasPrefix(section, "submodule.") && key == "path":
		c.submodules = append(c.submodules, value)
	case strings.HasPrefix(section, "remote.") && key == "url":
		// Of a remote's several URLs, git fetches from the first.
		c.remotes = append(c.remotes, value)
		c.names = append(c.names, strings.TrimPrefix(section, "remote."))
		if c.origin == "" && section == "remote.origin" {
			c.origin = value
		}
	}
}

// cutSection reads `remote "Origin"]` as remote.Origin: only a quoted part keeps its case.
func cutSection(text string) (section, rest string) {
	end := strings.IndexAny(text, "\"]\n")
	if end < 0 {
		return "", ""
	}

	section = strings.ToLower(strings.TrimSpace(text[:end]))
	rest = text[end+1:]
	if text[end] != '"' {
		return section, rest
	}

	name := []byte(section + ".")
	for i := 0; i < len(rest); i++ {
		if rest[i] == '"' || rest[i] == '\n' {
			return string(name), strings.TrimPrefix(rest[i+1:], "]")
		}
		if rest[i] == '\\' && i+1 < len(rest) {
			i++
		}
		name = append(name, rest[i])
	}

	return "", ""
}

// cutSetting reads `key = value`, with git's quotes, escapes, comments and continued lines.
func cutSetting(text string) (key, value, rest string) {
	end := strings.IndexAny(text, "=\n#;")
	if end < 0 {
		end = len(text)
	}

	key = strings.ToLower(strings.TrimSpace(text[:end]))
	rest = text[end:]
	rest, hasValue := strings.CutPrefix(rest, "=")
	if !hasValue {
		return key, "true", rest
	}

	rest = strings.TrimLeft(rest, " \t")
	var out []byte
	i := 0
	kept := 0
	quoted := false // kept leaves out trailing blanks

	for ; i < len(rest) && rest[i] != '\n' && (quoted || (rest[i] != '#' && rest[i] != ';')); i++ {
		c := rest[i]
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(rest):
			i++
			if n := strings.IndexByte("ntb", rest[i]); n >= 0 {
				out = append(out, "\n\t\b"[n])
			} else if rest[i] != '\n' {
				out = append(out, rest[i])
			}
		default:
			out = append(out, c)
		}

		if quoted || (c != ' ' && c != '\t') {
			kept = len(out)
		}
	}

	return key, string(out[:kept]), rest[i:]
}
