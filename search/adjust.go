package search

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/db"
	"agent-kernel/internal/file/filepattern"
)

// adjustment is a factor that settles close calls. All of them together stay
// below what one more matching word gives a short query.
type adjustment struct {
	factor float64
	reason string
}

// situation is where a query is asked.
type situation struct {
	project, root string
	files         []string
}

func (cand *candidate) adjustBy(factor float64, reason string) {
	if math.Abs(factor-1) >= .001 {
		cand.score *= factor
		cand.adjustments = append(cand.adjustments, adjustment{factor, reason})
	}
}

// adjust sets a candidate's final score.
func (cand *candidate) adjust(at situation) {
	const recencyHalfLifeDays = 90

	cand.score = cand.parts.sum()
	cand.adjustments = nil
	cand.adjustBy(1-cand.penalty, "weighed against other kinds")
	if at.project != "" && cand.project == at.project {
		cand.adjustBy(1.15, "this project")
	}
	if filepattern.MatchAny(db.NamedFiles(cand.Record), at.files) {
		cand.adjustBy(1.15, "names the file")
	}

	if cand.date != 0 {
		age := max(cand.from.now.Sub(cand.date.UTC()).Hours()/24, 0)
		cand.adjustBy(1+.03*math.Exp2(-age/recencyHalfLifeDays), "recent")
	}

	switch r := cand.Record.(type) {
	case *db.Memory:
		switch r.Level {
		case db.LevelCritical:
			cand.adjustBy(1.05, "critical")
		case db.LevelNote:
			cand.adjustBy(.97, "only a note")
		}
		cand.stale = IsStale(r, at.project, at.root)
		if cand.stale {
			cand.adjustBy(.9, "its files are gone")
		}
	case *db.Lesson:
		if r.Occurrences > 1 {
			cand.adjustBy(1+min(.02*math.Log(float64(r.Occurrences)), .06), fmt.Sprintf("seen %d times", r.Occurrences))
		}
		if hasAnswer(r) {
			cand.adjustBy(1.05, "has a cause or fix")
		}
		if r.Status == db.StatusArchived {
			cand.adjustBy(.9, "archived")
		}
	}
}

func hasAnswer(l *db.Lesson) bool {
	return l.RootCause != "" || l.PreventionRule != "" || strings.Join(l.FixRecipe, "") != ""
}

// IsStale reports whether all the files that a memory names are gone from the project at root.
func IsStale(m *db.Memory, project, root string) bool {
	if len(m.Files) == 0 {
		return false
	}
	if m.ProjectID == "" {
		// A memory of no project may name the paths of any, unless it was saved from this one.
		return inside(root, m.Source.Cwd) && allGone(root, m.Files)
	}
	return m.ProjectID == project && allGone(root, m.Files)
}

func inside(root, folder string) bool {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	relative, err := filepath.Rel(root, folder)
	return root != "" && folder != "" && err == nil && filepath.IsLocal(relative)
}

// allGone reports whether there are patterns and none names anything under root.
// A glob counts as gone only with the folder it starts in, since looking further could mean walking the whole tree.
func allGone(root string, patterns []string) bool {
	exists := func(path string) bool {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		_, err := os.Lstat(path)
		return !errors.Is(err, fs.ErrNotExist)
	}

	for _, pattern := range patterns {
		pattern = filepattern.Clean(pattern)
		folder, _ := doublestar.SplitPattern(pattern)
		if root == "" || exists(pattern) || (filepattern.IsGlob(pattern) && exists(folder)) {
			return false
		}
	}
	return len(patterns) > 0
}
