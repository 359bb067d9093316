package reader

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/lines"
	"agent-kernel/internal/text/markdown"
)

const memoryIndex = "MEMORY.md"

var indexEntry = regexp.MustCompile(`^\**\[[^\]]*\]\(([^)]+\.md)\)`)

// memoryFiles lists the notes in a memory folder, in one project's folder, or in all of Claude Code's projects.
func memoryFiles(folder string) []string {
	if !isFile(filepath.Join(folder, memoryIndex)) {
		if files := glob(folder, "{,*/,projects/*/}memory/**/*.md"); len(files) > 0 {
			return files
		}
	}
	return glob(folder, "**/*.md")
}

// autoMemory reads the notes that Claude Code keeps for itself.
type autoMemory struct {
	// root is the working project's folder.
	root   string
	places map[string]foreign.Place
	to     foreign.Sink
}

func (a autoMemory) read(file, text string) error {
	front, body, err := frontMatter(text)
	if err != nil {
		return skipFile(a.to, file, err)
	}

	fields := row{fields: front.Value}
	slug, name := a.locate(file)
	item := foreign.Item{Local: slug == "", Place: a.places[slug], Type: db.TypeProjectNote}
	if len(fields.fields.Items) == 0 || filepath.Base(file) == memoryIndex {
		return ruleFile{
			path:     file,
			text:     text,
			body:     body,
			model:    item,
			hasTopic: filepath.Base(file) != memoryIndex,
			skip:     skipIndexEntry(filepath.Dir(file)),
		}.addPassages(a.to)
	}
	metadata := fields.object("metadata")
	kind := cmp.Or(fields.word("type"), metadata.word("type"))
	switch kind {
	case "user":
		item.Type = db.TypePreference
	case "feedback":
		item.Type = db.TypeRule
	}
	item.Key = keyOf("notes", name, slug)
	item.At = file
	item.Tags = []string{kind}
	item.Title = fields.text("description", "name")
	item.Text = strings.TrimSpace(body)
	item.Updated = metadata.time(a.to, "modified")
	return a.to.Add(item)
}

// skipIndexEntry passes over a line that only points to another note in a folder.
func skipIndexEntry(folder string) func(markdown.Passage) string {
	return func(p markdown.Passage) string {
		link := indexEntry.FindStringSubmatch(p.Text)
		if link != nil && !strings.Contains(p.Text, "\n") && isFile(filepath.Join(folder, link[1])) {
			return "an index entry for another file"
		}
		return ""
	}
}

// locate returns the slug of the project that a file is kept for, if it is in Claude Code's own layout, and its name
// there.
func (a autoMemory) locate(file string) (slug, name string) {
	path := filepath.ToSlash(file)
	at := strings.LastIndex(path, "/memory/")
	if at < 0 {
		return "", filepath.Base(file)
	}

	folder := filepath.FromSlash(path[:at])
	name = path[at+len("/memory/"):]
	slug = filepath.Base(folder)
	if !strings.HasPrefix(slug, "-") && !strings.HasPrefix(slug[min(1, len(slug)):], "--") {
		return "", name // a path starts with / or with C:\
	}

	if _, known := a.places[slug]; !known {
		a.places[slug] = foreign.Place{Folder: a.root, Name: slug}
		if recorded := transcriptFolder(folder, slug); recorded != "" || !mayBeSlugOf(a.root, slug) {
			a.places[slug] = foreign.Place{Folder: recorded, Name: slug}
		}
	}
	return slug, name
}

// transcriptFolder finds the path behind a slug, which cannot be turned back, in the transcripts beside the notes.
func transcriptFolder(folder, slug string) string {
	for _, file := range glob(folder, "*.jsonl") {
		for dir := firstWorkingFolder(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if mayBeSlugOf(dir, slug) {
				return dir
			}
		}
	}
	return ""
}

func firstWorkingFolder(transcript string) string {
	f, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer f.Close()

	const (
		linesRead = 50
		longest   = 1 << 20
	)

	in := lines.NewReader(f, longest)
	for range linesRead {
		var record struct{ Cwd string }
		if line, err := in.Next(); err != nil || (json.Unmarshal(line.Text, &record) == nil && record.Cwd != "") {
			return record.Cwd
		}
	}
	return ""
}

// maxSlug is where Claude Code cuts a folder's name, before it adds a hash that differs between its builds.
const maxSlug = 200

func mayBeSlugOf(path, slug string) bool {
	whole := slugOf(path)
	return whole == slug || (len(whole) > maxSlug && strings.HasPrefix(slug, whole[:maxSlug]+"-"))
}

// claudeFolderOf returns a project's folder among Claude Code's. Where names are cut, several may fit, and their
// transcripts tell which is whose.
func claudeFolderOf(projects, root string) string {
	slug := slugOf(root)
	if len(slug) > maxSlug {
		fitting, _ := fs.Glob(os.DirFS(projects), slug[:maxSlug]+"-*") // a slug has no wildcard
		for _, name := range fitting {
			folder := filepath.Join(projects, name)
			recorded := transcriptFolder(folder, name)
			if (recorded == "" && len(fitting) == 1) || (recorded != "" && fspath.Within(root, recorded)) {
				return folder
			}
		}
	}
	return filepath.Join(projects, slug)
}

// slugOf spells a path as Claude Code names a project's folder: a dash for each UTF-16 unit that is no ASCII letter
// or digit.
func slugOf(path string) string {
	var slug []byte
	for _, unit := range utf16.Encode([]rune(norm.NFC.String(path))) {
		if lower := unit | 0x20; (lower >= 'a' && lower <= 'z') || (unit >= '0' && unit <= '9') {
			slug = append(slug, byte(unit))
		} else {
			slug = append(slug, '-')
		}
	}
	return string(slug)
}
