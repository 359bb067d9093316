package transcript

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Folder is a place where an agent keeps transcripts, as in the npm tool's sources.json.
type Folder struct {
	Agent, Path string
	// Glob defaults to every JSON Lines file below Path, compressed or not.
	Glob string
}

// DefaultFolders returns the hosts' own folders.
func DefaultFolders(home string, getenv func(string) string) []Folder {
	claude := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	codex := cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	data := cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))

	return []Folder{
		{Agent: Claude, Path: filepath.Join(claude, "projects")},
		{Agent: Claude, Path: filepath.Join(claude, "transcripts")},
		{Agent: Codex, Path: filepath.Join(codex, "sessions")},
		{Agent: Codex, Path: filepath.Join(codex, "archived_sessions")},
		{
			Agent: Gemini,
			Path:  filepath.Join(cmp.Or(getenv("GEMINI_CLI_HOME"), home), ".gemini", "tmp"),
			Glob:  "*/chats/**/*.{jsonl,json}",
		},
		{Agent: OpenCode, Path: filepath.Join(data, "opencode"), Glob: "opencode*.db"},
		copilotFolder(home, getenv),
	}
}

// Find lists the transcripts in a folder, each before those of its subagents.
// A session narrows a database. With an error come the sources that could be listed.
func (f Folder) Find(ctx context.Context, session string) ([]Source, error) {
	if info, err := os.Stat(f.Path); errors.Is(err, fs.ErrNotExist) || (err == nil && !info.IsDir()) {
		return nil, nil
	}

	glob := cmp.Or(f.Glob, "**/*.{jsonl,jsonl.zst}")
	names, err := doublestar.Glob(os.DirFS(f.Path), glob, doublestar.WithFilesOnly())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}

	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	})
	var sources []Source
	var problems []error

	for _, name := range names {
		path := filepath.Join(f.Path, name)
		isSecondForm := currentForm(path) != path
		if !isSecondForm && !slices.Contains(strings.Split(name, "/"), "tool-results") {
			found, err := At(ctx, f.Agent, path, session)
			sources = append(sources, found...)
			if !errors.Is(err, fs.ErrNotExist) {
				problems = append(problems, err)
			}
		}
	}

	return sources, errors.Join(problems...)
}

// At returns the transcript in a file, or those in a database. It does not open a file of another kind.
func At(ctx context.Context, agent, path, session string) ([]Source, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(currentForm(path))
	}
	if err != nil {
		return nil, err
	}

	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case filepath.Ext(path) == ".db":
		sources, err := inDatabase(path, func(pool *sql.DB) ([]Source, error) {
			return openCodeSessions(ctx, pool, path, session)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return sources, nil
	}

	return []Source{{
		Agent:    agent,
		Path:     path,
		Modified: info.ModTime(),
		Stamp:    fmt.Sprint(info.Size(), "/", info.ModTime().UnixNano()),
	}}, nil
}

// Subagents returns the folders with the logs of the subagents that a log's session started.
func Subagents(source Source, facts Facts) (folders []Folder) {
	dir := filepath.Dir(source.Path)
	isName := func(id string) bool { return id != "" && !strings.ContainsAny(id, `./\*?[]{}`) }
	switch facts.Host {
	case Claude:
		folders = append(folders, Folder{
			Agent: source.Agent,
			Path:  filepath.Join(strings.TrimSuffix(source.Path, ".jsonl"), "subagents"),
		})
	case Gemini:
		if isName(facts.Session) {
			folders = append(folders, Folder{Agent: source.Agent, Path: filepath.Join(dir, facts.Session)})
		}
	case Codex: // a subagent may start on a later day, and so in another folder
		if root := filepath.Join(dir, "..", "..", ".."); filepath.Base(root) == "sessions" {
			for _, id := range facts.Spawned {
				if isName(id) {
					folders = append(folders, Folder{
						Agent: source.Agent,
						Path:  root,
						Glob:  "*/*/*/rollout-*" + id + ".{jsonl,jsonl.zst}",
					})
				}
			}
		}
	}

	return folders
}

// Identity names a conversation. It outlasts a move of the file, if the file is named after its session.
func Identity(source Source, facts Facts) string {
	const telling = 8 // Gemini puts this much of the id in the name
	name := filepath.Base(plainPath(source.Path))
	switch {
	case facts.Host == OpenCode:
		return OpenCode + "\n" + facts.Session
	case len(facts.Session) >= telling && strings.Contains(name, facts.Session[:telling]):
		return facts.Host + "\n" + name
	}
	return plainPath(source.Path)
}
