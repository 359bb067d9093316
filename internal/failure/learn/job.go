package learn

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell/cmdline"
)

// job is one step of a command line, read for what it is meant to do.
type job struct {
	Text, Dir string
	// Launcher holds the words that only start the tool, such as "python -m" or "npx", and the tool as it was spelled.
	Launcher []string
	// Tool is the program that does the work, without its folder and version.
	Tool string
	// Operands are the words that are no flag and no flag's value: a subcommand, and the targets.
	Operands []string `json:",omitempty"`
	// Flags includes their values, and Variables has only names.
	Flags, Variables []string `json:",omitempty"`
	// Program is the text of a program that the command brings with it.
	Program string `json:",omitempty"`
}

const (
	maxProgramBytes = 16 << 10

	interpreters = "python py pypy node ruby perl php sh bash zsh"
	// wrappers start the command after their own flags. So do runners, after "run" or "exec".
	wrappers = "sudo env time timeout nice xvfb-run npx bunx uvx pnpx"
	runners  = "uv poetry pipenv pdm hatch pipx conda mamba micromamba pixi bundle mise asdf direnv rye"
	// packageManagers run the scripts of a package, which "run" may or may not precede.
	packageManagers = "npm pnpm yarn bun"
)

func jobOf(step cmdline.Step) job {
	invocation := cmdline.InvocationOf(step.Text)
	j := job{Text: step.Text, Dir: step.Dir, Variables: invocation.Variables}
	if len(invocation.Words) == 0 {
		return j
	}

	start := toolIndex(invocation.Words)
	j.Launcher = invocation.Words[:start+1]
	j.Tool = toolName(invocation.Words[start])
	for _, word := range j.Launcher {
		if name, _, isAssignment := strings.Cut(word, "="); isAssignment && !isFlag(word) {
			j.Variables = append(j.Variables, name)
		}
	}

	args := invocation.Words[start+1:]
	if listed(packageManagers, j.Tool) && len(args) > 1 && args[0] == "run" {
		args = args[1:]
	}
	j.Program = invocation.Input
	if listed(interpreters, j.Tool) && len(args) > 1 && listed("-c -e -r --eval", args[0]) {
		j.Program = args[1]
		args = args[2:]
	}
	if j.Program != "" {
		j.Program = j.Program[:min(len(j.Program), maxProgramBytes)]
		j.Text = strings.Join(j.Launcher, " ") + " …"
	}

	j.sortArguments(args)
	return j
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

// toolIndex returns the position of the tool among a command's words.
func toolIndex(words []string) int {
	at := 0
	for at+1 < len(words) {
		name := toolName(words[at])
		next := words[at+1]

		after := at + 2
		switch {
		case listed(wrappers, name):
			after = at + 1
		case listed(interpreters, name) && next == "-m":
		case listed(interpreters, name) && isScriptOfATool(words[at+1:]):
			after = at + 1
		case listed(runners, name) && listed("run exec", next):
		case listed(packageManagers, name) && listed("exec dlx x", next):
		default:
			return at
		}

		for after < len(words) && (strings.IndexAny(words[after], "-0123456789") == 0 ||
			strings.Contains(words[after], "=") || listed("-n --name --with --project", words[after-1])) {
			after++
		}
		if after == len(words) {
			return at
		}
		at = after
	}
	return at
}

// isScriptOfATool tells "manage.py test" and "bin/test", which are tools, from a script that is itself the job.
func isScriptOfATool(words []string) bool {
	hasOperands := slices.ContainsFunc(words[1:], func(word string) bool { return !isFlag(word) })
	return !isFlag(words[0]) && (hasOperands || filepath.Ext(words[0]) == "")
}

// toolName drops what differs between installations of one tool: python3.12 is python, and ./gradlew is gradle.
func toolName(word string) string {
	name := strings.TrimSuffix(filepath.Base(word), ".exe")
	if listed("gradlew mvnw", name) {
		return strings.TrimSuffix(name, "w")
	}
	if bare := strings.TrimRight(name, "0123456789.-"); bare != "" {
		return bare
	}
	return name
}

// sortArguments tells operands from flags. A word after a flag is its value, unless it looks like a target.
func (j *job) sortArguments(args []string) {
	for i, arg := range args {
		followsFlag := i > 0 && strings.HasPrefix(args[i-1], "-") && args[i-1] != "--" &&
			!strings.Contains(args[i-1], "=") && !listed(quietFlags, args[i-1])
		isValue := followsFlag && (!isTarget(arg) || listed(selectors+" "+exclusions+" "+pathFlags, args[i-1]))

		switch {
		case arg == "--" || listed(quietFlags, arg):
		case isFlag(arg):
			j.Flags = append(j.Flags, arg)
		case isSetting(arg) && !followsFlag:
			name, _, _ := strings.Cut(arg, "=")
			j.Variables = append(j.Variables, name)
		case isValue:
			j.Flags[len(j.Flags)-1] += " " + arg
		default:
			j.Operands = append(j.Operands, arg)
		}
	}
}

const (
	// quietFlags change only how much is printed, or how soon a run stops.
	quietFlags = "-v -vv -vvv --verbose -q -qq --quiet --silent --no-color --no-colors --color=never -s -x --tb=short " +
		"--tb=long --tb=line -count=1 --nocapture"
	// selectors narrow a run to some tests, and exclusions leave out tests or checks.
	selectors  = "-k -run -t -g --grep --filter --tests --test-name-pattern --testNamePattern -Dtest"
	exclusions = "-skip --skip --deselect --ignore --exclude -DskipTests -Dmaven.test.skip --no-verify " +
		"--passWithNoTests --skipLibCheck --ignore-errors --exit-zero --force -f -w -Wno-error --help -h --version " +
		"--dry-run --collect-only --co --list --no-run --cap-lints --max-warnings"
	// pathFlags take a path that is not what the job is about.
	pathFlags = "-o -cp -classpath -I -L -C -d --config --settings --rootdir --prefix --manifest-path --env-file"
)

// isSetting knows a variable that is given as an argument, as make takes them.
func isSetting(word string) bool {
	name, _, hasValue := strings.Cut(word, "=")
	return hasValue && name == strings.ToUpper(name) && len(identifiers(name)) == 1 && !isFlag(name)
}

// isTarget reports whether a word looks like a file, a package or a test's label, and not like a subcommand.
func isTarget(word string) bool {
	return strings.ContainsAny(word, "/.") && !strings.Contains(word, "=") && !strings.Contains(word, " ") &&
		strings.Trim(word, "0123456789.") != "" || word == "."
}

// verbs returns the operands that say what to do, and targets those that say to what.
func (j job) verbs() []string { return slices.DeleteFunc(slices.Clone(j.Operands), isTarget) }

func (j job) targets() []string {
	return slices.DeleteFunc(slices.Clone(j.Operands), func(word string) bool { return !isTarget(word) })
}

// place returns the file or folder that a target lies in.
func (j job) place(target string) string {
	target, _, _ = strings.Cut(target, "::")
	target = strings.TrimSuffix(target, "...")
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(j.Dir, target)
}

// covers reports whether one of the job's targets is, or holds, a target of another job.
func (j job) covers(other job, target string) bool {
	return slices.ContainsFunc(j.targets(), func(own string) bool {
		if strings.Contains(own, "::") {
			return own == target
		}

		// A test's file may be given as a dotted label: shop/test_fee.py is shop.test_fee.
		isLabel := strings.Contains(target, "/") && !strings.Contains(own, "/") &&
			slices.Contains(strings.Split(own, ".")[1:], stemOf(target))
		return isLabel || fspath.Within(j.place(own), other.place(target))
	})
}

// flagsAmong returns the job's flags that are in a list.
func (j job) flagsAmong(list string) []string {
	return slices.DeleteFunc(slices.Clone(j.Flags), func(flag string) bool {
		name, _, _ := strings.Cut(strings.Fields(flag)[0], "=")
		isSkip := strings.HasPrefix(name, "--skip") || strings.HasPrefix(name, "--ignore") ||
			strings.HasPrefix(name, "-Wno-") || strings.HasPrefix(name, "-Xlint:-")
		return !listed(list, name) && (!isSkip || list != exclusions)
	})
}

// runsTests reports whether the job's tool, subcommand or script is named for testing.
func (j job) runsTests() bool {
	names := append([]string{j.Tool}, j.verbs()...)
	return holdsAny(strings.Join(names, " "), "test", "spec", "jest", "mocha", "phpunit") || listed("tox nox", j.Tool)
}

// onlyHandlesFiles reports whether the job moves, formats or installs files, and so cannot stand in for a run.
func (j job) onlyHandlesFiles() bool {
	return listed("git rm cp mv ln touch mkdir chmod chown patch tar unzip export source . unset kill pkill "+
		"gofmt goimports black isort prettier rustfmt clang-format", j.Tool) ||
		slices.ContainsFunc(j.verbs(), func(verb string) bool {
			return listed("install add uninstall remove fmt format", verb)
		})
}
