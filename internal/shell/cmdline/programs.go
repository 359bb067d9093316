package cmdline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// listed reports whether a word is in a list that is separated by spaces.
func listed(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

const (
	questions    = "grep egrep fgrep zgrep rg ag ack diff cmp test [ which type pgrep pidof lsof"
	gitQuestions = "grep check-ignore merge-base"
	viewers      = "cat ls ll tree pwd cd head tail less more wc stat file du df echo printf true : sleep date whoami id uname " +
		"printenv ps sort uniq cut tr nl jq awk column basename dirname realpath readlink xxd od agent-kernel ak"
	gitViewers  = "status diff log show blame ls-files rev-parse describe shortlog reflog"
	checkers    = "pytest jest vitest mocha rspec phpunit mypy pyright shellcheck"
	builders    = "go cargo npm pnpm yarn bun deno make dotnet mvn gradle gradlew"
	inspectors  = "docker podman kubectl helm pip pip3 systemctl brew gh"
	inspections = "ps images logs inspect info get describe list show freeze status"
	checks      = "test vet check lint typecheck version --version list ls doc"
)

// unwrapped drops the programs that only start the command after them.
func unwrapped(words []string) []string {
	for len(words) > 1 && listed("sudo env time timeout nice command xargs npx", words[0]) && words[1] != "-v" {
		words = words[1:]
		for len(words) > 1 && (strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
			words = words[1:]
		}
	}
	return words
}

// invocation returns a simple command's program and arguments, behind any wrappers.
func invocation(stmt *syntax.Stmt) (program string, args []string) {
	words := unwrapped(wordsOf(stmt))
	if len(words) == 0 {
		return "", nil
	}

	program = path.Base(words[0])
	args = words[1:]
	if isProjectsOwn(words[0]) {
		program = words[0]
	}

	for program == "git" && len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" || args[0] == "-c" {
			args = args[1:]
		}
		args = args[1:]
	}
	return program, args
}

// isProjectsOwn tells a project's script, such as bin/test, from the system's program of the same name.
func isProjectsOwn(program string) bool {
	name := path.Base(program)
	isSystems := listed(". /bin /usr/bin /usr/local/bin", path.Dir(program)) && !strings.HasPrefix(program, "./")
	return !isSystems && !listed("agent-kernel ak", name) && (listed(questions, name) || listed(viewers, name))
}

// traitsOf says what kind of step a statement is.
func traitsOf(stmt *syntax.Stmt) (step Step) {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		step = Step{Question: true, Viewer: true}
	case *syntax.BinaryCmd:
		left := traitsOf(cmd.X)
		right := traitsOf(cmd.Y)
		step = Step{
			Question: right.Question,
			Viewer:   left.Viewer && right.Viewer,
			Passive:  left.Passive && right.Passive,
		}
	case *syntax.CallExpr:
		step = traitsOfProgram(invocation(stmt))
	}

	step.Question = step.Question || stmt.Negated
	step.Passive = (step.Passive || step.Viewer) && !writesFile(stmt)
	return step
}

func traitsOfProgram(program string, args []string) Step {
	has := func(flags string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return listed(flags, arg) })
	}
	first := ""
	if len(args) > 0 {
		first = args[0]
	}

	switch {
	case listed(questions, program) || (program == "command" && first == "-v"):
		return Step{Question: true, Viewer: true}
	case len(args) == 1 && listed("--version -version -V --help -h", first),
		listed(inspectors, program) && listed(inspections, first):
		return Step{Passive: true}
	case program == "git":
		asks := listed(gitQuestions, first) ||
			(strings.HasPrefix(first, "diff") && has("--quiet --exit-code --no-index")) ||
			(listed("config rev-parse show-ref", first) && has("--get --quiet -q"))
		lists := (listed("branch remote tag", first) && !slices.ContainsFunc(args[1:], func(arg string) bool {
			return !strings.HasPrefix(arg, "-")
		})) ||
			(listed("stash worktree", first) && has("list show"))
		// `git commit` also exits with 1 when there is nothing to commit.
		return Step{Question: asks || first == "commit", Viewer: asks || lists || listed(gitViewers, first)}
	case program == "sed":
		return Step{Viewer: !editsInPlace(program, args)}
	case program == "env" && len(args) == 0:
		return Step{Viewer: true}
	case program == "find":
		return Step{Viewer: !has("-delete -exec -execdir")}
	}

	return Step{
		Viewer:  listed(viewers, program),
		Passive: listed(checkers, program) || (listed(builders, program) && listed(checks, first)),
	}
}

func editsInPlace(program string, args []string) bool {
	return listed("sed perl", program) && slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "--in-place") ||
			(strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "i"))
	})
}

// prepares is true of a statement that only edits a file or waits.
func prepares(stmt *syntax.Stmt) bool {
	program, args := invocation(stmt)
	return listed("sleep write tee", program) || editsInPlace(program, args) ||
		(listed("cat echo printf :", program) && writesFile(stmt))
}

func writesFile(stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool {
		return strings.Contains(r.Op.String(), ">") && r.Op != syntax.DplOut && literal(r.Word.Parts) != "/dev/null"
	})
}

// onlyReports is true of the `true` or `echo $?` at the end of a line.
func onlyReports(stmt *syntax.Stmt) bool {
	words := wordsOf(stmt)
	return len(words) > 0 && listed("true : echo printf", words[0]) && !writesFile(stmt)
}

func isFilter(stmt *syntax.Stmt) bool {
	program, _ := invocation(stmt)
	return listed("tail tee cat less more head grep egrep rg sed awk sort uniq cut wc", program) && !writesFile(stmt)
}

// keepsEnd is true of a filter that passes on the last lines, where most tools sum up.
func keepsEnd(stmt *syntax.Stmt) bool {
	program, _ := invocation(stmt)
	return listed("tail tee cat less more", program)
}

// Identity is a command without what only changes how much it prints.
func Identity(command string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(command), func(word string) bool {
		return listed("-v -vv -vvv --verbose -q --quiet --silent --no-color --color=never", word)
	}), " ")
}

// IsOneOff reports whether a command brings its own program text, and so is unlikely to be run again.
func IsOneOff(command string) bool {
	words := strings.Fields(command)
	return strings.Contains(command, "<<") || (len(words) > 2 && listed("-c -e --eval", words[1]))
}

// Variant reports whether two commands differ in their flags at most.
func Variant(a, b string) bool {
	operands := func(command string) []string {
		return slices.DeleteFunc(strings.Fields(command), func(word string) bool {
			return strings.HasPrefix(word, "-")
		})
	}
	return slices.Equal(operands(a), operands(b))
}
