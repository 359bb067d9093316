package shell

import (
	"maps"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Machine is where commands run.
type Machine int

// The machines.
const (
	Local      Machine = iota
	Remote             // another host, or a container whose files matter
	Disposable         // a fresh container with nothing mounted
)

// A Scope is the state of one shell.
type Scope struct {
	Dir     string // absolute, or starting with the mark Given when unknown
	Machine Machine

	getenv           func(string) string
	home             string
	variables        map[string]variable
	functions        map[string]function
	params           []string // $0, $1, …
	dirStack         []string
	errexit, nounset bool
	// dirIfFailed is where the shell still is if the last cd failed, as is likely. It is empty otherwise.
	dirIfFailed string
}

type variable struct {
	values   []string // more than one for an array
	exported bool
}

type function struct {
	body   *syntax.Stmt
	source string
}

// NewScope returns a shell that has just started. getenv may be nil.
func NewScope(machine Machine, dir, home string, getenv func(string) string) *Scope {
	return &Scope{
		Dir:       dir,
		Machine:   machine,
		home:      home,
		getenv:    getenv,
		params:    []string{"sh"},
		variables: map[string]variable{},
		functions: map[string]function{},
	}
}

// Subshell returns a copy whose changes do not reach s.
func (s *Scope) Subshell() *Scope {
	sub := *s
	sub.variables = maps.Clone(s.variables)
	sub.functions = maps.Clone(s.functions)
	return &sub
}

// Child returns the shell that s would start: it has only the exported variables, and params as $0, $1, ….
func (s *Scope) Child(params []string) *Scope {
	child := s.Subshell()
	maps.DeleteFunc(child.variables, func(_ string, v variable) bool { return !v.exported })
	child.params = params
	child.errexit = false
	child.nounset = false
	if len(params) == 0 {
		child.params = []string{"sh"}
	}
	return child
}

// Export sets a variable for this shell and its children.
func (s *Scope) Export(name, value string) { s.variables[name] = variable{[]string{value}, true} }

func (s *Scope) set(name string, values ...string) {
	old, known := s.variables[name]
	inherited := !known && s.getenv != nil && s.getenv(name) != ""
	s.variables[name] = variable{values, old.exported || inherited}
}

// Get returns a variable's value, or the mark Unset.
func (s *Scope) Get(name string) string {
	if values := s.lookup(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (s *Scope) lookup(name string) []string {
	if v, ok := s.variables[name]; ok {
		return v.values
	}

	switch name {
	case "PWD":
		return []string{s.Dir}
	case "HOME":
		return []string{s.home}
	case "RANDOM", "$", "!", "?", "#", "PPID", "BASHPID", "SECONDS", "UID":
		return []string{Given}
	}

	if s.getenv != nil {
		if value := s.getenv(name); value != "" {
			return []string{Sanitize(value)}
		}
	}

	if s.nounset || name == "USER" {
		return []string{Given}
	}
	return []string{Unset}
}

// Abs resolves a path from the working folder, taking all that may be empty to be so.
// The result starts with a mark if its place is unknown.
func (s *Scope) Abs(name string) string {
	name = Emptied(name)
	if IsAbs(name) || strings.HasPrefix(name, Given) {
		return path.Clean(name)
	}
	if joined := path.Join(s.Dir, name); IsAbs(joined) || strings.HasPrefix(joined, Given) {
		return joined
	}
	return Given // it climbed out of an unknown folder
}

// Home returns the folder that ~ stands for.
func (s *Scope) Home() string { return s.home }
