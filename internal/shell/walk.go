// Package shell follows a shell script without running it, and tells a Host each command that would run.
//
// It tracks the working folder, variables, functions and what flows through pipes. Every branch is taken,
// and a loop's body is followed once for each item that is written out.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Call is one simple command, with its words expanded.
type Call struct {
	*Scope
	Args   []string
	Stdin  string // what it would read, as far as is known
	Source string // as it was written
}

// A Host gives meaning to the commands.
type Host interface {
	// Run is told of a command, and returns what it would print.
	Run(call Call) string
	// Redirect is told that a statement sends content to a file. The call has no Args.
	Redirect(call Call, target, content string, appends bool)
	// Read returns a file's content, or the mark Output.
	Read(scope *Scope, name string) string
	// Pipe returns the name of a file that holds content.
	Pipe(content string) string
	// Missing reports whether a cd to dir is likely to fail.
	Missing(scope *Scope, dir string) bool
	// Unreadable is told of a script that does not parse.
	Unreadable(script string)
	// ForkBomb is told of a function that pipes itself into itself.
	ForkBomb(source string)
}

// A Walker follows one command line and the scripts within it.
type Walker struct {
	Host Host

	source                 string // of the script being followed
	depth, steps, expanded int
	exceeded               bool
	running                []string // functions

	now    Moment
	failed [][2]Moment // the spans that must have failed for the present command to run

	opened  []openFile // the files read so far
	feeding []openFile // those of them that earlier commands of the present pipeline read
}

// Script follows a script in scope, and returns what it would print.
func (w *Walker) Script(scope *Scope, script, stdin string) string {
	if len(script) > maxSize || bracketDepth(script) > maxBrackets {
		w.exceeded = true
	}
	if !w.spend(len(script)) {
		return Output
	}

	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		w.Host.Unreadable(script)
		return Output
	}

	outer := w.source
	w.source = script
	defer func() { w.source = outer }()
	return w.list(scope, file.Stmts, stdin)
}

func (w *Walker) text(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.source))
	return w.source[min(int(from.Offset()), end):end]
}

// list follows statements in turn. After a cd that is likely to fail, the next one runs in the earlier folder,
// unless set -e would have ended the script.
func (w *Walker) list(s *Scope, stmts []*syntax.Stmt, stdin string) string {
	if !w.Enter() {
		return Output
	}
	defer w.Leave()

	var out strings.Builder
	for _, stmt := range stmts {
		pending := s.dirIfFailed
		out.WriteString(w.stmt(s, stmt, stdin))
		if s.dirIfFailed != pending {
			if s.dirIfFailed != "" && !s.errexit {
				s.Dir = s.dirIfFailed
			}
			s.dirIfFailed = pending
		}
	}

	return out.String()
}

func (w *Walker) stmt(s *Scope, stmt *syntax.Stmt, stdin string) string {
	if !w.spend(0) {
		return Output
	}

	w.now++
	if stmt.Background {
		s = s.Subshell()
	}
	if len(stmt.Redirs) == 0 {
		return w.command(s, stmt.Cmd, stdin)
	}

	return w.redirected(s, stmt, stdin)
}

func (w *Walker) command(s *Scope, command syntax.Command, stdin string) string {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.call(s, c, stdin)
	case *syntax.BinaryCmd:
		return w.binary(s, c, stdin)
	case *syntax.Block:
		return w.list(s, c.Stmts, stdin)
	case *syntax.Subshell:
		return w.list(s.Subshell(), c.Stmts, stdin)
	case *syntax.IfClause:
		return w.branches(s, c, stdin)
	case *syntax.WhileClause:
		return w.while(s, c, stdin)
	case *syntax.ForClause:
		return w.forEach(s, c, stdin)
	case *syntax.CaseClause:
		w.literal(s, c.Word)
		out := ""
		for _, item := range c.Items {
			out += w.list(s, item.Stmts, stdin)
		}
		return out
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value] = function{c.Body, w.source}
		}
	case *syntax.DeclClause:
		w.declare(s, c)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return w.stmt(s, c.Stmt, stdin)
		}
	case *syntax.CoprocClause:
		w.stmt(s.Subshell(), c.Stmt, "")
	default:
		w.substitutions(s, command)
	}
	return ""
}

// branches follows every branch of an if.
func (w *Walker) branches(s *Scope, c *syntax.IfClause, stdin string) string {
	if c == nil {
		return ""
	}

	start := w.now
	isNegated := false
	for _, condition := range c.Cond {
		w.stmt(s, condition, stdin)
		isNegated = condition.Negated
	}
	s.dirIfFailed = ""

	condition := [2]Moment{start, w.now}
	follow := func(hasFailed bool, branch func() string) string {
		if hasFailed {
			defer w.assumeFailed(condition)()
		}
		return branch()
	}

	out := follow(isNegated, func() string { return w.list(s, c.Then, stdin) })
	return out + follow(!isNegated, func() string { return w.branches(s, c.Else, stdin) })
}

// substitutions follows the commands inside a test or an arithmetic expression.
func (w *Walker) substitutions(s *Scope, root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			w.list(s.Subshell(), n.Stmts, "")
			return false
		case *syntax.UnaryTest:
			if word, ok := n.X.(*syntax.Word); ok {
				noteTest(s, n.Op.String(), word)
			}
		}
		return true
	})
}

func (w *Walker) binary(s *Scope, c *syntax.BinaryCmd, stdin string) string {
	switch c.Op {
	case syntax.Pipe, syntax.PipeAll:
		return w.pipe(s, c, stdin)
	case syntax.AndStmt:
		start := w.now
		out := w.stmt(s, c.X, stdin)
		if c.X.Negated {
			defer w.assumeFailed([2]Moment{start, w.now})()
		}
		return out + w.stmt(s, c.Y, stdin)
	}
	return w.or(s, c, stdin)
}

func (w *Walker) pipe(s *Scope, c *syntax.BinaryCmd, stdin string) string {
	if n := len(w.running); n > 0 && programOf(c.X) == w.running[n-1] && programOf(c.Y) == w.running[n-1] {
		w.Host.ForkBomb(w.text(c.Pos(), c.End()))
		return ""
	}

	start := len(w.opened)
	outer := w.feeding
	piped := w.stmt(s.Subshell(), c.X, stdin)

	w.feeding = slices.Concat(outer, w.opened[start:])
	defer func() { w.feeding = outer }()
	return w.stmt(s.Subshell(), c.Y, piped)
}

func (w *Walker) or(s *Scope, c *syntax.BinaryCmd, stdin string) string {
	start := w.now
	out := w.stmt(s, c.X, stdin)
	if !c.X.Negated {
		defer w.assumeFailed([2]Moment{start, w.now})()
	}

	// The right side of || runs only after a failure, so what the left side set or printed stands.
	fallback := s.Subshell()
	other := w.stmt(fallback, c.Y, stdin)
	if out == "" || strings.Contains(other, Download) {
		out = other
	}

	for name, v := range fallback.variables {
		if old := s.Get(name); Emptied(old) == "" || old == Given {
			s.variables[name] = v
		}
	}

	if program := programOf(c.Y); program != "true" && program != ":" && program != "echo" {
		s.dirIfFailed = "" // the failure is handled, as in `cd x || exit`
	}
	return out
}

func programOf(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func (w *Walker) while(s *Scope, c *syntax.WhileClause, stdin string) string {
	lines := []string{stdin}
	if len(c.Cond) > 0 && programOf(c.Cond[0]) == "read" {
		lines = strings.Split(strings.TrimSuffix(stdin, "\n"), "\n")
	}

	var out strings.Builder
	for _, line := range lines {
		w.list(s, c.Cond, line)
		out.WriteString(w.list(s, c.Do, ""))
	}
	return out.String()
}

func (w *Walker) forEach(s *Scope, c *syntax.ForClause, stdin string) string {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.substitutions(s, c.Loop)
		return w.list(s, c.Do, stdin)
	}

	items := w.fields(s, loop.Items)
	if !loop.InPos.IsValid() {
		items = s.params[1:]
	}
	if len(items) == 0 {
		items = []string{Given}
	}

	var out strings.Builder
	for _, item := range items {
		if item == Unset {
			item = Given // with an empty list, the body does not run
		}
		s.set(loop.Name.Value, item)
		out.WriteString(w.list(s, c.Do, stdin))
	}
	return out.String()
}
