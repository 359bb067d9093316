package rules

import (
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/guard/rules/inline"
	"agent-kernel/internal/shell"
)

var shellRules = []rule{
	{
		id:      "shell.run-download",
		level:   Ask,
		reason:  "Runs code straight from the network, unread.",
		instead: "Save it with `curl -fsSLo /tmp/install.sh URL`, and read it before you run it.",
	},
	{
		id:      "shell.unparsed",
		level:   Ask,
		reason:  "Is not valid shell, and holds a destructive word.",
		instead: "Mend the quoting, or split it into simple commands.",
	},
	{
		id:      "shell.too-large",
		level:   Ask,
		reason:  "Is too long or too deeply nested to judge, and holds a destructive word.",
		instead: "Split it into smaller commands, and write long text with a file tool.",
	},
}

const shells = "sh bash zsh dash ksh ash mksh fish csh tcsh"

// interpreter handles the programs that run code given as text.
func (c call) interpreter() (string, bool) {
	switch {
	case oneOf(c.name, shells):
		return c.shell(), true
	case c.name == "source" || c.name == ".":
		return c.script(c.Scope, c.input(c.args[:min(1, len(c.args))])), true
	case oneOf(c.name, "iex invoke-expression"):
		return c.script(c.Scope, c.takeStdin()+strings.Join(c.args, " ")), true
	case oneOf(c.name, "pwsh powershell cmd"):
		i := slices.IndexFunc(c.args, func(arg string) bool { return oneOf(strings.ToLower(arg), "-c -command /c") })
		script := strings.ReplaceAll(strings.Join(c.args[i+1:], " "), `\`, "/")
		if i < 0 || script == "-" {
			script = c.takeStdin()
		}
		return c.script(c.Child(nil), script), true
	case oneOf(c.name, "python node nodejs bun deno tsx ts-node ruby perl php lua"):
		return c.language(), true
	}
	return "", false
}

func (c call) shell() string {
	args := slices.Clone(c.args)
	for i := 0; i < len(args) && oneOf(args[i], "+e +x +u"); i++ {
		args[i] = "-x"
	}

	o := parseLeading(args, "-o -O --rcfile --init-file")
	switch {
	case o.has("-n --version --help"):
		return shell.Output
	case o.has("-c --command"):
		return c.script(c.Child(after(o.operands, 1)), o.operand(0))
	case len(o.operands) == 0 || o.has("-s"):
		script := c.takeStdin()
		return c.script(c.Child(slices.Concat([]string{"sh"}, o.operands)), script)
	}

	return c.script(c.Child(o.operands), c.input(o.operands[:1]))
}

// runFile judges a program that the command line has itself written or fetched.
func (c call) runFile(content string) string {
	first, _, _ := strings.Cut(content, "\n")
	if words := strings.Fields(first); strings.HasPrefix(first, "#!") && !oneOf(path.Base(last(words)), shells) &&
		!isFlag(last(words)) {
		c.name = programName(last(words))
		c.code(content, false)
		return shell.Output
	}
	return c.script(c.Child(c.Args), content)
}

func (c call) language() string {
	inlineFlags := "-e --eval -p --print"
	valued := "-r --require --import --loader"
	switch c.name {
	case "python":
		inlineFlags = "-c"
		valued = "-m -W -X"
	case "ruby", "perl":
		inlineFlags = "-e -E"
		valued = "-I -M -r"
	case "php":
		inlineFlags = "-r"
		valued = "-d -c"
	}

	if i := slices.Index(c.args, "-m"); c.name == "python" && i >= 0 &&
		len(parseLeading(c.args[:i], valued+" -c").operands) == 0 {
		return c.run(c.Scope, c.args[i+1:])
	}

	o := parseLeading(c.args, inlineFlags+" "+valued)
	if oneOf(c.name, "deno bun") && o.operand(0) == "run" {
		o = parseLeading(o.operands[1:], "")
	}

	switch file := o.operand(0); {
	case o.has(inlineFlags):
		code := strings.Join(o.values(inlineFlags), "\n")
		if strings.Contains(c.Stdin, shell.Download) && containsAny(code, "exec(", "eval(") {
			c.report("shell.run-download")
		}
		c.code(code, true)
		if oneOf(c.name, "perl ruby") && o.has("-i") {
			c.editInPlace(o.operands, slices.ContainsFunc(c.args, func(arg string) bool {
				return isFlag(arg) && strings.Contains(arg, "i.")
			}))
		}
	case c.name == "deno" && file == "eval":
		c.code(last(o.operands), true)
	case c.name == "deno" && strings.Contains(file, "://"):
		c.report("shell.run-download")
	case file == "" || file == "-" || (o.dashes == 0 && c.name == "php"):
		c.code(c.Stdin, true)
	default:
		c.code(c.input([]string{file}), false)
		if name := path.Base(file); oneOf(name, "manage.py artisan console ace yii rails rake") ||
			strings.Contains(file, "node_modules/.bin/") {
			return c.run(c.Scope, slices.Concat([]string{name}, o.operands[1:]))
		}
	}

	return shell.Output
}

// code judges the calls in a program whose arguments are written out.
// Only a program given on the command line has its SQL judged: one in a file mostly sets up its own tables.
func (c call) code(code string, onCommandLine bool) {
	if strings.HasPrefix(strings.TrimSpace(code), shell.Download) {
		c.report("shell.run-download")
		return
	}

	if containsAny(code, "exec(urllib.request.urlopen(", "exec(urlopen(", "exec(requests.get(") {
		c.report("shell.run-download")
	}

	context := inline.Context{Home: c.Scope.Home(), Slashes: !oneOf(c.name, "python ruby perl")}
	c.Scope = c.Subshell()
	c.Stdin = ""

	for _, f := range inline.Calls(code, context) {
		target := f.Subject
		if target == "" && len(f.Args) > 0 {
			target = f.Args[0]
		}
		if onCommandLine && oneOf(f.Name, "drop_all drop_database dropDatabase flushall flushdb flushAll") &&
			!strings.Contains(code, ":memory:") {
			c.report("db.drop")
		}
		if target == "" || !c.walker.Enter() {
			continue
		}

		c.codeCall(f, target, onCommandLine && !strings.Contains(code, ":memory:"))
		c.walker.Leave()
	}
}

func (c call) codeCall(f inline.Call, target string, withSQL bool) {
	switch f.Name {
	case "chdir":
		c.Scope.Dir = c.Abs(target)
	case "rmtree", "rm_rf", "rm_r", "remove_tree", "remove_dir", "remove_entry", "rimraf", "rimrafSync", "removeSync",
		"emptyDirSync":
		c.remove(target, true)
	case "rm", "rmSync", "rmdirSync":
		c.remove(target, strings.Contains(f.Rest, "recursive"))
	case "unlink", "unlinkSync", "rm_f", "truncate", "truncateSync":
		c.remove(shell.Wild(target), false)
	case "remove", "delete":
		if oneOf(f.Receiver, "os File Deno fs") {
			c.remove(target, strings.Contains(f.Rest, "recursive"))
		}
	case "write_text", "write_bytes", "writeFile", "writeFileSync", "writeTextFile", "file_put_contents":
		c.write(target, replaces)
	case "appendFile", "appendFileSync":
		c.write(target, appends)
	case "write":
		if f.Receiver == "File" {
			c.write(target, replaces)
		}
	case "open":
		if mode := last(f.Args); len(f.Args) == 2 && oneOf(mode, "w wb wt w+") {
			c.write(target, replaces)
		} else if len(f.Args) == 2 && oneOf(mode, "a ab a+ r+") {
			c.write(target, appends)
		}
	case "system", "popen", "execSync", "shell_exec", "getoutput", "exec", "run", "call", "check_call",
		"check_output", "Popen", "spawnSync", "execFileSync":
		if (oneOf(f.Name, "run call") && f.Receiver != "subprocess") || (f.Name == "exec" && c.name == "python") ||
			len(f.Args) == 0 {
			return
		}
		if f.List || len(f.Args) > 1 {
			c.run(c.Scope, f.Args)
		} else {
			c.script(c.Child(nil), f.Args[0])
		}
	case "execute", "executescript", "query", "$executeRawUnsafe":
		if withSQL {
			c.sql(target, false)
		}
	}
}
