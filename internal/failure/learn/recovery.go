package learn

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
)

// recoveryBy returns what the session did to end the failure, or nil if that is nothing that it can be credited with.
func (f *Failure) recoveryBy(done job, like likeness, treeBefore string, t *Trail) *db.Recovery {
	recovery := &db.Recovery{Error: f.Complaint, IsOrdinary: f.IsOrdinary, Failed: commandText(f.Job.Text)}
	isTreeKnown := f.Tree != "" && treeBefore != ""
	isSameTree := isTreeKnown && f.Tree == treeBefore

	// A missing tool or variable is mended by the other spelling, whatever else was done.
	// A flag gets the credit only if nothing else can.
	variables := missingFrom(f.Job.Variables, done.Variables)
	addsVariable := len(variables) > 0
	isWhatWasMissing := (f.blamesLauncher() && !slices.Equal(f.Job.Launcher, done.Launcher)) ||
		slices.ContainsFunc(variables, func(name string) bool { return mentions(f.Error, name) })
	isAlone := !f.hasChanges() && (isSameTree || !isTreeKnown)
	isOtherToolsPass := f.IsOrdinary && done.Tool != f.Job.Tool
	if like == respelled && (isWhatWasMissing || addsVariable || isAlone) && !isOtherToolsPass {
		recovery.Failed, recovery.Instead = f.spellings(done)
		recovery.InsteadTrait = f.traitOfSpelling(done)
		recovery.IsSlip = f.blamesOperand() && slices.ContainsFunc(missingFrom(done.Operands, f.Job.Operands), isSource)
	}
	if recovery.Instead != "" && (isWhatWasMissing || isAlone) {
		return recovery
	}

	recovery.Files = f.Files
	recovery.Lines = f.markTies(f.Lines, t)
	for _, command := range f.Commands {
		recovery.Steps = append(recovery.Steps, stepOf(command, t.Names))
	}
	recovery.IsPartial = f.Opaque

	switch {
	case recovery.Instead != "" || len(recovery.Files)+len(recovery.Lines)+len(recovery.Steps) > 0:
		return recovery
	case isSameTree && like == alike && !f.Opaque:
		recovery.Retry = true
		return recovery
	}
	return nil
}

func stepOf(command string, names Names) db.RecoveryStep {
	done := jobOf(cmdline.Step{Text: command})
	words := slices.DeleteFunc(strings.Fields(command)[len(done.Variables):], isFlag)
	trait := "run " + done.Tool + " " + names.masked(strings.Join(words[min(len(words), len(done.Launcher)):], " "))
	if done.Tool == "export" {
		trait = "run " + cmdline.WithoutValues(command)
	}
	return db.RecoveryStep{Command: command, Trait: strings.TrimSpace(trait)}
}

// markTies marks the added lines that share a subject with the error, or two of its other words.
func (f *Failure) markTies(lines []db.EditedLine, t *Trail) []db.EditedLine {
	lines = slices.Clone(lines)
	for i, line := range lines {
		words := lists.Distinct(identifiers(line.Text))
		subjects := len(words) - len(missingFrom(f.Subjects, words))
		others := len(words) - len(missingFrom(f.Words, words))
		lines[i].NamesError = len(line.Traits) > 0 && (subjects > 0 || others > 1)
		lines[i].IsInOwnFile = line.File == "" || (t.Owns(line.File) && mentions(f.Job.Text, filepath.Base(line.File)))
		lines[i].IsInErrorsFile = line.File != "" && mentions(f.Error, filepath.Base(line.File))
	}
	return lines
}

// spellings returns the failed command and the one that worked, with a placeholder for the targets that belong to the
// task at hand.
func (f *Failure) spellings(done job) (failed, instead string) {
	failed = f.Job.Text
	instead = done.Text
	if f.Job.runsTests() && !f.blamesOperand() {
		failed = f.Job.withoutTargets(done)
		instead = done.withoutTargets(f.Job)
	}

	if done.Dir != f.Job.Dir {
		folder, err := filepath.Rel(f.Job.Dir, done.Dir)
		if err != nil {
			folder = done.Dir
		}
		instead = "cd " + folder + " && " + instead
	}
	return commandText(failed), commandText(instead)
}

// withoutTargets returns the job's text with one <file> for the paths that it shares with another.
func (j job) withoutTargets(other job) string {
	const placeholder = db.AnyFile

	words := strings.Fields(j.Text)
	for i, word := range words {
		isShared := slices.Contains(j.targets(), word) && slices.ContainsFunc(other.targets(), func(target string) bool {
			return other.place(target) == j.place(word)
		})
		if isShared && filepath.Ext(j.place(word)) != "" {
			words[i] = placeholder
		}
	}
	return strings.Join(slices.CompactFunc(words, func(a, b string) bool { return a == placeholder && a == b }), " ")
}

// traitOfSpelling is what another session's command must share to count as the same remedy.
func (f *Failure) traitOfSpelling(done job) string {
	var parts []string
	if done.Tool != f.Job.Tool {
		parts = append(parts, done.Tool)
	} else if !slices.Equal(f.Job.Launcher, done.Launcher) {
		for _, word := range done.Launcher {
			parts = append(parts, filepath.Base(word))
		}
	}
	if done.Tool == f.Job.Tool {
		parts = slices.Concat(parts, f.newFlags(done), f.droppedFlags(done))
	}
	if done.Dir != f.Job.Dir {
		parts = append(parts, filepath.Base(done.Dir))
	}

	parts = append(parts, missingFrom(f.Job.Variables, done.Variables)...)
	if len(parts) == 0 && f.blamesOperand() {
		parts = missingFrom(f.Job.Operands, done.Operands)
	}
	return strings.Join(append([]string{"instead"}, parts...), " ")
}
