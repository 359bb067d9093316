package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// A call is one simple command under judgement.
type call struct {
	*judge
	shell.Call
	name string // the program, as programName spells it
	args []string
}

// Run implements shell.Host.
func (j *judge) Run(sc shell.Call) string {
	if len(sc.Args) == 0 || !j.walker.Enter() {
		return shell.Output
	}
	defer j.walker.Leave()

	c := call{j, sc, programName(sc.Args[0]), sc.Args[1:]}
	j.note(&j.verdict.Commands, "c", shell.Plain(strings.Join(sc.Args, " ")))
	leave := j.enterRun(sc)
	defer leave()

	if strings.HasPrefix(sc.Args[0], shell.Download) {
		c.report("shell.run-download")
		return shell.Output
	}

	if strings.Contains(sc.Args[0], "/") {
		j.note(&j.verdict.Commands, "c", shell.Plain(strings.Join(slices.Concat([]string{c.name}, c.args), " ")))
		if script, written := j.contents[c.fileKey(sc.Args[0])]; written {
			return c.runFile(script)
		}
	}

	c.noteReads()
	out := c.dispatch()
	if out == shell.Output && strings.Contains(c.Stdin, shell.Download) {
		return shell.Download // filtered, it is still somebody else's text
	}
	return out
}

// dispatch judges the call, and returns what it would print.
func (c call) dispatch() string {
	for _, family := range []func(call) (string, bool){
		call.printer, call.wrapper, call.interpreter, call.container, call.processTool,
	} {
		if out, ok := family(c); ok {
			return out
		}
	}

	switch {
	case c.name == "git":
		return c.git()
	case c.name == "find":
		return c.find()
	case c.name == "fd" || c.name == "fdfind":
		return c.fd()
	case c.fileTool() || c.database() || c.synchronizer() || c.systemTool() || c.kernel() || c.scaffolder():
	default:
		c.matchPatterns()
	}

	if slices.ContainsFunc(c.args, func(arg string) bool { return oneOf(arg, "cache --cache GOCACHE cache-dir") }) {
		return c.Scope.Home() + "/.cache/" + shell.Given // as in `rm -rf "$(pip cache dir)"`
	}
	return shell.Output
}

// report records that the call breaks a rule. Effects count only on this machine.
func (c call) report(id string, effects ...Effect) {
	if c.Machine != shell.Local {
		effects = nil
	}
	c.add(ruleByID(id), c.Source, effects...)
}

// run judges a command that the call starts in scope.
func (c call) run(scope *shell.Scope, args []string) string {
	return c.Run(shell.Call{Scope: scope, Args: args, Stdin: c.Stdin, Source: c.Source})
}

// script judges a script that the call hands to a shell.
func (c call) script(scope *shell.Scope, text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), shell.Download) {
		c.report("shell.run-download")
		return shell.Output
	}
	return c.walker.Script(scope, text, c.Stdin)
}

// programName drops the folder, the version and the like, so that each program has one name.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "@")
	switch bare := strings.TrimRight(name, "0123456789."); {
	case oneOf(bare, "python pypy py"):
		return "python"
	case oneOf(bare, "perl ruby php"):
		return bare
	case strings.HasPrefix(name, "mkfs."), strings.HasPrefix(name, "newfs"):
		return "mkfs"
	case oneOf(name, "grm gfind gsed gxargs gmv gcp gtar gtimeout gshred gdd gchmod gchown gtruncate"):
		return name[1:]
	}

	return name
}
