// Package loaded finds the guidance files that a host has given its model, such as AGENTS.md, and says whether they
// hold a rule. A hook then need not say it again. Where it is unsure it leaves a file out, since a rule that is told
// twice costs less than one that is never told.
package loaded

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/host"
)

const (
	maxFileBytes = 1 << 20
	// codexCut is how much of a project's files Codex reads, all together.
	codexCut = 32 << 10
	// maxFiles bounds the work that imports can cause.
	maxFiles = 64
)

// Session says which guidance is meant.
type Session struct {
	Host host.Name
	// InVSCode is set for Copilot there, which is known to read fewer files than Copilot CLI.
	InVSCode bool
	// Home is the user's folder, Root the top of the project, and Dir the folder in which the host started.
	Home, Root, Dir string
	// LoadedAt is when the host read the files. One that has changed since is not what the model has.
	LoadedAt time.Time
	// Files are those that the agent is about to read or edit, by absolute path.
	Files []string
}

// Guidance is the text that a model has.
type Guidance struct {
	home string
	// always is what it has had from the start, and byFile what the host adds when it turns to certain files.
	always, byFile prose
}

// Of returns the guidance that is one text.
func Of(text, home string) *Guidance {
	g := &Guidance{home: home}
	g.always.add(text)
	return g
}

// Read reads a session's guidance. A file that cannot be read holds nothing.
func Read(s Session) *Guidance {
	r := reader{Session: s, Guidance: &Guidance{home: s.Home}}
	for _, path := range s.userFiles() {
		r.add(&r.always, path, maxFileBytes)
	}

	room := int64(maxFileBytes)
	if s.Host == host.Codex {
		room = codexCut
	}
	for _, folder := range s.foldersDownTo(s.Dir) {
		for _, path := range s.folderFiles(folder) {
			room -= r.add(&r.always, path, room)
		}
	}

	for _, path := range s.ruleFiles() {
		if !isDeferred(textfile.Start(path, 4<<10)) {
			r.add(&r.always, path, maxFileBytes)
		} else if len(s.Files) > 0 {
			r.add(&r.byFile, path, maxFileBytes)
		}
	}
	for _, path := range s.copilotPathFiles() {
		r.add(&r.byFile, path, maxFileBytes)
	}

	for _, file := range s.Files {
		for _, folder := range s.foldersDownTo(filepath.Dir(file)) {
			if s.readsSubfolders() {
				for _, path := range s.folderFiles(folder) {
					r.add(&r.byFile, path, maxFileBytes)
				}
			}
		}
	}
	return r.Guidance
}

// isDeferred reports whether a rule file's front matter limits it to some paths.
func isDeferred(text string) bool {
	front, _, _ := strings.Cut(textfile.PlainLines(text), "\n---")
	return strings.HasPrefix(front, "---") && strings.Contains(front, "\npaths:")
}

type reader struct {
	Session
	*Guidance
	seen []string
}

// add puts the first bytes of a file into a text, with what it imports, and returns how many they were.
func (r *reader) add(to *prose, path string, limit int64) int64 {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || limit <= 0 || len(r.seen) >= maxFiles || slices.Contains(r.seen, path) {
		return 0
	}
	r.seen = append(r.seen, path)

	size := min(info.Size(), limit)
	if info.ModTime().After(r.LoadedAt) {
		return size
	}

	text := textfile.Start(path, limit)
	to.add(text)
	if r.followsImports(path) {
		for _, imported := range r.importsOf(path, text) {
			r.add(to, imported, maxFileBytes)
		}
	}
	return size
}

// importsOf leaves out a project's imports from beyond its folder, which a host asks the user about.
func (r *reader) importsOf(path, text string) (paths []string) {
	isIn := func(folder, path string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	}
	trusted := r.Root
	if r.Host == host.Claude { // it asks about all that lies beyond the folder in which it started
		trusted = r.Dir
	}

	for word := range strings.FieldsSeq(text) {
		name, isImport := strings.CutPrefix(word, "@")
		if !isImport || !strings.HasSuffix(name, ".md") {
			continue
		}

		if inHome, ok := strings.CutPrefix(name, "~/"); ok {
			name = filepath.Join(r.Home, inHome)
		} else if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		if isIn(trusted, name) || !isIn(r.Root, path) {
			paths = append(paths, name)
		}
	}
	return paths
}

// Holds reports whether the model has a rule, in any Markdown. isTied says that the rule is limited to files that are
// in play, so that the guidance for those counts too.
func (g *Guidance) Holds(rule string, isTied bool) bool {
	wordings := []string{rule}
	if g.home != "" && strings.Contains(rule, g.home) {
		wordings = append(wordings, strings.ReplaceAll(rule, g.home, "~"))
	}

	has := func(text string) bool { return g.always.holds(text) || (isTied && g.byFile.holds(text)) }
	return slices.ContainsFunc(wordings, func(wording string) bool {
		// A rule that was imported from such a file starts with the headings and lead-ins that it stood under.
		for !has(wording) {
			lead, rest, found := strings.Cut(wording, ": ")
			if !found || !has(lead[strings.LastIndex(lead, ">")+1:]) {
				return false
			}
			wording = rest
		}
		return true
	})
}

// prose is a text reduced to its letters and digits, so that markup, escapes and wrapping make no difference.
type prose struct {
	letters []byte
	// breaks has the offsets at which a line or a sentence starts or ends.
	breaks map[int]bool
}

func (p *prose) add(text string) {
	if p.breaks == nil {
		p.breaks = map[int]bool{}
	}

	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		p.breaks[len(p.letters)] = true
		for _, r := range line {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				p.letters = append(p.letters, string(unicode.ToLower(r))...)
			} else if strings.ContainsRune(".:!?)", r) {
				p.breaks[len(p.letters)] = true
			}
		}
	}
	p.breaks[len(p.letters)] = true
}

// holds wants whole sentences, so that "Use npm" is not found in "Never use npm".
func (p *prose) holds(text string) bool {
	if len(p.letters) == 0 {
		return false
	}

	var wanted prose
	wanted.add(text)
	for start := 0; len(wanted.letters) > 0; start++ {
		found := bytes.Index(p.letters[start:], wanted.letters)
		if found < 0 {
			break
		}
		start += found
		if p.breaks[start] && p.breaks[start+len(wanted.letters)] {
			return true
		}
	}
	return false
}
