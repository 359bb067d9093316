package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/session"
)

// This file guesses which files a tool will change, where the built-in rules cannot tell.

const maxScriptBytes = 128 << 10

// sweeps reports whether a command is a formatter, a generator, a patch or a package manager's change, whose files are not named.
// Only for those is it worth asking git twice, and believing that what changed meanwhile is their work.
func sweeps(runs []rules.Run) bool {
	signs := strings.Fields("black isort gofmt goimports rustfmt prettier clang-format autopep8 yapf fmt format " +
		"prettify --fix --write fix generate codegen install uninstall upgrade tidy lock")
	packageManagers := strings.Fields("npm pnpm yarn bun uv poetry cargo bundle composer go")

	return slices.ContainsFunc(runs, func(run rules.Run) bool {
		program := filepath.Base(run.Words[0])
		isInPlace := (program == "sed" || program == "perl") && slices.ContainsFunc(run.Words, func(word string) bool {
			return strings.HasPrefix(word, "-i") || strings.HasPrefix(word, "-pi")
		})
		if (isInPlace && len(run.Launchers) > 0) || program == "patch" || (program == "git" && slices.Contains(run.Words, "apply")) {
			return true // its files come from xargs, find or the patch
		}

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

// targets are the files that commands change. AreUnknown is set if one finds its files as it runs.
type targets struct {
	Paths      []string
	AreUnknown bool
}

// namedByCommands guesses at the paths that programs change by themselves: a folder that a scaffolder is told to make,
// and the files that a script names if it writes at all.
func namedByCommands(call *session.Call, runs []rules.Run) (named targets) {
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
					named.Paths = append(named.Paths, at(name))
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
				named.Paths = append(named.Paths, at(name))
			}
			named.AreUnknown = named.AreUnknown || holdsAny(script, "glob(", "globSync", "walk(", "readdir", "listdir")
		}
	}
	return named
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
	return holdsAny(script, "write", "'w'", `"w"`, "mkdir", "makedirs", "move(", "rename", "sed -i", "-pi", "inplace")
}

func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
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

// bringsBackStash reports whether a command brings in changes that may be anybody's.
func bringsBackStash(run rules.Run) bool {
	return filepath.Base(run.Words[0]) == "git" && slices.Contains(run.Words, "stash") &&
		slices.ContainsFunc(run.Words, func(word string) bool { return word == "pop" || word == "apply" || word == "branch" })
}

func movesOfPatch(call *session.Call) (moves []rules.Move) {
	for _, file := range call.Event.Tool.Files {
		if file.MovedFrom != "" {
			moves = append(moves, rules.Move{
				From: fspath.Real(call.Absolute(file.MovedFrom)),
				To:   fspath.Real(call.Absolute(file.Path)),
			})
		}
	}
	return moves
}
