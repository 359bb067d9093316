package learn

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
)

// likeness says how a later job stands to one that failed.
type likeness int

const (
	// unlike is another job, whose passing says nothing.
	unlike likeness = iota
	// alike is the same job as far as its outcome goes: the very command, a wider run, or the failed test alone.
	alike
	// respelled is the same job under another launcher, flag, variable or folder. That may be the remedy.
	respelled
)

// families hold tools that take the same subcommands.
var families = []string{
	packageManagers, "cc gcc clang c++ g++ clang++", "make gmake just task", "docker podman", "mvn gradle",
	"sh bash zsh",
}

// taskRunners run whatever a project has set up under a name.
const taskRunners = "make gmake just task rake mage tox nox " + packageManagers

// likenessTo compares a later job with the one that failed.
func (f *Failure) likenessTo(later job) likeness {
	failed := f.Job
	switch {
	case later.Tool == "":
		return unlike
	case failed.Program != "" || later.Program != "":
		if later.Tool != failed.Tool || !sharesMostLines(failed.Program, later.Program) {
			return unlike
		}
	case len(missingFrom(failed.flagsAmong(exclusions), later.flagsAmong(exclusions))) > 0,
		len(missingFrom(later.Flags, failed.flagsAmong("-Werror --strict"))) > 0:
		return unlike
	case later.Tool == failed.Tool || areKin(later.Tool, failed.Tool):
		if !f.isRunAgainBy(later) {
			return unlike
		}
	case f.isStoodInForBy(later):
		return respelled
	default:
		return unlike
	}

	isRespelled := !slices.Equal(failed.Launcher, later.Launcher) || later.Dir != failed.Dir ||
		len(f.newFlags(later)) > 0 || len(missingFrom(failed.Variables, later.Variables)) > 0 ||
		len(f.droppedFlags(later)) > 0 || (f.blamesOperand() && !slices.Equal(failed.Operands, later.Operands))
	if isRespelled || (!later.runsTests() && len(missingFrom(failed.Operands, later.Operands)) > 0 &&
		len(later.Operands) > len(failed.Operands)) {
		return respelled
	}
	return alike
}

func areKin(a, b string) bool {
	return slices.ContainsFunc(families, func(family string) bool { return listed(family, a) && listed(family, b) })
}

// missingFrom returns those of some words that are not among the known ones.
func missingFrom(known, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(known, word) })
}

// newFlags returns the flags that a later job adds, but for those that select tests.
func (f *Failure) newFlags(later job) []string {
	return missingFrom(slices.Concat(f.Job.Flags, later.flagsAmong(selectors)), later.Flags)
}

// droppedFlags returns the flags that the error names and that a later job does without.
func (f *Failure) droppedFlags(later job) []string {
	return slices.DeleteFunc(missingFrom(later.Flags, f.Job.Flags), func(flag string) bool {
		name, _, _ := strings.Cut(strings.Fields(flag)[0], "=")
		return !mentions(f.Error, name)
	})
}

// isRunAgainBy reports whether a job of the same tool does all that the failed one did, or the part that failed.
func (f *Failure) isRunAgainBy(later job) bool {
	failed := f.Job
	if f.blamesOperand() && f.mendsOperand(later) {
		return true
	}

	// Without targets of its own, a job is about its folder. Another folder is right only if this one lacked something.
	isElsewhere := later.Dir != failed.Dir && !slices.ContainsFunc(failed.targets(), func(target string) bool {
		return later.covers(failed, target)
	})
	if isElsewhere {
		return saysNotFound(f.Error) && !f.hasChanges() && slices.Equal(failed.Operands, later.Operands)
	}

	verbs := failed.verbs()
	if len(verbs) > 0 && !slices.Contains(later.Operands, verbs[0]) {
		return false
	}

	// A narrower run must be about what the output named.
	for _, selector := range missingFrom(failed.Flags, later.flagsAmong(selectors)) {
		_, pattern, _ := strings.Cut(strings.Replace(selector, "=", " ", 1), " ")
		if !f.outputNames(strings.Trim(pattern, "^$")) {
			return false
		}
	}
	if slices.ContainsFunc(missingFrom(verbs, later.verbs()), func(verb string) bool { return !f.outputNames(verb) }) {
		return false
	}

	uncovered := slices.DeleteFunc(failed.targets(), func(target string) bool { return later.covers(failed, target) })
	switch {
	case len(later.targets()) == 0:
		return len(uncovered) == 0 || later.runsTests()
	case len(failed.targets()) > 0 && len(uncovered) == 0:
		return true
	}
	return slices.ContainsFunc(later.targets(), func(target string) bool {
		_, test, _ := strings.Cut(target, "::")
		isWhole := target == "." || target == "./..."
		isPart := len(failed.targets()) == 0 || failed.covers(later, target)
		return (isWhole && len(failed.targets()) == 0) || (isPart && f.outputNames(stemOf(later.place(target))) &&
			(test == "" || f.outputNames(test)))
	})
}

// blamesOperand reports whether the error is that a subcommand or a target does not exist.
func (f *Failure) blamesOperand() bool {
	return saysNotFound(f.Error) && slices.ContainsFunc(f.Job.Operands, func(operand string) bool {
		return mentions(f.Complaint, operand)
	})
}

// mendsOperand reports whether a later job has, for the operand that does not exist, one that is built on it:
// "test:unit" for "test", or "forms_tests" for "forms". Or it has another word for testing.
func (f *Failure) mendsOperand(later job) bool {
	wrong := missingFrom(later.Operands, f.Job.Operands)
	right := missingFrom(f.Job.Operands, later.Operands)
	if len(wrong) != 1 || len(right) != 1 {
		return false
	}

	const namesForTesting = "test tests check spec unit verify"
	return strings.Contains(right[0], stemOf(wrong[0])) ||
		(listed(namesForTesting, wrong[0]) && listed(namesForTesting, right[0]))
}

// blamesLauncher reports whether the error is that the tool, or what starts it, is not there or may not run.
func (f *Failure) blamesLauncher() bool {
	// Shells and launchers say so in few ways. That an error merely names the tool means nothing: most do.
	forms := []string{
		" %s: command not found", " %s: not found", " command not found: %s ", " %s: no such file", " %s: permission denied",
		" %s is not recognized", " %s: executable file not found", " command %s not found", " failed to spawn: %s ",
		" no module named %s ", " no module named %s.__main__",
	}
	unquoted := strings.NewReplacer("'", "", `"`, "", "`", "", "‘", "", "’", "").Replace(" " + f.Error + " ")

	return slices.ContainsFunc(f.Job.Launcher, func(word string) bool {
		return slices.ContainsFunc(forms, func(form string) bool {
			return holdsAny(unquoted, fmt.Sprintf(form, strings.ToLower(word)))
		})
	})
}

// isStoodInForBy reports whether another tool does the failed job's work.
func (f *Failure) isStoodInForBy(later job) bool {
	failed := f.Job
	if later.onlyHandlesFiles() != failed.onlyHandlesFiles() {
		return false
	}

	sharesTarget := slices.ContainsFunc(failed.targets(), func(target string) bool {
		return later.covers(failed, target)
	})
	bothTest := failed.runsTests() && later.runsTests()

	// As "sh build.sh" ends "./build.sh", and "yarn jest" ends "jest".
	startsIt := len(later.Operands) > 0 && toolName(later.Operands[0]) == failed.Tool &&
		slices.Equal(later.Operands[1:], failed.Operands) && listed(interpreters+" "+packageManagers, later.Tool)
	if f.blamesLauncher() {
		// As "docker compose up" ends "docker-compose up".
		keepsOperands := len(failed.Operands) > 0 && len(missingFrom(later.Operands, failed.Operands)) == 0
		return startsIt || sharesTarget || bothTest || keepsOperands
	}

	isProjectsWay := listed(taskRunners, later.Tool) && len(later.targets()) == 0 && later.Dir == failed.Dir &&
		(bothTest || (len(failed.verbs()) > 0 && slices.Equal(failed.verbs()[:1], later.verbs())))
	return startsIt || (bothTest && sharesTarget) || isProjectsWay
}

func (f *Failure) outputNames(word string) bool {
	parts := identifiers(word)
	return len(parts) > 0 && len(missingFrom(f.OutputWords, parts)) == 0
}

// sharesMostLines reports whether two programs are versions of one.
func sharesMostLines(a, b string) bool {
	before := lists.Distinct(strings.Split(a, "\n"))
	after := lists.Distinct(strings.Split(b, "\n"))
	return len(before) > 0 && 2*len(missingFrom(after, before)) <= len(before)
}

// RunsAgain reports whether a command line does the job of an earlier one, whose error is not at hand.
func RunsAgain(earlier, later cmdline.Line) bool {
	failure := Failure{Job: jobOf(earlier.Steps[len(earlier.Steps)-1])}
	return slices.ContainsFunc(later.Steps, func(step cmdline.Step) bool {
		return step.Decisive && failure.likenessTo(jobOf(step)) != unlike
	})
}
