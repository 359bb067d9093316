package checks

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	progressFile = "memory/progress.md"
	maxNoteBytes = 1 << 20
	// clockSlack allows for file systems that keep coarse times.
	clockSlack = 2 * time.Second
)

// Progress is the rule that a file tells of every change to the source.
type Progress struct {
	File     string `toml:"file"`
	Required bool   `toml:"required"`
}

// Shortfall is proof that a change lacks.
type Shortfall struct {
	Rule string `json:"rule"`
	// Required is false for advice.
	Required bool   `json:"required"`
	Message  string `json:"message"`
}

func hasExtension(name, list string) bool {
	return slices.Contains(strings.Fields(list), strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}

func isUI(name string) bool {
	return hasExtension(name, "tsx jsx vue svelte astro css scss sass less html")
}

// IsSource tells code from documents, data and settings.
func IsSource(name string) bool {
	return isUI(name) || hasExtension(name,
		"go rs py js mjs cjs ts mts cts java kt kts scala swift rb php cs fs c h cc cpp hpp m mm ex exs erl hs ml "+
			"clj lua dart zig sh sql")
}

func those(names []string, test func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !test(name) })
}

// lastWritten returns the latest time at which one of the files was written. It is zero if none exists.
func (s *Settings) lastWritten(names ...string) (latest time.Time) {
	for _, name := range names {
		if info, err := os.Stat(s.Path(name)); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

// LacksProgress checks the progress file. changed has all that changed beside the source, and ignored says that git
// cannot see the file.
func (s *Settings) LacksProgress(changed []string, ignored bool) []Shortfall {
	source := those(changed, IsSource)
	if s.Progress == nil || len(source) == 0 {
		return nil
	}

	written := s.lastWritten(s.Progress.File)
	before := func(name string) bool { return !s.lastWritten(name).After(written) }
	if !written.IsZero() && (slices.Contains(changed, path.Clean(s.Progress.File)) ||
		(ignored && slices.ContainsFunc(source, before))) {
		return nil
	}

	return []Shortfall{{"progress", s.Progress.Required,
		fmt.Sprintf("Source changed (%s), but %s did not. Write there what is done and what comes next.", source[0],
			s.Progress.File)}}
}
