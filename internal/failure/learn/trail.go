package learn

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// Trail is what one session has failed at, and what it has done about that. It encodes as JSON.
type Trail struct {
	// Failures has one entry for each mistake, the latest last.
	Failures []*Failure `json:",omitempty"`
	Names    Names      `json:",omitempty"`
	// OwnFiles are those that the agent made.
	OwnFiles []string `json:",omitempty"`
	// IsStashed says that the work has been put aside, as agents do to see whether a failure is older than it.
	IsStashed bool `json:",omitempty"`
}

// Run is a command line that has ended. Its texts are free of secrets.
type Run struct {
	Line    cmdline.Line
	Outcome cmdline.Outcome
	Output  string
	// Report is the output, parsed. Only a failed run needs it.
	Report *errorlog.Report
	// TreeBefore identifies the checkout's files as the run found them. It is empty if that is not known.
	TreeBefore string
}

const (
	// MaxFailures is how many mistakes a trail follows at once.
	MaxFailures = 16
	maxOwnFiles = 100
	// maxOutputWords bounds what is kept of an output, to tell whether a narrower run is about it.
	maxOutputWords = 150
)

// IsWatching reports whether the content of an edit to a file could matter to a failure.
func (t *Trail) IsWatching(file string) bool {
	return slices.ContainsFunc(t.Failures, func(f *Failure) bool { return f.isFresh() || f.restsOn(file) })
}

// Owns reports whether the agent made a file.
func (t *Trail) Owns(file string) bool { return slices.Contains(t.OwnFiles, file) }

// NeedsTree reports whether a line may end a failure although the session has changed nothing. Whether somebody else
// has is then worth knowing.
func (t *Trail) NeedsTree(line cmdline.Line) bool {
	return slices.ContainsFunc(t.Failures, func(f *Failure) bool {
		return f.isFresh() && !f.hasChanges() && slices.ContainsFunc(line.Steps, func(step cmdline.Step) bool {
			return !step.Viewer && f.likenessTo(jobOf(step)) != unlike
		})
	})
}

// Prompted notes that the user has spoken. They may have acted too, as by starting a server.
func (t *Trail) Prompted() {
	for _, f := range t.Failures {
		f.Tree = ""
	}
}

// Edited notes an edit of the session's agent.
func (t *Trail) Edited(edit Edit) {
	if edit.Created {
		t.OwnFiles = lists.Last(lists.Distinct(t.OwnFiles, []string{edit.File}), maxOwnFiles)
		t.Names.addFile(edit.File)
	}
	if t.Owns(edit.File) {
		t.Names.addText(edit.After)
	}
	if !t.IsWatching(edit.File) || listed(".md .rst .adoc", filepath.Ext(edit.File)) && !t.blames(edit.File) {
		return
	}

	lines := edit.lines(t.Names)
	for _, f := range t.Failures {
		// An agent rewrites its own scripts for any reason. In the project's files, it takes a fix back.
		if f.IsOver && !t.Owns(edit.File) && f.isUndoneBy(lines) {
			f.reopen()
		}
		if f.isFresh() {
			f.addEdit(edit, lines)
		}
	}
}

// blames reports whether a failure's output names a file. Without that, an edit of prose mends nothing.
func (t *Trail) blames(file string) bool {
	return slices.ContainsFunc(t.Failures, func(f *Failure) bool { return f.outputNames(filepath.Base(file)) })
}

// Ran notes a command line. If that failed, it returns its failure.
func (t *Trail) Ran(run Run) *Failure {
	steps := run.Line.Steps
	failedAt := len(steps)
	var failure *Failure
	if run.Outcome == cmdline.Failed {
		failedAt = blamedStep(run)
		failure = t.failureOf(run, failedAt)
	} else if !slices.ContainsFunc(t.Failures, func(f *Failure) bool { return !f.IsOver || f.Recovery != nil }) {
		return nil
	}

	for i, step := range steps {
		if i > failedAt || step.Viewer && step.Passive {
			continue
		}

		done := jobOf(step)
		if done.Tool == "" {
			continue
		}

		var hit *Failure
		if i == failedAt {
			hit = failure
		}
		t.noteStash(done)
		for _, f := range t.Failures {
			if failure == nil || f.Key != failure.Key {
				t.follow(f, run, step, done, hit)
			}
		}
	}

	if failure == nil {
		return nil
	}
	return t.add(failure, steps[:failedAt])
}

// follow lets one failure see a step. hit is the step's own failure, if it had one.
func (t *Trail) follow(f *Failure, run Run, step cmdline.Step, done job, hit *Failure) {
	if f.IsOver {
		if f.isDiscardedBy(done) {
			f.reopen()
			f.Moved = true
		}
		return
	}

	like := f.likenessTo(done)
	if done.Tool != f.Job.Tool && t.Owns(done.place(done.Launcher[len(done.Launcher)-1])) {
		like = unlike // a script that the agent has just written is no way to do a job that the next one could take
	}

	switch {
	case like != unlike && step.Decisive && !t.IsStashed && f.isAbsentFrom(run, done, hit):
		f.end(done, like, run, hit == nil, t)
	case like != unlike:
		f.Effort++
	case f.isFresh():
		f.addStep(step, done, hit == nil && run.Outcome != cmdline.Unclear, t)
	}
}

func (t *Trail) noteStash(done job) {
	if done.Tool == "git" && slices.Contains(done.Operands, "stash") {
		t.IsStashed = !slices.ContainsFunc(done.Operands, func(word string) bool {
			return listed("pop apply drop clear", word)
		})
	}
}

// blamedStep returns the step of a failed line that the error is about: one that it names, or else the last.
func blamedStep(run Run) int {
	errorLine := run.Report.Gist().Line
	blamed := len(run.Line.Steps) - 1
	isNamed := false

	for i, step := range run.Line.Steps {
		if step.Viewer || i < run.Line.Prepared {
			continue
		}

		done := jobOf(step)
		names := mentions(errorLine, done.Tool) || (!done.onlyHandlesFiles() &&
			slices.ContainsFunc(done.targets(), func(target string) bool { return mentions(errorLine, target) }))
		if !isNamed {
			blamed = i
		}
		isNamed = isNamed || (names && step.Decisive)
	}
	return blamed
}

func (t *Trail) failureOf(run Run, step int) *Failure {
	failed := jobOf(run.Line.Steps[step])
	t.Names.addText(failed.Program)

	f := &Failure{Job: failed, Mistake: mistakeOf(run.Report, failed, t.Names), Times: 1, Unsaved: true}
	f.Complaint = complaintIn(f.Error)
	f.OutputWords = lists.Distinct(identifiers(run.Report.SearchText()), identifiers(run.Output))
	f.OutputWords = f.OutputWords[:min(len(f.OutputWords), maxOutputWords)]

	// That a tool is missing is one mistake, whichever shell or interpreter says so.
	if f.blamesLauncher() {
		f.Key = digest(fmt.Sprint("cannot start ", failed.Tool, saysNotFound(f.Error)))
	}

	// Names that the agent has made up since must not turn the same error into another mistake.
	for _, known := range t.Failures {
		if f.Error != "" && known.Error == f.Error && !f.IsOrdinary {
			f.Mistake = known.Mistake
		}
	}
	return f
}

// complaintIn returns an error without the name of the interpreter or shell that speaks it, and without the package
// of its class.
func complaintIn(line string) string {
	speaker, rest, found := strings.Cut(line, ": ")
	if !found || strings.Contains(speaker, " ") {
		return line
	}

	if listed(interpreters, toolName(speaker)) {
		position, message, hasPosition := strings.Cut(rest, ": ")
		if hasPosition && strings.Trim(position, "line 0123456789") == "" {
			return message
		}
		return rest
	}
	class := speaker[strings.LastIndexByte(speaker, '.')+1:]
	if class != "" && unicode.IsUpper(rune(class[0])) && !strings.ContainsAny(class, ":(/") {
		return class + ": " + rest
	}
	return line
}

// add files a failure, as one more of its mistake if the session has made that before. earlier are the steps of its line
// that came before it.
func (t *Trail) add(latest *Failure, earlier []cmdline.Step) *Failure {
	for _, step := range earlier {
		latest.Setup = append(latest.Setup, commandText(step.Text))
	}

	i := slices.IndexFunc(t.Failures, func(f *Failure) bool { return f.Key == latest.Key })
	if i >= 0 {
		latest.continueFrom(t.Failures[i], t.Names)
		t.Failures = slices.Delete(t.Failures, i, i+1)
	}
	t.Failures = lists.Last(append(t.Failures, latest), MaxFailures)
	return latest
}

func commandText(text string) string { return visible.OneLine(text, maxLineLength) }
