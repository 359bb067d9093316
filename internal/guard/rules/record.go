package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// A recorder stands between the walker and the judge, and notes what a user's policy needs to know.
type recorder struct{ *judge }

// Run implements shell.Host.
func (r recorder) Run(sc shell.Call) string {
	if sc.Machine == shell.Local && shell.Known(sc.Dir) {
		r.note(&r.verdict.Folders, "f", filepath.FromSlash(sc.Dir))
	}

	if slices.ContainsFunc(sc.Args, func(arg string) bool { return oneOf(arg, "git gh glab") }) {
		for i, arg := range sc.Args[1:] {
			if oneOf(sc.Args[i], "-m -am --message --title --body --description --notes") &&
				strings.Contains(arg, " ") {
				r.note(&r.verdict.Messages, "m", shell.Plain(arg))
			}
		}
	}
	return r.judge.Run(sc)
}

// Redirect implements shell.Host. The judge keeps no text that is appended to a file it has not seen.
func (r recorder) Redirect(sc shell.Call, target, content string, appending bool) {
	r.judge.Redirect(sc, target, content, appending)
	key := call{judge: r.judge, Call: sc}.fileKey(target)
	if _, kept := r.contents[key]; !kept {
		r.noteText(key, content)
		r.note(&r.verdict.Appended, "a", filepath.FromSlash(shell.Plain(key)))
	}
}

// enterRun notes a command, which counts as the launcher of all that follow until leave is called.
func (j *judge) enterRun(sc shell.Call) (leave func()) {
	run := Run{Words: make([]string, len(sc.Args)), Launchers: j.launchers}
	for i, arg := range sc.Args {
		run.Words[i] = shell.Plain(arg)
	}
	if sc.Machine == shell.Local && shell.Known(sc.Dir) {
		run.Dir = filepath.FromSlash(sc.Dir)
	}

	j.verdict.Runs = append(j.verdict.Runs, run)
	j.launchers = append(slices.Clip(j.launchers), run.Words)
	return func() { j.launchers = run.Launchers }
}

func (j *judge) noteText(key, content string) {
	if !shell.IsAbs(key) || within(key, "/dev") || shell.Emptied(content) == "" {
		return
	}
	if j.verdict.Texts == nil {
		j.verdict.Texts = map[string]string{}
	}
	j.verdict.Texts[filepath.FromSlash(shell.Plain(key))] += shell.Plain(content)
}

// noteMove notes that a source goes to a target, which is or lies in the destination that was given.
func (c call) noteMove(source, target, destination string) {
	if _, isJustWritten := c.contents[c.fileKey(source)]; isJustWritten {
		return // that is a way to write the target
	}
	if shell.HasWildcard(source) || !shell.Known(source) {
		target = destination
	}
	if c.Machine == shell.Local && shell.Known(target) {
		c.verdict.Moves = append(c.verdict.Moves, Move{
			From:   filepath.FromSlash(shell.Plain(c.resolve(source, false))),
			To:     filepath.FromSlash(shell.Plain(c.resolve(target, false))),
			IsCopy: c.name == "cp",
		})
	}
}
