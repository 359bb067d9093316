// Package cmdline reads a shell command line for what its exit code says: which command it is about, where that
// ran, and whether a pipe or a trailing `echo` hid the real result. It runs nothing.
package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParsed bounds the work on a line. A longer one is taken as one unknown command.
const maxParsed = 64 << 10

// Line is a command line.
type Line struct {
	// Core is the line without a leading `cd`, and without what only shapes or reports its output. So
	// `cd api && make test 2>&1 | tail` has the core `make test`.
	Core string
	// Dir is the folder that Core starts in.
	Dir string
	// Steps are the commands that the line runs one after another.
	Steps []Step
	// Prepared counts the first steps that only edit files or wait. They are no part of Core,
	// so that `sed -i … && make test` is a run of `make test`.
	Prepared int
	// Hidden says that the exit code belongs to a filter or an `echo`, not to Core.
	Hidden bool
	// Filtered says that Core's last lines of output may have been left out.
	Filtered bool
	// Echoed says that the output ends with Core's exit code, as after `; echo $?`.
	Echoed bool
}

// Step is one command or pipeline of a line.
type Step struct {
	Text, Dir string
	// Decisive says that Core can only succeed if this step does.
	Decisive bool
	// Question says that exit code 1 is an answer, as with grep, diff and test.
	Question bool
	// Passive says that it only looks or checks, and so cannot have fixed anything.
	Passive bool
	// Viewer says that its output is other people's text, in which the word "error" means nothing.
	Viewer bool
}

// link is a statement and the operator before it.
type link struct {
	operator string
	stmt     *syntax.Stmt
}

// Parse reads a command that starts in dir.
func Parse(command, dir string) Line {
	command = strings.TrimSpace(command)
	whole := Line{Core: command, Dir: dir, Steps: []Step{{Text: command, Dir: dir, Decisive: true}}}
	if len(command) > maxParsed {
		return whole
	}

	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) == 0 {
		return whole
	}

	links := chain(file.Stmts)
	line := Line{Dir: dir}
	pipefail := false

	for ; len(links) > 1 && links[1].operator != "||"; links = links[1:] {
		words := wordsOf(links[0].stmt)
		if to, moves := destination(words, line.Dir); moves {
			line.Dir = to
		} else if len(words) > 0 && words[0] == "set" {
			pipefail = pipefail || slices.Contains(words, "pipefail")
		} else {
			break
		}
	}

	for ; len(links) > 1 && onlyReports(links[len(links)-1].stmt); links = links[:len(links)-1] {
		report := links[len(links)-1]
		line.Echoed = !line.Hidden && report.operator == ";" && strings.Contains(textOf(command, report.stmt), "$?")
		line.Hidden = line.Hidden || report.operator != "&&"
	}

	last := &links[len(links)-1]
	for pipe := pipeOf(last.stmt); pipe != nil && isFilter(pipe.Y) &&
		!traitsOf(pipe.X).Viewer; pipe = pipeOf(last.stmt) {
		line.Filtered = line.Filtered || !keepsEnd(pipe.Y)
		line.Hidden = line.Hidden || !pipefail || !keepsEnd(pipe.Y)
		line.Echoed = line.Echoed && pipefail
		last.stmt = pipe.X
	}
	line.addSteps(command, links)
	return line
}

func (line *Line) addSteps(source string, links []link) {
	dir := line.Dir
	firstDecisive := 0
	heredoc := false
	for line.Prepared < len(links)-1 && prepares(links[line.Prepared].stmt) && links[line.Prepared+1].operator != "||" {
		line.Prepared++
	}

	for i, l := range links {
		step := traitsOf(l.stmt)
		step.Text = textOf(source, l.stmt)
		step.Dir = dir
		if to, moves := destination(wordsOf(l.stmt), dir); moves {
			dir = to
		}

		switch {
		case i <= line.Prepared:
			line.Core = step.Text
			heredoc = false
			if l.operator == ";" {
				firstDecisive = i
			}
		case l.operator == ";":
			line.Core = line.Core + "; " + step.Text
			firstDecisive = i
		case l.operator == "||":
			line.Core = line.Core + " || " + step.Text
			firstDecisive = i + 1
		default:
			line.Core += " && " + step.Text
		}

		heredoc = heredoc || slices.ContainsFunc(l.stmt.Redirs, func(r *syntax.Redirect) bool { return r.Hdoc != nil })
		line.Steps = append(line.Steps, step)
	}

	for i := firstDecisive; i < len(links); i++ {
		line.Steps[i].Decisive = !links[i].stmt.Background
	}
	if heredoc && len(links) > line.Prepared+1 { // its body lies after the commands that follow it
		line.Core = source[links[line.Prepared].stmt.Pos().Offset():]
	}
}

// chain flattens statements that are joined by ;, && and ||.
func chain(stmts []*syntax.Stmt) (links []link) {
	var add func(operator string, stmt *syntax.Stmt)
	add = func(operator string, stmt *syntax.Stmt) {
		plain := !stmt.Negated && !stmt.Background
		if list, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && plain && pipeOf(stmt) == nil {
			add(operator, list.X)
			add(list.Op.String(), list.Y)
		} else {
			links = append(links, link{operator, stmt})
		}
	}

	if len(stmts) == 1 {
		if sub, ok := stmts[0].Cmd.(*syntax.Subshell); ok && len(sub.Stmts) > 0 && len(stmts[0].Redirs) == 0 &&
			!stmts[0].Negated && !stmts[0].Background {
			return chain(sub.Stmts)
		}
	}

	for _, stmt := range stmts {
		add(";", stmt)
	}
	return links
}

func pipeOf(stmt *syntax.Stmt) *syntax.BinaryCmd {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) &&
		!stmt.Negated && !stmt.Background {
		return pipe
	}
	return nil
}

func textOf(source string, stmt *syntax.Stmt) string {
	end := stmt.End()
	if stmt.Semicolon.IsValid() && !stmt.Background {
		end = stmt.Semicolon
	}
	text := strings.TrimSpace(source[stmt.Pos().Offset():min(int(end.Offset()), len(source))])
	if !strings.Contains(strings.TrimSuffix(text, " 2>&1"), ">") {
		return strings.TrimSpace(strings.TrimSuffix(text, " 2>&1"))
	}
	return text
}

// wordsOf returns the words of a simple command without their quotes. One that the shell would expand is "$".
func wordsOf(stmt *syntax.Stmt) (words []string) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			words = append(words, literal(word.Parts))
		}
	}
	return words
}

func literal(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		var piece string
		switch p := part.(type) {
		case *syntax.Lit:
			piece = strings.ReplaceAll(p.Value, `\ `, " ")
		case *syntax.SglQuoted:
			piece = p.Value
		case *syntax.DblQuoted:
			piece = literal(p.Parts)
		default:
			piece = "$"
		}

		if piece == "$" {
			return piece
		}
		text += piece
	}
	return text
}

// destination returns where a `cd` leads from dir, if that can be told.
func destination(words []string, dir string) (string, bool) {
	if len(words) != 2 || words[0] != "cd" || words[1] == "$" || words[1] == "-" {
		return "", false
	}

	to := words[1]
	if to == "~" || strings.HasPrefix(to, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, to[1:]), err == nil
	}

	if filepath.IsAbs(to) {
		return filepath.Clean(to), true
	}
	return filepath.Join(dir, to), true
}
