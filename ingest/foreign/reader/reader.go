package reader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
)

// ErrUnknown is the error for a path whose format was not named and is not recognised.
var ErrUnknown = errors.New("its format is not recognised")

// Formats lists the names of the formats.
func Formats() []string {
	return []string{string(foreign.AgentDB), string(foreign.Engram), string(foreign.ClaudeMem),
		string(foreign.ClaudeMemory), string(foreign.Mem0), string(foreign.Markdown)}
}

// tabular is a format that is a database or its JSON export.
type tabular struct {
	format foreign.Format
	// inFolder matches its files in the tool's own folder or in a project's, best first.
	inFolder []string
	// accepts words what it reads, for an error.
	accepts    string
	recognises func(outline map[string]row) bool
	read       func(context.Context, tables, foreign.Sink) error
}

func tabulars() []tabular {
	has := func(outline map[string]row, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, found := outline[name]
			return found
		})
	}

	isClaudeMem := func(o map[string]row) bool {
		return has(o, "sdk_sessions", "session_summaries") || (has(o, "summaries") && has(o, "observations")) ||
			slices.ContainsFunc([]string{"narrative", "memory_session_id", "sdk_session_id"}, o["observations"].has)
	}
	isEngram := func(o map[string]row) bool {
		return !isClaudeMem(o) && (o["observations"].has("content") ||
			(has(o, "observations") && has(o, "prompts", "user_prompts")))
	}
	return []tabular{
		{foreign.AgentDB, []string{"{,agentdb/,_meta/agentdb/}agent.db", "{,agentdb/,_meta/agentdb/}agent.db.json"},
			"agent.db or agent.db.json",
			func(o map[string]row) bool { return has(o, "learnings") }, readAgentDB},
		{foreign.ClaudeMem, []string{"claude-mem.db"}, "claude-mem.db or its JSON export", isClaudeMem, readClaudeMem},
		{
			foreign.Engram,
			[]string{"engram.db", "{,.engram/}chunks/*.jsonl.gz"},
			"engram.db, its JSON export or a .engram folder",
			isEngram,
			readEngram,
		},
		{foreign.Mem0, []string{"memories.jsonl.gz"},
			"a JSON listing of memories, the plugin's Markdown export or an OpenMemory backup",
			func(o map[string]row) bool { return len(mem0Lists(o)) > 0 }, readMem0},
	}
}

func (t tabular) filesIn(folder string) []string {
	for _, pattern := range t.inFolder {
		if files := glob(folder, pattern); len(files) > 0 {
			return files
		}
	}
	return nil
}

func (t tabular) readFile(ctx context.Context, file string, to foreign.Sink) error {
	from, err := openTables(ctx, file)
	if err != nil {
		return fmt.Errorf("%w (--from %s reads %s)", err, t.format, t.accepts)
	}

	if t.recognises(from.outline()) {
		err = t.read(ctx, from, to)
	} else if other := formatOf(from); other != "" {
		err = fmt.Errorf("%s looks like data of %s, not of %s: leave out --from", file, other, t.format)
	} else {
		err = fmt.Errorf("%s is not data of %s: give %s", file, t.format, t.accepts)
	}
	return errors.Join(err, from.close())
}

func formatOf(from tables) foreign.Format {
	for _, t := range tabulars() {
		if t.recognises(from.outline()) {
			return t.format
		}
	}
	return ""
}

// Open prepares to read a location. An empty format is detected, and an empty path is the tool's usual one.
func (m Machine) Open(ctx context.Context, at foreign.Location) (source foreign.Source, err error) {
	if at.Format != "" && !slices.Contains(Formats(), string(at.Format)) {
		return source, fmt.Errorf("unknown format %q: use %s", at.Format, strings.Join(Formats(), ", "))
	}

	if at.Path == "" {
		if at.Path, err = m.usualPath(at.Format); err != nil {
			return source, err
		}
	} else if !filepath.IsAbs(at.Path) {
		at.Path = filepath.Join(m.Dir, at.Path)
	}

	at.Path = filepath.Clean(at.Path)
	if _, err := os.Stat(at.Path); errors.Is(err, fs.ErrNotExist) {
		return source, fmt.Errorf("%s does not exist", at.Path)
	} else if err != nil {
		return source, err
	}

	if at.Format == "" {
		if at.Format, err = detect(ctx, at.Path); err != nil {
			return source, err
		}
	}

	source.Location = at
	files := m.bind(&source)
	if len(files) == 0 {
		return source, fmt.Errorf("%s holds no files of %s: name the file itself", at.Path, at.Format)
	}
	return source, nil
}

// bind gives a source its reader and its project, and returns the files that it will read.
func (m Machine) bind(s *foreign.Source) (files []string) {
	list := func(inFolder func(string) []string) []string {
		if isFolder(s.Path) {
			return inFolder(s.Path)
		}
		return []string{s.Path}
	}

	switch {
	case s.Format == foreign.Markdown:
		place := foreign.Place{Global: m.isUsersOwn(s.Path)}
		files = list(guidanceFiles)
		if !place.Global {
			s.Root = rootAround(s.Path)
		} else if slices.Contains(m.agentFolders(), s.Path) {
			files = append(glob(s.Path, guidanceNames),
				glob(s.Path, "rules/**/*.md")...) // the rest is plugins and history
		}

		s.Read = func(_ context.Context, to foreign.Sink) error {
			held := &heldItems{Sink: to}
			if err := readFiles(files, guidance{s.Root, place, held}.read); err != nil {
				return err
			}
			return held.release()
		}
	case s.Format == foreign.ClaudeMemory:
		files = list(memoryFiles)
		s.Read = func(_ context.Context, to foreign.Sink) error {
			held := &heldItems{Sink: to}
			if err := readFiles(files, autoMemory{m.mainRoot(), map[string]foreign.Place{}, held}.read); err != nil {
				return err
			}
			return held.release()
		}
	case s.Format == foreign.Mem0 && isPluginExport(s.Path):
		files = []string{s.Path}
		s.Read = func(_ context.Context, to foreign.Sink) error { return readMem0Markdown(s.Path, to) }
	default:
		t := tabulars()[slices.IndexFunc(tabulars(), func(t tabular) bool { return t.format == s.Format })]
		files = list(t.filesIn)
		if len(files) > 0 {
			if root, found := strings.CutSuffix(filepath.Dir(files[0]), filepath.FromSlash("/_meta/agentdb")); found {
				s.Root = root
			}
		}

		s.Read = func(ctx context.Context, to foreign.Sink) error {
			for _, file := range files {
				if err := t.readFile(ctx, file, to); err != nil {
					return err
				}
			}
			return nil
		}
	}

	s.Files = files
	return files
}

// guidanceFiles lists a project's guidance, or else all Markdown in a folder such as .cursor/rules.
func guidanceFiles(folder string) []string {
	if files := append(rootGuidance(folder), nestedGuidance(folder)...); len(files) > 0 || isProjectRoot(folder) {
		return files
	}
	return glob(folder, "**/*.{md,mdc}")
}

func isProjectRoot(folder string) bool { return fspath.Exists(filepath.Join(folder, ".git")) }

// rootAround returns the checkout that a path lies in, or the path if it is a folder with guidance of its own.
func rootAround(path string) string {
	folder := path
	if !isFolder(path) {
		folder = filepath.Dir(path)
	}

	for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isProjectRoot(dir) {
			return dir
		}
	}

	if isFolder(path) && len(rootGuidance(path)) > 0 {
		return path
	}
	return ""
}

// mainRoot returns the working project's main checkout, which its worktrees share their notes with.
func (m Machine) mainRoot() string {
	if checkout, found := project.Locate(m.Dir); found && filepath.Base(checkout.CommonDir) == ".git" {
		return filepath.Dir(checkout.CommonDir)
	}
	return m.root()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isFolder is unlike fspath.IsFolder in that it takes a relative path too.
func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func hasContent(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() > 0
}
