package checks

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// What a command comes down to, once package scripts and make targets are followed.

// step is a program and its arguments.
type step []string

// packageFile is what matters here of a package.json.
type packageFile struct {
	Scripts        map[string]string
	PackageManager string
	Workspaces     json.RawMessage
}

func (s survey) packageIn(dir string) (manifest packageFile) {
	// It goes on past a script that is no text, as comments may be.
	_ = json.Unmarshal([]byte(s.text(path.Join(dir, "package.json"))), &manifest)
	return manifest
}

func (s survey) makefileText() string { return s.text("GNUmakefile", "Makefile", "makefile") }

// steps returns what a command runs in a folder of the project.
func (s survey) steps(command, dir string) []step {
	f := follower{scripts: s.packageIn(dir).Scripts, followed: map[string]bool{}}
	if dir == "." {
		f.makefile = strings.ReplaceAll(strings.ReplaceAll(s.makefileText(), "\r", ""), "\\\n", " ")
	}
	return f.command(command)
}

// follower follows each script and target once.
type follower struct {
	scripts  map[string]string
	makefile string
	followed map[string]bool
}

func (f follower) command(text string) (steps []step) {
	for _, words := range simpleCommands(text) {
		program, args := path.Base(words[0]), words[1:]
		scripts := f.scriptsRunBy(program, args)

		switch {
		case program == "make" && f.makefile != "" && !slices.Contains(args, "-C"):
			for _, target := range args {
				steps = append(steps, f.target(target)...)
			}
		case len(scripts) > 0:
			// Arguments go to the script's last command, as in `npm run eslint -- --fix`.
			extra := ""
			if at := slices.Index(args, scripts[0]); at >= 0 && isPackageManager(program) {
				passed := slices.DeleteFunc(slices.Clone(args[at+1:]), func(arg string) bool { return arg == "--" })
				extra = " " + strings.Join(passed, " ")
			}
			for _, name := range scripts {
				steps = append(steps, f.script(name, extra)...)
			}
		default:
			steps = append(steps, withoutLaunchers(words))
		}
	}
	return steps
}

func isPackageManager(program string) bool {
	return slices.Contains([]string{"pnpm", "yarn", "bun", "npm"}, program)
}

// scriptsRunBy returns the scripts of this package that a command runs.
func (f follower) scriptsRunBy(program string, args []string) (names []string) {
	if isPackageManager(program) && !append(step{program}, args...).reachesPackages() {
		at := slices.IndexFunc(args, func(arg string) bool { return arg != "run" && !strings.HasPrefix(arg, "-") })
		if at >= 0 && f.scripts[args[at]] != "" && (program != "bun" || args[0] != "test") {
			return []string{args[at]}
		}
		if at < 0 || !strings.HasPrefix(args[at], "/") {
			return nil
		}

		pattern, err := regexp.Compile(strings.Trim(args[at], "/")) // pnpm runs all that match
		names = slices.Sorted(maps.Keys(f.scripts))
		return slices.DeleteFunc(names, func(name string) bool { return err != nil || !pattern.MatchString(name) })
	}

	if slices.Contains([]string{"run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently"}, program) {
		for _, name := range slices.Sorted(maps.Keys(f.scripts)) {
			if slices.ContainsFunc(args, func(arg string) bool { return namesScript(arg, name) }) {
				names = append(names, name)
			}
		}
	}
	return names
}

// namesScript reads an argument of a program that runs several scripts: "lint:*", "npm:lint" or "npm run lint".
func namesScript(arg, name string) bool {
	manager, rest, found := strings.Cut(strings.Replace(arg, " run ", ":", 1), ":")
	if found && isPackageManager(manager) {
		arg = rest
	}
	matches, _ := path.Match(arg, name)
	return matches
}

func (f follower) script(name, extra string) []step {
	if f.followed["script "+name] {
		return nil
	}
	f.followed["script "+name] = true
	return slices.Concat(
		f.command(f.scripts["pre"+name]),
		f.command(f.scripts[name]+extra),
		f.command(f.scripts["post"+name]),
	)
}

func (f follower) target(name string) (steps []step) {
	if f.followed["target "+name] {
		return nil
	}
	f.followed["target "+name] = true

	const restOfLine, recipe = `[ \t]*:([^=\n#]*)(?:#.*)?$`, `((?:\n(?:[\t#].*)?)*)`
	rule := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + restOfLine + recipe)
	for _, match := range rule.FindAllStringSubmatch(f.makefile, -1) {
		prerequisites, inline, _ := strings.Cut(match[1], ";")
		for _, prerequisite := range strings.Fields(prerequisites) {
			steps = append(steps, f.target(prerequisite)...)
		}
		for line := range strings.Lines(inline + match[2]) {
			steps = append(steps, f.command(f.withVariables(strings.TrimLeft(line, " \t@-+")))...)
		}
	}
	return steps
}

// withVariables puts in the values that the Makefile sets. Any other variable is taken for its name in lower case,
// which makes make of $(MAKE) and go of $(GO).
func (f follower) withVariables(line string) string {
	line = regexp.MustCompile(`\$[({]\w+[)}]`).ReplaceAllStringFunc(line, func(use string) string {
		name := use[2 : len(use)-1]
		if set := regexp.MustCompile(`(?m)^` + name + `\s*[:?]?=(.*)$`).FindStringSubmatch(f.makefile); set != nil {
			return strings.TrimSpace(set[1])
		}
		return strings.ToLower(name)
	})
	return strings.ReplaceAll(line, "$$", "$")
}

// simpleCommands returns the words of each command in a shell line.
func simpleCommands(text string) (commands []step) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return slices.DeleteFunc([]step{strings.Fields(text)}, func(words step) bool { return len(words) == 0 })
	}

	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall {
			var words step
			for _, word := range call.Args {
				words = append(words, strings.Trim(text[word.Pos().Offset():word.End().Offset()], `"'`))
			}
			for len(words) > 0 && (words[0] == "cross-env" || words[0] == "env" || strings.Contains(words[0], "=")) {
				words = words[1:]
			}
			if len(words) > 0 {
				commands = append(commands, words)
			}
		}
		return true
	})
	return commands
}

// withoutLaunchers spells a step the same however its program is found.
func withoutLaunchers(words step) step {
	launchers := []string{"npx", "bunx", "pnpm", "yarn", "exec", "uv", "poetry", "bundle", "run",
		"python", "python3", "-m"}
	for len(words) > 1 && slices.Contains(launchers, path.Base(words[0])) && !words.reachesPackages() {
		words = words[1:]
	}
	return append(step{path.Base(words[0])}, words[1:]...)
}

func (s step) has(words ...string) bool {
	return slices.ContainsFunc(s, func(word string) bool { return slices.Contains(words, word) })
}

// reachesPackages reports whether a step runs something in the packages of a workspace.
func (s step) reachesPackages() bool {
	if !isPackageManager(s[0]) {
		return s.has("turbo", "nx", "lerna", "wsrun", "moon", "lage")
	}
	return s.has("-r", "--recursive", "-F", "-ws", "workspaces", "workspace", "-C", "--dir", "--cwd", "--prefix") ||
		slices.ContainsFunc(s, func(word string) bool {
			return strings.HasPrefix(word, "--filter") || strings.HasPrefix(word, "--workspace")
		})
}

// rewritingFlags make most tools change the files that they look at.
func rewritingFlags() []string {
	return []string{"--fix", "--fix=true", "--fix-only", "--write", "--apply", "--apply-unsafe",
		"--in-place", "--autocorrect", "--auto-correct", "--autocorrect-all",
		"--updateSnapshot", "--update-snapshots", "--snapshot-update"}
}

// rewrites reports whether a step changes the project's files.
func (s step) rewrites() bool {
	onlyLooks := s.has("--check", "--check-only", "--diff", "--dry-run", "--verify-no-changes", "--test", "-check")
	switch {
	case s.has("echo", "printf"):
		return false
	case s.has(rewritingFlags()...):
		return true
	case s.has("prettier", "gofmt", "goimports", "gofumpt", "shfmt"):
		return s.has("-w")
	case s.has("jest", "vitest"):
		return s.has("-u", "--update")
	case s.has("rubocop"):
		return s.has("-a", "-A")
	case s.has("sed", "clang-format", "yapf", "autopep8"):
		return s.has("-i")
	case s.has("go", "cargo", "ruff", "deno", "dprint", "dotnet", "mix", "terraform", "golangci-lint"):
		return s.has("fmt", "format", "fix") && !onlyLooks || s.has("tidy") && !s.has("-diff")
	case s.has("pre-commit"):
		return s.has("run") // its usual hooks mend what they find
	}
	return slices.Contains([]string{"black", "isort", "rustfmt", "oxfmt"}, s[0]) && !onlyLooks && !s.has("-c")
}

// watches reports whether a step would wait for changes for ever.
func (s step) watches() bool {
	return s.has("--watch", "--watchAll") || (s[0] == "vitest" && s.has("watch", "--ui"))
}

func (s step) String() string { return strings.Join(s, " ") }
