package cmdline

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// Reading is what a command line reads, by absolute path, each once and in order.
type Reading struct {
	// Files need not exist.
	Files []string
	// Searches look through whole folders, as `grep -r` and `rg` do.
	Searches []Search
}

// A Search prints lines from the files below a folder.
type Search struct {
	Dir string
	// Only and Except are the globs that narrow it, as they were given.
	Only, Except []string
	// All says that it also looks at the files that git ignores.
	All bool
}

// Reads returns the files whose content a command line that starts in dir reads.
func Reads(command, dir string) []string { return ReadingOf(command, dir).Files }

// ReadingOf follows a command line through cd, variables, loops, wildcards and `sh -c`. It knows the usual viewers and
// filters, and does not see what a script or any other program opens.
func ReadingOf(command, dir string) Reading {
	home, _ := os.UserHomeDir() // without one, ~ leads nowhere
	r := &reader{seen: map[string]bool{}}
	r.walker.Host = r
	r.walker.Script(shell.NewScope(shell.Local, filepath.ToSlash(dir), filepath.ToSlash(home), nil),
		shell.Sanitize(command), "")
	return r.Reading
}

// A viewer is a family of programs that print what is in their operands.
type viewer struct {
	programs string
	valued   string // its flags that take a value
	script   string // if set, the first operand is a pattern or program, unless one of these flags gives that
}

const searchValued = "-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context "

var fileViewers = []viewer{
	{programs: "cat tac zcat rev less more most strings od hexdump xxd base64 diff sdiff comm expand pr"},
	{programs: "head tail", valued: "-n -c --lines --bytes"},
	{programs: "bat batcat", valued: "-l -r -H --language --line-range --style"},
	{programs: "nl", valued: "-b -n -s -v -w -i"},
	{programs: "sort", valued: "-k -t -o -S -T --key --output"},
	{programs: "uniq fold fmt", valued: "-f -w"},
	{programs: "cut paste column", valued: "-b -c -d -f"},
	{programs: "sed gsed", valued: "-e -f --expression --file", script: "-e -f --expression --file"},
	{programs: "awk gawk mawk", valued: "-F -v -f", script: "-f"},
	{programs: "jq yq", valued: "-f --from-file --indent", script: "-f --from-file"},
	{
		programs: "grep egrep fgrep zgrep",
		valued:   searchValued + "-d --include --exclude --exclude-dir",
		script:   "-e -f --regexp --file",
	},
	{
		programs: "rg ag ack",
		valued:   searchValued + "-g -t -T -r -j -M -E -d --glob --iglob --type --type-not --replace --max-depth --max-columns --sort --color",
		script:   "-e -f --regexp --file",
	},
}

// reader is the shell.Host that collects a Reading.
type reader struct {
	Reading
	walker shell.Walker
	seen   map[string]bool
}

func (r *reader) Run(call shell.Call) string {
	words := unwrapped(call.Args)
	if len(words) == 0 {
		return shell.Output
	}

	program := path.Base(words[0])
	args := words[1:]
	switch {
	case program == "echo":
		return strings.Join(args, " ") + "\n"
	case program == "eval":
		return r.walker.Script(call.Scope, strings.Join(args, " "), call.Stdin)
	case listed("sh bash zsh dash", program):
		if i := slices.IndexFunc(args, func(arg string) bool {
			return isShortFlags(arg) && strings.Contains(arg, "c")
		}); i >= 0 && i+1 < len(args) {
			return r.walker.Script(call.Child(args[i+2:]), args[i+1], call.Stdin)
		}
	case program == "git":
		r.git(call.Scope, args)
	case editsInPlace(program, args):
	default:
		if slices.Contains(call.Args[:len(call.Args)-len(words)], "xargs") {
			args = slices.Concat(args, strings.Fields(call.Stdin))
		}
		if i := slices.IndexFunc(fileViewers, func(v viewer) bool { return listed(v.programs, program) }); i >= 0 {
			r.view(call, program, fileViewers[i], args)
		}
	}

	return shell.Output
}

func (r *reader) view(call shell.Call, program string, v viewer, args []string) {
	flags, operands := splitFlags(args, v.valued)
	if v.script != "" && !flags.has(v.script) && len(operands) > 0 {
		operands = operands[1:]
	}

	greps := strings.HasSuffix(program, "grep")
	walks := listed("rg ag ack", program)
	if (greps || walks) && (flags.has("-l -c -q --files --files-with-matches --files-without-match --count --quiet") ||
		(greps && flags.has("-L"))) {
		return // only names or numbers are printed
	}

	recursive := walks || (greps && flags.has("-r -R --recursive --dereference-recursive"))
	if recursive && len(operands) == 0 && (greps || call.Stdin == "") {
		operands = []string{"."}
	}

	for _, operand := range operands {
		for _, name := range r.expand(call.Scope, operand) {
			if info, err := os.Stat(name); err != nil || !info.IsDir() {
				r.add(name)
			} else if recursive {
				r.Searches = append(r.Searches, searchOf(name, flags, greps))
			}
		}
	}
}

func searchOf(dir string, flags flagValues, all bool) Search {
	s := Search{
		Dir:    dir,
		All:    all || flags.has("-u --unrestricted --no-ignore --no-ignore-vcs"),
		Only:   flags["--include"],
		Except: slices.Concat(flags["--exclude"], flags["--exclude-dir"]),
	}
	return s.Narrowed(slices.Concat(flags["-g"], flags["--glob"], flags["--iglob"]))
}

// Narrowed adds globs as ripgrep reads them: one that starts with "!" leaves files out.
func (s Search) Narrowed(globs []string) Search {
	for _, glob := range globs {
		if except, negated := strings.CutPrefix(glob, "!"); negated {
			s.Except = append(s.Except, except)
		} else {
			s.Only = append(s.Only, glob)
		}
	}
	return s
}

// git notes the files of `git show REV:FILE`, `git blame FILE` and the like, and the search of `git grep`.
func (r *reader) git(scope *shell.Scope, args []string) {
	scope = scope.Subshell()
	for ; len(args) > 1 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		if args[0] == "-C" {
			scope.Dir = scope.Abs(args[1])
		}
		if args[0] == "-C" || args[0] == "-c" {
			args = args[1:]
		}
	}

	if len(args) < 2 {
		return
	}

	switch _, operands := splitFlags(args[1:], "-L"); args[0] {
	case "grep":
		r.view(shell.Call{Scope: scope}, "rg", viewer{valued: searchValued, script: "-e -f"}, args[1:])
	case "blame":
		if len(operands) > 0 {
			r.Read(scope, operands[len(operands)-1])
		}
	case "show", "cat-file":
		for _, operand := range operands {
			if _, name, found := strings.Cut(operand, ":"); found && strings.HasPrefix(name, ".") &&
				strings.HasPrefix(strings.TrimLeft(name, "."), "/") {
				r.Read(scope, name)
			} else if found && name != "" {
				r.Read(scope, path.Join(checkoutOf(scope.Dir), name))
			}
		}
	}
}

// checkoutOf returns the top of the checkout that dir is in, or else dir.
func checkoutOf(dir string) string {
	for top := dir; path.Dir(top) != top; top = path.Dir(top) {
		if _, err := os.Lstat(path.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// expand returns the paths that a word stands for, and none if they cannot be told.
func (r *reader) expand(scope *shell.Scope, word string) []string {
	name := scope.Abs(word)
	plain := shell.Plain(name)
	switch {
	case word == "-" || word == "" || shell.Emptied(word) != word || !shell.IsAbs(name) ||
		strings.HasPrefix(name, "/dev/"):
		return nil
	case shell.Known(name):
		return []string{filepath.FromSlash(name)}
	case strings.Count(plain, "*") > maxStars:
		return nil
	}

	// A name such as app/[id]/page.tsx matches nothing as a pattern, and then the shell leaves it as it is.
	matches, _ := filepath.Glob(filepath.FromSlash(strings.ReplaceAll(plain, "[!", "[^")))
	if _, err := os.Lstat(plain); len(matches) == 0 && err == nil {
		return []string{filepath.FromSlash(plain)}
	}

	dotted := strings.HasPrefix(path.Base(plain), ".")
	return slices.DeleteFunc(matches, func(match string) bool {
		return !dotted && strings.HasPrefix(filepath.Base(match), ".")
	})
}

// maxStars bounds the folders that one wildcard makes us list.
const maxStars = 4

func (r *reader) add(name string) {
	if !r.seen[name] {
		r.seen[name] = true
		r.Files = append(r.Files, name)
	}
}

func (r *reader) Read(scope *shell.Scope, name string) string {
	for _, file := range r.expand(scope, name) {
		r.add(file)
	}
	return shell.Output
}

func (*reader) Pipe(string) string                        { return shell.Given }
func (*reader) Missing(*shell.Scope, string) bool         { return false }
func (*reader) Redirect(shell.Call, string, string, bool) {}
func (*reader) Unreadable(string)                         {}
func (*reader) ForkBomb(string)                           {}

// flagValues has an entry for each flag that was given.
type flagValues map[string][]string

func (f flagValues) has(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return f[name] != nil })
}

func isShortFlags(arg string) bool { return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' }

// splitFlags sorts arguments into flags, bundled or not, and operands. valued lists the flags that take a value.
func splitFlags(args []string, valued string) (flags flagValues, operands []string) {
	flags = flagValues{}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case isShortFlags(arg):
			at := 1
			for ; at < len(arg)-1 && !listed(valued, "-"+arg[at:at+1]); at++ {
				flags["-"+arg[at:at+1]] = []string{}
			}
			name = "-" + arg[at:at+1]
			value = arg[at+1:]
			joined = at+1 < len(arg)
		case !strings.HasPrefix(arg, "--"):
			operands = append(operands, arg)
			continue
		}

		if !joined && listed(valued, name) && i+1 < len(args) {
			i++
			value = args[i]
		}
		flags[name] = append(flags[name], shell.Plain(value))
	}

	return flags, operands
}
