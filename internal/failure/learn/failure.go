package learn

import (
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// Failure is one mistake of a session, from its first failed run to its end.
type Failure struct {
	Mistake
	// Job is the step that failed last, and Setup the steps before it in its line.
	Job   job
	Setup []string `json:",omitempty"`
	// Complaint is the error without its speaker, and OutputWords are the first words of the output.
	Complaint   string   `json:",omitempty"`
	OutputWords []string `json:",omitempty"`
	// Tree identifies the checkout's files just after the failure. It is empty if that is not known.
	Tree string `json:",omitempty"`

	// Times counts the failed runs. Effort counts the edits and commands since the first, and Since those since the last.
	Times, Effort, Since int

	// Files and Lines are what the session has edited since the first run, and Commands what it has run since the last.
	Files    []string        `json:",omitempty"`
	Lines    []db.EditedLine `json:",omitempty"`
	Commands []string        `json:",omitempty"`
	// Moved says that the code that failed may be gone: by a pull, a switch of branches, a discard or a removal.
	Moved bool `json:",omitempty"`
	// Opaque says that a program of the agent's own has run, which may have changed anything.
	Opaque bool `json:",omitempty"`

	IsOver bool `json:",omitempty"`
	// Recovery is nil if the failure is open, or was ended by nothing that the session can be credited with.
	Recovery *db.Recovery `json:",omitempty"`
	// Futile holds the traits of what was tried, only for the error to come again.
	Futile []string `json:",omitempty"`
	// Unsaved says that the store has yet to hear of the latest change.
	Unsaved bool `json:",omitempty"`
}

const (
	// maxStepsCredited is how many edits and commands may lie between a failure and its end. After more, nobody can say
	// which of them helped.
	maxStepsCredited       = 30
	maxCommands, maxFutile = 4, 40
	// A failure is costly if it came back this often, and took this many edits and commands.
	costlyTimes, costlyEffort = 3, 4
)

// isFresh reports whether what the session does now may still be credited with ending the failure.
func (f *Failure) isFresh() bool { return !f.IsOver && f.Since <= maxStepsCredited }

// WasCostly reports whether the agent had to search for the cause, and so may know more than the recovery shows.
func (f *Failure) WasCostly() bool {
	return !f.IsOrdinary && f.Times >= costlyTimes && f.Effort >= costlyEffort
}

func (f *Failure) hasChanges() bool {
	return len(f.Files)+len(f.Lines)+len(f.Commands) > 0 || f.Moved || f.Opaque
}

func (f *Failure) addEdit(edit Edit, lines []db.EditedLine) {
	f.Effort++
	f.Since++
	f.Lines = combined(f.Lines, lines)

	// A file whose edits cancel out is as it was.
	f.Files = slices.DeleteFunc(f.Files, func(file string) bool { return file == edit.File })
	isChanged := slices.ContainsFunc(f.Lines, func(line db.EditedLine) bool { return line.File == edit.File })
	if isChanged || len(lines) == 0 {
		f.Files = append(f.Files, edit.File)
	}
}

// addStep notes a command that is another job than the failed one.
func (f *Failure) addStep(step cmdline.Step, done job, worked bool, t *Trail) {
	f.Effort++
	f.Since++

	namesOwnFile := slices.ContainsFunc(slices.Concat(done.Launcher, done.Operands), func(word string) bool {
		return t.Owns(done.place(word))
	})
	isGits := done.Tool == "git" && f.Job.Tool != "git"
	switch {
	case isGits && done.hasVerb(gitMoves) && !done.hasVerb("submodule lfs"):
		f.Moved = true
	case isGits && !done.hasVerb("submodule lfs fetch config"):
	case step.Passive || step.Viewer || done.runsTests() || slices.Contains(f.Setup, commandText(step.Text)):
	case listed("rm mv", done.Tool) && !namesOwnFile && slices.ContainsFunc(done.Operands, isSource):
		f.Moved = true // to remove a test, or the code that fails, mends nothing
	case done.Program != "":
		f.Opaque = f.Opaque || mayWrite(done.Program)
	case namesOwnFile && !listed("chmod cp mv ln", done.Tool):
		f.Opaque = f.Opaque || done.Tool != "rm"
	case worked && !cmdline.HoldsFileContent(step.Text) && done.Tool != "write":
		f.Commands = lists.Last(lists.Distinct(f.Commands, []string{commandText(step.Text)}), maxCommands)
	}
}

// mayWrite tells a program that changes something from one that only looks.
func mayWrite(program string) bool {
	return holdsAny(program, "write", "remove", "unlink", "rename", "mkdir", "copy", "dump", "exec", "system", "spawn",
		"subprocess", "commit", ">")
}

// gitMoves put content in place that the session did not write.
const gitMoves = "pull checkout switch restore reset revert merge rebase cherry-pick clean"

func (j job) hasVerb(list string) bool {
	return slices.ContainsFunc(j.Operands, func(word string) bool { return listed(list, word) })
}

// isAbsentFrom reports whether a run of the same job shows that the error is gone. hit is that run's own failure.
func (f *Failure) isAbsentFrom(run Run, done job, hit *Failure) bool {
	switch {
	case run.Outcome == cmdline.Unclear:
		return false
	case f.Complaint != "" && strings.Contains(visible.Flat(run.Output), visible.Flat(f.Complaint)):
		return false
	case hit == nil:
		return f.showsAPass(run, done)
	}

	// Another error is progress, unless it may hide this one. A test that fails in another way still fails.
	hides := hit.blamesLauncher() || hit.blamesOperand() || isSyntaxError(hit.Error) ||
		holdsAny(hit.Error, "usage:", "unrecognized", "unknown flag", "unknown option")
	if f.blamesLauncher() {
		return !hides && !saysNotFound(hit.Error)
	}
	return !hides && !f.IsOrdinary && len(hit.Words) > 1 && f.hasChanges()
}

// showsAPass reports whether a run that did not fail has really done the job.
func (f *Failure) showsAPass(run Run, done job) bool {
	if run.Outcome == cmdline.SeemsPassed && strings.Contains(done.Text, ">") && strings.TrimSpace(run.Output) == "" {
		return false // both its exit code and its output are hidden
	}
	isUnchanged := done.Tool == f.Job.Tool && len(f.newFlags(done)) == 0
	if !f.Job.runsTests() || isUnchanged {
		return true
	}

	// Another tool or flag may only list the tests, or compile them, or do nothing at all. So it must say that they ran.
	hasTally := slices.ContainsFunc(identifiers(run.Output), func(word string) bool {
		return listed("ok pass passed passing success successful failures", word)
	})
	return hasTally || (done.Tool != f.Job.Tool && done.runsTests())
}

// end closes the failure, and works out what the session may be credited with.
func (f *Failure) end(done job, like likeness, run Run, passed bool, t *Trail) {
	if f.Job.Program != "" {
		rewritten := Edit{Before: f.Job.Program, After: done.Program}
		f.Lines = combined(f.Lines, rewritten.lines(t.Names))
	}

	var recovery *db.Recovery
	if f.isFresh() && !f.Moved && !slices.ContainsFunc(f.Lines, silencesCheck) {
		recovery = f.recoveryBy(done, like, run.TreeBefore, t)
	}

	f.IsOver = true
	f.Unsaved = true
	if recovery != nil && (!recovery.Retry || f.Recovery == nil || f.Recovery.Retry) {
		recovery.Passed = passed
		f.Recovery = recovery
		f.Futile = missingFrom(traitsOf(recovery), f.Futile)
	}

	// The trail is read and written at every event, so it keeps only what is still needed.
	f.OutputWords = nil
	f.Files = nil
	f.Lines = nil
	f.Commands = nil
}

// continueFrom takes over what is known of the same mistake's earlier failure.
func (f *Failure) continueFrom(earlier *Failure, names Names) {
	f.Times = earlier.Times + 1
	f.Effort = earlier.Effort
	f.Futile = earlier.Futile
	f.Recovery = earlier.Recovery

	like := earlier.likenessTo(f.Job)
	if like == unlike {
		return
	}

	if earlier.IsOver {
		// The other error that seemed to be progress had only hidden this one.
		if f.Recovery != nil && !f.Recovery.Passed && f.Recovery.Instead == "" {
			f.Recovery = nil
		}
		return
	}

	f.Files = earlier.Files
	f.Lines = earlier.Lines
	tried := &db.Recovery{Lines: earlier.Lines}
	for _, command := range earlier.Commands {
		tried.Steps = append(tried.Steps, stepOf(command, names))
	}
	if like == respelled {
		tried.InsteadTrait = earlier.traitOfSpelling(f.Job)
	}
	f.Futile = lists.Last(lists.Distinct(f.Futile, traitsOf(tried)), maxFutile)
}

// restsOn reports whether the failure was ended by an edit of a file.
func (f *Failure) restsOn(file string) bool {
	return f.IsOver && f.Recovery != nil && slices.Contains(f.Recovery.Files, file)
}

// isUndoneBy reports whether some changes take back most of the lines that ended the failure.
func (f *Failure) isUndoneBy(changes []db.EditedLine) bool {
	if f.Recovery == nil {
		return false
	}

	added, undone := 0, 0
	for _, line := range f.Recovery.Lines {
		if line.Removed {
			continue
		}
		added++
		if slices.ContainsFunc(changes, func(change db.EditedLine) bool { return undoes(change, line) }) {
			undone++
		}
	}
	return 2*undone > added
}

// isDiscardedBy reports whether a git command throws away the edits that ended the failure.
func (f *Failure) isDiscardedBy(done job) bool {
	if f.Recovery == nil || done.Tool != "git" || !done.hasVerb("checkout restore") ||
		slices.ContainsFunc(done.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--staged") }) {
		return false
	}

	return slices.ContainsFunc(f.Recovery.Files, func(file string) bool {
		return slices.ContainsFunc(done.Operands[1:], func(word string) bool {
			return fspath.Within(done.place(word), file)
		})
	})
}

// reopen withdraws a recovery that has been taken back, so that what replaces it gets the credit.
func (f *Failure) reopen() {
	f.Files = f.Recovery.Files
	f.Lines = f.Recovery.Lines
	f.Recovery = nil
	f.IsOver = false
	f.Since = 0
	f.Tree = ""
	f.Unsaved = true
}
