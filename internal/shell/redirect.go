package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type openFile struct {
	machine Machine
	name    string
}

// Opens notes that the present command reads a file.
func (w *Walker) Opens(s *Scope, name string) {
	if Known(name) {
		w.opened = append(w.opened, openFile{s.Machine, s.Abs(name)})
	}
}

// Feeds reports whether an earlier command of the present pipeline reads a file.
func (w *Walker) Feeds(s *Scope, name string) bool {
	return slices.Contains(w.feeding, openFile{s.Machine, s.Abs(name)})
}

// An output is a file that a statement writes to.
type output struct {
	target string
	// stdout is false for another stream, whose text is unknown.
	stdout  bool
	appends bool
}

// redirected follows a statement that has redirections.
func (w *Walker) redirected(s *Scope, stmt *syntax.Stmt, stdin string) string {
	var outputs []output
	var readers []*syntax.ProcSubst
	start := len(w.opened)
	from := stmt.Pos()
	to := stmt.Pos()
	if stmt.Cmd != nil {
		to = stmt.Cmd.End()
	}

	for _, r := range stmt.Redirs {
		if r.Word.End().After(to) {
			to = r.Word.End()
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = w.hereDocument(s, r)
		case syntax.WordHdoc:
			stdin = w.literal(s, r.Word) + "\n"
		case syntax.RdrIn, syntax.RdrInOut:
			name := w.literal(s, r.Word)
			stdin = w.Host.Read(s, name)
			w.Opens(s, name)
		case syntax.DplIn:
		default:
			if reader, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
				readers = append(readers, reader)
				continue
			}
			outputs = append(outputs, w.outputsOf(s, r)...)
		}
	}

	before := *s // files are opened before the command can change the folder
	printed := w.command(s, stmt.Cmd, stdin)
	for _, reader := range readers {
		w.list(s.Subshell(), reader.Stmts, printed)
	}

	out := printed
	for _, o := range outputs {
		content := Output
		if o.stdout {
			content = printed
			out = ""
		}

		file := openFile{before.Machine, before.Abs(o.target)}
		isInput := slices.Contains(w.feeding, file) || slices.Contains(w.opened[start:], file)
		if isInput && !o.appends {
			content = "" // the file is emptied before it is read
		}
		w.Host.Redirect(Call{Scope: &before, Source: w.text(from, to)}, o.target, content, o.appends)
	}

	return out
}

// outputsOf returns the files that a redirection writes to. One such as 2>&1 only joins streams, and has none.
func (w *Walker) outputsOf(s *Scope, r *syntax.Redirect) (outputs []output) {
	for _, target := range w.fields(s, []*syntax.Word{r.Word}) {
		if r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
			continue
		}
		outputs = append(outputs, output{
			target:  target,
			stdout:  r.N == nil || r.N.Value == "1",
			appends: r.Op == syntax.AppOut || r.Op == syntax.AppAll,
		})
	}
	return outputs
}

func (w *Walker) hereDocument(s *Scope, r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit() // a quoted delimiter turns expansion off
	}

	var body strings.Builder
	for _, part := range r.Hdoc.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			body.WriteString(unescape(lit.Value, "$`\\"))
		} else {
			body.WriteString(strings.Join(w.substitute(s, part), " "))
		}
	}
	return body.String()
}
