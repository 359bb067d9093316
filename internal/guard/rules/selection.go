package rules

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/shell"
)

// A selection is the files that a path, a wildcard, a find or a listing picks. All are judged the same way.
type selection struct {
	root      string           // absolute; nothing outside it is picked
	picks     func(entry) bool // asked about root and each path below it
	names     []string         // patterns of which each picked name fits one; none if it may be anything
	named     bool             // it is just root, written out
	unignored bool             // git listed it, so it holds no ignored file
	nesting   int              // how many listings it has passed through
}

type entry struct {
	gitstate.File
	dir bool
}

const (
	maxListed = 20_000 // bounds a walk over a folder that git does not know
	pathSteps = 20     // what a look at the disk counts for, so that about a thousand paths reach the limit on work
)

// everything reports whether the names of the files play no part.
func (s selection) everything() bool {
	return len(s.names) == 0 || slices.ContainsFunc(s.names, func(name string) bool {
		return strings.Trim(name, "*.?[!]^") == ""
	})
}

func (s selection) allNames(are func(string) bool) bool {
	return len(s.names) > 0 && !slices.ContainsFunc(s.names, func(name string) bool { return !are(name) })
}

// takes reports whether a file is picked or, with recursive, lies in a folder that is.
func (s selection) takes(e entry, recursive bool) bool {
	if (recursive || !e.dir) && s.picks(e) {
		return true
	}

	for recursive && len(e.Path) > len(s.root) {
		e.Path = path.Dir(e.Path)
		e.dir = true
		if s.picks(e) {
			return true
		}
	}
	return false
}

// word returns a word that stands for each picked file.
func (j *judge) word(s selection) string {
	if len(j.selections) == shell.MaxTokens {
		return shell.Output
	}
	j.selections = append(j.selections, s)
	return shell.Token(len(j.selections) - 1)
}

// selectionOf reads a word that names files. It reports false if their place is unknown.
func (c call) selectionOf(word string, through bool) (selection, bool) {
	if !c.walker.Work(pathSteps) {
		return selection{}, false
	}

	if _, n, suffix, ok := shell.CutToken(word); ok {
		if n >= len(c.selections) || strings.Trim(suffix, "/") != "" {
			return selection{}, false
		}
		return c.selections[n], true
	}

	name := c.resolve(word, through)
	if shell.Emptied(word) == "" || !shell.IsAbs(name) {
		return selection{}, false
	}
	if plain := shell.Plain(name); !shell.HasWildcard(name) || (c.Machine == shell.Local && fspath.Exists(plain)) {
		return selection{root: plain, named: true, picks: func(e entry) bool { return e.Path == plain }}, true
	}

	parts := components(name)
	fixed := slices.IndexFunc(parts, shell.HasWildcard)
	root := path.Clean(name[:strings.Index(name, parts[fixed])])
	patterns := parts[fixed:]
	for i := range patterns {
		patterns[i] = shell.Plain(patterns[i])
	}

	picks := func(e entry) bool {
		return e.Path != root && within(e.Path, root) && globMatch(patterns, components(e.Path[len(root):]))
	}
	return selection{root: root, picks: picks, names: []string{last(patterns)}}, true
}

func globMatch(patterns, parts []string) bool {
	for i, pattern := range patterns {
		if pattern == "**" && i < len(patterns)-1 {
			return len(parts) > i && shell.Match(last(patterns), last(parts))
		}
		if i == len(parts) || !shell.Match(pattern, parts[i]) ||
			(strings.HasPrefix(parts[i], ".") && !strings.HasPrefix(pattern, ".")) {
			return false
		}
	}
	return len(patterns) == len(parts)
}

// taken lists the files in the project that a selection takes, apart from those that git ignores.
func (c call) taken(s selection, recursive bool) ([]gitstate.File, error) {
	if !fspath.Exists(s.root) {
		return nil, nil
	}

	list := walkFiles
	if repo := c.where().repo; repo != nil {
		list = repo.Files
	}

	files, err := list(s.root)
	return slices.DeleteFunc(files, func(file gitstate.File) bool {
		return !s.takes(entry{File: file}, recursive)
	}), err
}

func walkFiles(root string) ([]gitstate.File, error) {
	var files []gitstate.File
	err := filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(files) > maxListed:
			return errors.New("too many files")
		case !d.IsDir():
			files = append(files, gitstate.File{Path: filepath.ToSlash(name)})
		case isCache(d.Name()):
			return fs.SkipDir
		}
		return nil
	})

	return files, err
}

// children lists what lies directly in a folder, whether git ignores it or not.
func children(dir string) []entry {
	found, _ := os.ReadDir(dir) // what cannot be listed cannot be matched by the shell either
	entries := make([]entry, len(found))
	for i, d := range found {
		entries[i] = entry{gitstate.File{Path: path.Join(dir, d.Name())}, d.IsDir()}
	}
	return entries
}

// maxNesting bounds listings of listings, each of which multiplies the work.
const maxNesting = 3

// narrowed returns a word for those paths at or below a selection's own that by picks.
func (c call) narrowed(s, by selection) string {
	if s.nesting == maxNesting {
		return shell.Output
	}
	if by.names == nil {
		by.names = s.names
	}

	picks := by.picks
	by.root = s.root
	by.nesting = s.nesting + 1
	by.picks = func(e entry) bool { return within(e.Path, s.root) && s.takes(e, true) && picks(e) }
	return c.word(by)
}

// under is narrowed for a word.
func (c call) under(folder string, by selection) string {
	if s, ok := c.selectionOf(folder, true); ok {
		return c.narrowed(s, by)
	}
	return shell.Given
}

func (c call) ls() string {
	o := parse(c.args, "-I --ignore")
	if len(o.operands) == 0 {
		o.operands = []string{"."}
	}

	var out strings.Builder
	for _, operand := range o.operands {
		if !shell.HasWildcard(operand) && !o.has("-d") && (c.Machine != shell.Local || isDir(c.Abs(operand))) {
			operand += "/" + shell.Star
		}
		if s, ok := c.selectionOf(operand, false); ok {
			out.WriteString(c.word(s) + "\n")
		}
	}

	return out.String()
}

// grep either lists files by their content, or narrows a list of files by their names.
func (c call) grep() string {
	o := parse(c.args, "-e -f -m -A -B -C -g -t --regexp --include --exclude --exclude-dir --glob --type")
	pattern := strings.Join(o.values("-e --regexp"), "|")
	files := o.operands
	if pattern == "" {
		pattern = o.operand(0)
		files = after(files, 1)
	}

	if o.has("-l -L --files-with-matches --files") {
		if len(files) == 0 {
			files = []string{"."}
		}

		names := o.values("--include -g --glob")
		for i := range names {
			names[i] = shell.Plain(names[i])
		}

		var out strings.Builder
		for _, file := range files {
			picks := func(e entry) bool { return !e.dir && fitsAny(names, path.Base(e.Path)) }
			out.WriteString(c.under(file, selection{names: names, picks: picks}) + "\n")
		}
		return out.String()
	}

	var out strings.Builder
	for word := range strings.FieldsSeq(c.Stdin) {
		_, n, _, ok := shell.CutToken(word)
		if !ok || n >= len(c.selections) || len(files) > 0 {
			return shell.Output
		}

		s := c.selections[n]
		if re, err := regexp.Compile(strings.ReplaceAll(shell.Plain(pattern), `\|`, "|")); err == nil && !o.has("-i") {
			picks := s.picks
			root := s.root
			s.picks = func(e entry) bool {
				return picks(e) && re.MatchString(strings.TrimPrefix(e.Path, root+"/")) != o.has("-v --invert-match")
			}
			s.named = false
			if !o.has("-v --invert-match") {
				s.names = []string{"*" + strings.NewReplacer(`\`, "", "$", "", "^", "").Replace(pattern)}
			}
		}

		out.WriteString(c.word(s) + "\n")
	}

	if out.Len() == 0 {
		return shell.Output
	}
	return out.String()
}

// fitsAny reports whether a name fits one of the patterns, or there are none.
func fitsAny(patterns []string, name string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		return shell.Match(pattern, name)
	})
}
