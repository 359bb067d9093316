package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fields expands words as the shell does for a command's arguments, except that wildcards become marks.
func (w *Walker) fields(s *Scope, words []*syntax.Word) []string {
	var f fieldList
	for _, word := range words {
		braced := syntax.Word{Parts: slices.Clone(word.Parts)} // SplitBraces edits, and a loop comes by again
		syntax.SplitBraces(&braced)
		for _, parts := range w.braces(braced.Parts) {
			for i, part := range parts {
				w.addPart(s, &f, part, i == 0)
			}
			f.end()
			w.spend(0)
		}
	}

	return f.done
}

type fieldList struct {
	done    []string
	current strings.Builder
	open    bool
}

func (f *fieldList) add(text string) {
	f.current.WriteString(text)
	f.open = true
}

func (f *fieldList) end() {
	if f.open {
		f.done = append(f.done, f.current.String())
	}
	f.current.Reset()
	f.open = false
}

func (w *Walker) addPart(s *Scope, f *fieldList, part syntax.WordPart, first bool) {
	switch p := part.(type) {
	case *syntax.Lit:
		text := p.Value
		if first {
			var home string
			home, text = cutTilde(s, text)
			f.current.WriteString(home)
		}
		f.add(unquoted(text))
	case *syntax.SglQuoted:
		f.add(singleQuoted(p))
	case *syntax.DblQuoted:
		f.open = f.open || len(p.Parts) == 0
		for _, inner := range p.Parts {
			if lit, ok := inner.(*syntax.Lit); ok {
				f.add(unescape(lit.Value, "$`\\\""))
				continue
			}
			for i, value := range w.substitute(s, inner) {
				if i > 0 {
					f.end()
				}
				f.add(value)
			}
		}
	default:
		value := Wild(strings.Join(w.substitute(s, part), " "))
		for {
			i := strings.IndexAny(value, " \t\n")
			if i < 0 {
				break
			}
			if i > 0 {
				f.add(value[:i])
			}
			f.end()
			value = value[i+1:]
		}

		if value != "" {
			f.add(value)
		}
	}
}

// literal expands a word as the shell does for an assignment: into one value, without wildcards.
func (w *Walker) literal(s *Scope, word *syntax.Word) string {
	if word == nil || !w.Enter() {
		return ""
	}
	defer w.Leave()

	var f fieldList
	for i, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			home := ""
			text := p.Value
			if i == 0 {
				home, text = cutTilde(s, text)
			}
			f.add(home + unescape(text, ""))
		case *syntax.SglQuoted, *syntax.DblQuoted:
			w.addPart(s, &f, part, false)
		default:
			f.add(strings.Join(w.substitute(s, part), " "))
		}
	}

	f.end()
	return strings.Join(f.done, " ")
}

// cutTilde returns the folder that text starts with, if it does so by a tilde, and the rest.
func cutTilde(s *Scope, text string) (folder, rest string) {
	// Bash also expands it after the equals sign of a word such as of=~/file.
	if name, value, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		folder, rest = cutTilde(s, "~"+value)
		return name + "=" + folder, rest
	}

	if !strings.HasPrefix(text, "~") {
		return "", text
	}

	user, _, _ := strings.Cut(text[1:], "/")
	rest = text[1+len(user):]
	switch {
	case user == "":
		return s.Get("HOME"), rest
	case user == "+":
		return s.Dir, rest
	case user == "root":
		return "/root", rest
	case user == path.Base(s.home):
		return s.home, rest
	case syntax.ValidName(user):
		return "/home/" + user, rest
	}

	return "", text
}

// substitute returns the value of an expansion; of "$@" or an array, each value.
func (w *Walker) substitute(s *Scope, part syntax.WordPart) []string {
	values := []string{Given}
	switch p := part.(type) {
	case *syntax.ParamExp:
		values = w.parameter(s, p)
	case *syntax.CmdSubst:
		if len(p.Stmts) == 1 && p.Stmts[0].Cmd == nil && len(p.Stmts[0].Redirs) == 1 &&
			p.Stmts[0].Redirs[0].Op == syntax.RdrIn {
			values[0] = w.Host.Read(s, w.literal(s, p.Stmts[0].Redirs[0].Word))
		} else {
			start := len(w.opened)
			values[0] = strings.TrimRight(w.list(s.Subshell(), p.Stmts, ""), "\n")
			w.opened = w.opened[:start] // these were read to their end before the command starts
		}
	case *syntax.ProcSubst:
		values[0] = w.Host.Pipe(w.list(s.Subshell(), p.Stmts, ""))
	case *syntax.ExtGlob:
		values[0] = Star
		if p.Op != syntax.GlobExcept && !strings.Contains(p.Pattern.Value, "|") {
			values[0] = p.Pattern.Value
		}
	case *syntax.ArithmExp:
		w.substitutions(s, p)
	}

	for _, value := range values {
		if !w.spend(len(value)) {
			return []string{Given}
		}
	}
	return values
}

// braces expands {a,b}. A sequence such as {1..99} gives only its two ends, which stand for the rest.
func (w *Walker) braces(parts []syntax.WordPart) [][]syntax.WordPart {
	for i, part := range parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}

		elements := brace.Elems
		if brace.Sequence {
			elements = elements[:2]
		}

		var all [][]syntax.WordPart
		for _, element := range elements {
			if !w.spend(len(parts)) {
				return nil
			}
			all = append(all, w.braces(slices.Concat(parts[:i], element.Parts, parts[i+1:]))...)
		}
		return all
	}
	return [][]syntax.WordPart{parts}
}

// unquoted removes the backslashes of unquoted text, and marks its wildcards.
func unquoted(text string) string {
	if text == "[" {
		return text
	}

	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(Wild(before))
		if !found || after == "" {
			return out.String()
		}
		out.WriteByte(after[0])
		text = after[1:]
	}
}

// unescape removes each backslash that stands before one of special; before anything, if special is empty.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}

	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (special == "" || strings.IndexByte(special, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func singleQuoted(p *syntax.SglQuoted) string {
	if p.Dollar {
		return Escapes(p.Value)
	}
	return p.Value
}

// Escapes reads the backslash escapes of $'…' and printf. A NUL, which separates names, becomes a line end.
func Escapes(text string) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return out.String() + text
		}

		out.WriteString(text[:i])
		r, _, rest, err := strconv.UnquoteChar(text[i:], '\'')
		switch {
		case err == nil && r != 0 && !isMark(r):
			out.WriteRune(r)
		case err == nil:
			out.WriteByte('\n')
		case text[i+1] == '0':
			out.WriteByte('\n')
			rest = text[i+2:]
		default:
			rest = text[i+1:]
		}

		text = rest
	}
}
