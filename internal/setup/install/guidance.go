package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/export/guidance"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
	"agent-kernel/internal/host/loaded"
)

const (
	// codexCut is how much of a project's AGENTS.md files Codex reads.
	codexCut = 32 << 10
	// pageLimit leaves some of that for the files in subfolders, and bounds what every session pays on any host.
	pageLimit = 24 << 10
	// leastPage is room for critical rules, however long the user's own text is.
	leastPage = 4 << 10
	// markerRoom covers the marker lines and front matter.
	markerRoom = 512
	// ruleFileCut is the most that Windsurf and Antigravity read of a rule file.
	ruleFileCut = 12000
	// windsurfUserCut is the most that Windsurf reads of the user's own rules.
	windsurfUserCut = 6000
)

func (in *Installer) block() userfile.Block {
	block := userfile.MarkdownBlock()
	block.Repair = in.Repair
	return block
}

// guidanceWriter writes one level's guidance, and remembers which files it has filled.
type guidanceWriter struct {
	*Installer
	source guidance.Source
	filled []*userfile.File
}

// putPage fills a file's block with the memories that fit beside the user's own text. cut is how much the host reads,
// or 0 for all.
func (w *guidanceWriter) putPage(path string, source guidance.Source, page guidance.Page, cut int) error {
	f, parts, err := w.split(path)
	if err != nil || slices.Contains(w.filled, f) {
		return err
	}

	page.Limit = pageLimit
	if cut > 0 {
		page.Limit = min(pageLimit, max(cut-markerRoom-guidance.Size(parts.Own()), leastPage))
	}

	text := w.render(path, lackingFrom(parts.Own(), source), page)
	if cut > 0 && guidance.Size(strings.TrimSpace(parts.Before)+text)+markerRoom > cut {
		w.Note("Your own text in %s pushes our block past the %d bytes that are read of it. "+
			"Shorten it, or move the block to the top.",
			w.show(path), cut)
	}
	w.filled = append(w.filled, f)
	return f.PutBlock(w.block(), text)
}

// lackingFrom leaves out the memories that the user's own text says already, as it does if they were imported from it.
func lackingFrom(ownText string, source guidance.Source) guidance.Source {
	own := loaded.Of(ownText, source.Home)
	return source.Where(func(m *db.Memory) bool { return !own.Holds(m.Text, false) })
}

func (w *guidanceWriter) render(path string, source guidance.Source, page guidance.Page) string {
	rendered := source.Render(page)
	if rendered.Omitted > 0 {
		w.Note("%s has no room for %d of %d memories. Critical rules come first, and hooks and searches still "+
			"find the rest.",
			w.show(path), rendered.Omitted, len(source.Memories))
	}
	return rendered.Text
}

func (in *Installer) show(path string) string {
	if relative, err := filepath.Rel(in.Project, path); err == nil && in.Project != "" {
		return filepath.ToSlash(relative)
	}
	return path
}

func (in *Installer) split(path string) (*userfile.File, userfile.Parts, error) {
	f, err := in.open(path)
	if err != nil {
		return nil, userfile.Parts{}, err
	}
	parts, err := f.Split(in.block())
	return f, parts, err
}

// putDocument writes a generated file, unless the user has one of their own there.
func (w *guidanceWriter) putDocument(path, front, body string) error {
	f, err := w.open(path)
	if err != nil {
		return err
	}

	w.filled = append(w.filled, f)
	err = f.PutDocument(w.block(), front, body)
	if errors.Is(err, userfile.ErrNotOurs) {
		w.Note("%s is your own file, so it was left as it is.", w.show(path))
		return nil
	}
	return err
}

// sweep takes our part out of the files that were not filled. Documents are generated, and the others the user's.
func (w *guidanceWriter) sweep(paths []string, documents bool) error {
	for _, path := range paths {
		if !w.mentionsUs(path) {
			continue
		}

		f, err := w.open(path)
		switch {
		case err != nil || slices.Contains(w.filled, f):
		case documents:
			err = f.RemoveDocument(w.block())
		default:
			err = f.RemoveBlock(w.block())
		}

		if err != nil {
			return err
		}
	}
	return nil
}

// skillFolder returns where a host looks for skills, or "". Hosts that share one get each skill once.
func (in *Installer) skillFolder(h host.Name) string {
	switch {
	case h == host.Claude:
		return in.place(h, "skills", ".claude/skills")
	case !Tested(h):
		return ""
	case in.Project == "":
		return filepath.Join(in.Home, ".agents", "skills")
	}
	return filepath.Join(in.Project, ".agents", "skills")
}

func (w *guidanceWriter) putSkills(h host.Name) error {
	folder := w.skillFolder(h)
	if folder == "" {
		return nil
	}

	for _, skill := range w.source.SkillFiles() {
		if err := w.putDocument(filepath.Join(folder, skill.Name, "SKILL.md"), skill.Front, skill.Body); err != nil {
			return err
		}
	}
	return nil
}

func (in *Installer) skillFiles(h host.Name) (paths []string) {
	for _, folder := range entries(in.skillFolder(h), "") {
		paths = append(paths, filepath.Join(folder, "SKILL.md"))
	}
	return paths
}

// entries lists the paths in a folder whose names have a prefix.
func entries(folder, prefix string) (paths []string) {
	all, _ := os.ReadDir(folder) // a folder that cannot be listed holds nothing to take out
	for _, entry := range all {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// hasBlock reports whether any of the files holds our block.
func (in *Installer) hasBlock(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		if !in.mentionsUs(path) {
			return false
		}
		_, parts, err := in.split(path)
		return parts.Found || err != nil
	})
}

// geminiFileNames returns the names that Gemini's settings give its guidance file.
func (in *Installer) geminiFileNames() (names []string) {
	setting := userfile.Path{"context", "fileName"}
	if j, err := in.openJSON(in.HookFile(host.Gemini)); err == nil {
		var name string
		if !j.Get(setting, &names) && j.Get(setting, &name) {
			names = []string{name}
		}
	}

	names = slices.DeleteFunc(names, func(name string) bool {
		return filepath.Base(name) != name || filepath.Ext(name) != ".md"
	})
	if len(names) == 0 {
		return []string{"GEMINI.md"}
	}
	return names
}
