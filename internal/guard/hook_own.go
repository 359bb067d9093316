package guard

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/own"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// This file follows which changes are the session's own.

const (
	maxRunningTools, maxSightings = 8, 64
	maxScriptBytes                = 128 << 10
	// gitPatience is how long git may take to show the saved versions of one command's files.
	gitPatience = 3 * time.Second
)

// ownState is the guard's part of a session's state.
type ownState struct {
	own.Work
	Running []runningTool `json:",omitempty"`
}

// runningTool is a tool between its two events.
type runningTool struct {
	Call      string
	Sightings []own.Sighting `json:",omitempty"`
	// Sweeps is the top of the checkout, if the tool may change any file there. Uncommitted lists those that
	// differed from the last commit before it.
	Sweeps      string   `json:",omitempty"`
	Uncommitted []string `json:",omitempty"`
}

func ownStateOf(call *session.Call) *ownState { return session.OwnState[ownState](call, "own") }

// SightFiles is the step that looks at the files that the event's tool may change.
func SightFiles(call *session.Call) {
	action := call.Event.Tool.Action
	if action != host.Edit && action != host.Shell {
		return
	}

	state := ownStateOf(call)
	tool := runningTool{Call: call.ToolCallID()}
	verdict := BuiltInVerdict(call)
	paths := slices.Concat(call.EditedPaths(), verdict.Writes, verdict.Made, namedByCommands(call, verdict.Runs))

	if root := call.CheckoutAt(call.Absolute(call.Event.Tool.Dir)).Repository.Root; root != "" && sweeps(verdict.Runs) {
		if names, err := worktree.Uncommitted(call.Ctx, root); err == nil && len(names) <= 10*maxSightings {
			tool.Sweeps = root
			tool.Uncommitted = names
			paths = append(paths, state.Paths()...)
		}
	}

	state.CheckFolders()
	for _, move := range verdict.Moves {
		if !state.Owns(move.From, savedVersions(call), false) && isStorable(call, move.To) {
			tool.Sightings = append(tool.Sightings, own.Sighting{Path: move.To, TakesOthers: true})
		}
	}

	paths = lists.Distinct(paths)
	for _, path := range paths[:min(len(paths), maxSightings)] {
		if filepath.IsAbs(path) && isStorable(call, path) {
			tool.Sightings = append(tool.Sightings, state.Sight(fspath.Real(path)))
		}
	}

	state.Running = slices.DeleteFunc(state.Running, func(r runningTool) bool { return r.Call == tool.Call })
	state.Running = lists.Last(append(state.Running, tool), maxRunningTools)
}

func isStorable(call *session.Call, path string) bool {
	storable, _ := redact.StorableWith(call.Secrets, path)
	return storable == path
}

// NoteChanges is the step that records what the event's tool has changed.
func NoteChanges(call *session.Call) {
	state := ownStateOf(call)
	i := slices.IndexFunc(state.Running, func(r runningTool) bool { return r.Call == call.ToolCallID() })
	if i < 0 {
		return
	}
	tool := state.Running[i]
	state.Running = slices.Delete(state.Running, i, i+1)

	if call.Event.Tool.Action == host.Edit && call.Event.Tool.Ending != host.Exited {
		return // it changed nothing, so whatever has changed is somebody else's
	}

	if tool.Sweeps != "" {
		names, _ := worktree.Uncommitted(call.Ctx, tool.Sweeps) // without them, nothing more is the session's
		for _, name := range names {
			if !slices.Contains(tool.Uncommitted, name) && len(tool.Sightings) < 5*maxSightings {
				tool.Sightings = append(tool.Sightings, own.Sighting{
					Path:   filepath.Join(tool.Sweeps, name),
					Before: own.Committed,
				})
			}
		}
	}

	state.Note(tool.Sightings)
}

// sweeps reports whether a command is a formatter, a generator or a package manager's change, whose files are not named.
// Only for those is it worth asking git twice, and believing that what changed meanwhile is their work.
func sweeps(runs []rules.Run) bool {
	signs := strings.Fields("black isort gofmt goimports rustfmt prettier clang-format autopep8 yapf fmt format " +
		"prettify --fix --write fix generate codegen install uninstall upgrade tidy lock")
	packageManagers := strings.Fields("npm pnpm yarn bun uv poetry cargo bundle composer go")

	return slices.ContainsFunc(runs, func(run rules.Run) bool {
		program := filepath.Base(run.Words[0])
		if slices.Contains([]string{"git", "grep", "rg", "echo", "cat", "ls", "pip", "apt-get"}, program) {
			return false
		}
		if slices.Contains(packageManagers, program) && len(run.Words) > 1 &&
			slices.Contains([]string{"i", "add", "remove", "update", "get"}, run.Words[1]) {
			return true
		}
		return slices.Contains(signs, program) || slices.ContainsFunc(run.Words[1:], func(word string) bool {
			return slices.Contains(signs, word[strings.LastIndexByte(word, ':')+1:]) // as in lint:fix
		})
	})
}

// namedByCommands guesses at the paths that programs change by themselves: a folder that a scaffolder is told to make,
// and the files that a script names if it writes at all.
func namedByCommands(call *session.Call, runs []rules.Run) (paths []string) {
	for _, run := range runs {
		if run.Dir == "" {
			continue
		}
		at := func(name string) string {
			if filepath.IsAbs(name) {
				return name
			}
			return filepath.Join(run.Dir, name)
		}

		operands := slices.DeleteFunc(slices.Clone(run.Words[1:]), func(word string) bool { return !isPlainName(word) })
		if slices.ContainsFunc(run.Words, isMakingWord) {
			for _, name := range operands {
				if !fspath.Exists(at(name)) {
					paths = append(paths, at(name))
				}
			}
		}

		if !isInterpreter(run.Words[0]) {
			continue
		}
		script := call.Event.Tool.Command // it holds inline code, and a script that it has just written
		if len(operands) > 0 && !worktree.Sensitive(operands[0]) {
			script += textfile.Start(at(operands[0]), maxScriptBytes)
		}
		if writes(script) {
			for _, name := range slices.Concat(operands, quotedNames(script)) {
				paths = append(paths, at(name))
			}
		}
	}
	return paths
}

func isMakingWord(word string) bool {
	return strings.HasPrefix(word, "create") || strings.HasPrefix(word, "start") ||
		slices.Contains([]string{"new", "init", "venv", "virtualenv", "sphinx-quickstart", "degit"}, word)
}

func isInterpreter(program string) bool {
	name := strings.TrimRight(filepath.Base(program), "0123456789.")
	return slices.Contains([]string{"python", "node", "ruby", "perl", "php", "sh", "bash", "bun", "deno", "tsx"}, name)
}

func writes(script string) bool {
	return slices.ContainsFunc([]string{"write", "'w'", `"w"`, "mkdir", "makedirs", "sed -i", "-pi", "inplace"},
		func(sign string) bool { return strings.Contains(script, sign) })
}

// quotedNames returns the strings of a script that could be a file's name.
func quotedNames(script string) (names []string) {
	for piece := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == '\'' || r == '"' }) {
		if isPlainName(piece) && strings.ContainsAny(piece, "./") && len(piece) > 2 {
			names = append(names, piece)
		}
	}
	return names
}

func isPlainName(word string) bool {
	return word != "" && len(word) < 300 && word[0] != '-' && !strings.ContainsAny(word, " \t\n\\$*?(){}[]<>=,;:…")
}

// ownership answers the built-in rules' question of whether a path holds only this session's work. It reads the
// session's state when it is first asked, since few commands discard anything.
func ownership(call *session.Call) func(path string, keepsStaged bool) bool {
	return func(path string, keepsStaged bool) bool {
		work := session.Once(call, "own work", func() *own.Work {
			call.PeekState()
			return &ownStateOf(call).Work
		})
		return work.Owns(filepath.FromSlash(path), savedVersions(call), keepsStaged)
	}
}

// savedVersions asks git what it holds of a file.
func savedVersions(call *session.Call) own.Saved {
	deadline := session.Once(call, "deadline for saved versions", func() time.Time { return time.Now().Add(gitPatience) })

	return func(path string) (committed, staged own.Version) {
		repo, isInRepository := gitstate.Open(call.Ctx, filepath.Dir(path), deadline)
		if !isInRepository {
			return own.Absent, own.Absent
		}
		return savedVersion(repo, "HEAD", path), savedVersion(repo, "", path)
	}
}

func savedVersion(repo *gitstate.Repo, revision, path string) own.Version {
	content, isThere, err := repo.Content(revision, filepath.ToSlash(path))
	switch {
	case err != nil:
		return "unread" // which no file has been through
	case !isThere:
		return own.Absent
	}
	return own.VersionOf([]byte(content))
}
