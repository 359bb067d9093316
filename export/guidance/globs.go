package guidance

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/file/filepattern"
)

// Group is the memories that are about the same files.
type Group struct {
	Source
	// Name is fit for a file name. Globs need no quoting beyond double quotes, and hold no commas.
	Name  string
	Globs []string
}

// ByFiles parts the memories that a host can load by glob from those that always apply.
// Critical rules always apply, since a glob rule arrives only once its file has been read.
func (s Source) ByFiles() (always Source, groups []Group) {
	always = s.Where(func(m *db.Memory) bool { return globsOf(m) == nil })
	byGlobs := map[string][]*db.Memory{}
	for _, m := range s.Memories {
		if key := strings.Join(globsOf(m), ","); key != "" {
			byGlobs[key] = append(byGlobs[key], m)
		}
	}

	for _, key := range slices.Sorted(maps.Keys(byGlobs)) {
		globs := strings.Split(key, ",")
		groups = append(groups, Group{Source{Memories: byGlobs[key], Home: s.Home}, uniqueName(globs[0], key), globs})
	}
	return always, groups
}

// uniqueName makes a name from a readable text, and tells it from its likes by a hash of its identity.
func uniqueName(readable, identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return strings.TrimPrefix(slug(readable, 40)+"-"+hex.EncodeToString(sum[:4]), "-")
}

// globsOf returns a memory's files as globs that every host reads alike, or nil if it has none such.
func globsOf(m *db.Memory) (globs []string) {
	if m.Level == db.LevelCritical {
		return nil
	}

	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("*?/._-", r)
	}
	for _, file := range m.Files {
		file = filepattern.Clean(file)
		switch {
		case strings.ContainsFunc(file, foreign) || strings.Contains(file, "---") || file == "." ||
			path.IsAbs(file) || strings.HasPrefix(file, ".."):
			return nil
		case filepattern.IsGlob(file) && !strings.Contains(file, "/"):
			globs = append(globs, "**/"+file)
		case filepattern.IsGlob(file) || path.Ext(strings.TrimPrefix(path.Base(file), ".")) != "":
			globs = append(globs, file)
		default: // a file or a folder
			globs = append(globs, file, file+"/**")
		}
	}

	return slices.Compact(slices.Sorted(slices.Values(globs)))
}
