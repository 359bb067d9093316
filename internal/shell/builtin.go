package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *Walker) call(s *Scope, c *syntax.CallExpr, stdin string) string {
	args := w.fields(s, c.Args)
	// An unset variable before the program, as in `$SUDO rm`, vanishes.
	for len(args) > 1 && args[0] == Unset {
		args = args[1:]
	}

	if len(args) == 0 {
		for _, assign := range c.Assigns {
			w.assign(s, assign, false)
		}
		return ""
	}

	scope := s
	if len(c.Assigns) > 0 {
		scope = s.Subshell()
		for _, assign := range c.Assigns {
			w.assign(scope, assign, true)
		}
	}

	if f, ok := s.functions[args[0]]; ok && !slices.Contains(w.running, args[0]) {
		return w.function(scope, f, args, stdin)
	}

	out := w.Host.Run(Call{Scope: scope, Args: args, Stdin: stdin, Source: w.text(c.Pos(), c.End())})
	if args[0] == "[" || args[0] == "test" {
		for i := 1; i+1 < len(c.Args); i++ {
			noteTest(s, c.Args[i].Lit(), c.Args[i+1])
		}
	}

	if len(args) > 1 && (args[0] == "builtin" || args[0] == "command") {
		args = args[1:]
	}
	if w.builtin(s, args[0], args[1:], stdin) {
		return ""
	}
	return out
}

func (w *Walker) function(s *Scope, f function, args []string, stdin string) string {
	params := s.params
	source := w.source
	s.params = args
	w.source = f.source
	w.running = append(w.running, args[0])
	out := w.stmt(s, f.body, stdin)
	s.params = params
	w.source = source
	w.running = w.running[:len(w.running)-1]
	return out
}

// builtin applies a command that changes the shell itself, and reports whether it was one.
func (w *Walker) builtin(s *Scope, name string, args []string, stdin string) bool {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
	switch name {
	case "cd":
		w.changeDir(s, operands)
	case "pushd":
		s.dirStack = append(slices.Clip(s.dirStack), s.Dir)
		w.changeDir(s, operands)
	case "popd":
		if n := len(s.dirStack); n > 0 {
			s.Dir = s.dirStack[n-1]
			s.dirStack = s.dirStack[:n-1]
		}
	case "unset":
		for _, variable := range operands {
			s.set(variable, Unset)
		}
	case "shift":
		s.shift(operands)
	case "set":
		s.setOptions(args)
	case "read":
		line, _, _ := strings.Cut(stdin, "\n")
		if line == "" {
			line = Output
		}
		for _, variable := range operands {
			s.set(variable, line)
		}
	case "mapfile", "readarray":
		if len(operands) > 0 {
			s.set(operands[len(operands)-1], strings.Fields(stdin)...)
		}
	default:
		return false
	}

	return true
}

// setOptions applies the arguments of set. A minus turns an option on, and a plus turns it off.
func (s *Scope) setOptions(args []string) {
	on := true // for a name such as errexit, the sign is that of the -o or +o before it
	for i, arg := range args {
		if arg == "--" {
			s.params = slices.Concat(s.params[:1], args[i+1:])
			return
		}

		letters := ""
		if strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") {
			on = arg[0] == '-'
			letters = arg[1:]
		}

		if arg == "errexit" || strings.Contains(letters, "e") {
			s.errexit = on
		}
		if arg == "nounset" || strings.Contains(letters, "u") {
			s.nounset = on
		}
	}
}

// shift drops the first parameters. Like bash, it drops none if there are too few. A count that is unknown is one.
func (s *Scope) shift(operands []string) {
	count := 1
	if len(operands) > 0 {
		if given, err := strconv.Atoi(operands[0]); err == nil && given >= 0 {
			count = given
		}
	}

	if count < len(s.params) {
		s.params = slices.Concat(s.params[:1], s.params[1+count:])
	}
}

func (w *Walker) changeDir(s *Scope, operands []string) {
	target := s.Get("HOME")
	switch {
	case len(operands) == 0:
	case operands[0] == "-":
		target = s.Get("OLDPWD")
	default:
		target = operands[0]
	}

	dir := s.Abs(target)
	if s.dirIfFailed == "" && w.Host.Missing(s, dir) {
		s.dirIfFailed = s.Dir
	}
	s.set("OLDPWD", s.Dir)
	s.Dir = dir
}

// noteTest records that a script checks a variable, as in [ -n "$DIR" ], and so will not use it empty.
func noteTest(s *Scope, operator string, word *syntax.Word) {
	if operator != "-n" && operator != "-z" && operator != "-d" {
		return
	}

	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return
	}

	if p, ok := parts[0].(*syntax.ParamExp); ok && p.Param != nil {
		if value := s.Get(p.Param.Value); value == Unset || value == Output {
			s.set(p.Param.Value, Given)
		}
	}
}

func (w *Walker) declare(s *Scope, c *syntax.DeclClause) {
	exports := c.Variant.Value == "export"
	for _, assign := range c.Args {
		if assign.Name != nil {
			w.assign(s, assign, exports)
		} else if word := w.literal(s, assign.Value); strings.HasPrefix(word, "-") {
			exports = exports || strings.Contains(word, "x")
		} else if name, value, ok := strings.Cut(word, "="); ok {
			s.Export(name, value)
		}
	}
}

func (w *Walker) assign(s *Scope, a *syntax.Assign, exports bool) {
	name := a.Name.Value
	var values []string
	switch {
	case a.Naked:
		values = s.lookup(name)
	case a.Array != nil:
		if a.Append {
			values = slices.Clone(s.variables[name].values)
		}
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				values = append(values, w.fields(s, []*syntax.Word{element.Value})...)
			}
		}
	case a.Append:
		values = []string{s.Get(name) + w.literal(s, a.Value)}
	default:
		values = []string{w.literal(s, a.Value)}
	}

	s.set(name, values...)
	if exports {
		s.variables[name] = variable{values, true}
	}
}
