package rules

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agent-kernel/internal/shell"
)

// A wrapper runs the command that follows its own words.
type wrapper struct {
	programs string
	verbs    string // one of these comes first, if there are any
	valued   string // its flags that take a value
	skip     int    // its operands before the command
	script   string // its flags whose value is a shell script
	chdir    string // its flags whose value is the working folder
}

var wrappers = []wrapper{
	{
		programs: "sudo doas pkexec run0",
		valued:   "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
		chdir:    "-D --chdir",
	},
	{
		programs: "env",
		valued:   "-u -C -S -P --unset --chdir --split-string",
		script:   "-S --split-string",
		chdir:    "-C --chdir",
	},
	{programs: "command builtin nohup setsid busybox toybox unbuffer chronic caffeinate fakeroot noglob nocorrect " +
		"cross-env winpty corepack"},
	{programs: "screen", valued: "-S -dmS -c -t -p -Logfile"},
	{programs: "exec", valued: "-a"},
	{programs: "time", valued: "-f -o --format --output"},
	{programs: "nice ionice", valued: "-n -c --adjustment --class --classdata"},
	{programs: "stdbuf", valued: "-i -o -e"},
	{programs: "strace ltrace", valued: "-o -e -s -p"},
	{programs: "xvfb-run", valued: "-s -n"},
	{programs: "timeout", valued: "-s -k --signal --kill-after", skip: 1},
	{programs: "taskset chrt gosu su-exec chroot", skip: 1},
	{programs: "flock", valued: "-w -E -c --timeout --command", skip: 1, script: "-c --command"},
	{programs: "sshpass", valued: "-p -f -d"},
	{programs: "nix-shell", valued: "--run --command", script: "--run --command"},
	{programs: "npx bunx pnpx uvx", valued: "-p -c --package --call --from --with --python", script: "-c --call"},
	{programs: "npm", verbs: "exec x", valued: "-p -c -w --package --call --workspace --prefix", script: "-c --call"},
	{
		programs: "pnpm yarn bun",
		verbs:    "exec dlx x",
		valued:   "-F -C -p --filter --dir --cwd --package",
		chdir:    "-C --dir --cwd",
	},
	{
		programs: "uv",
		verbs:    "run",
		valued:   "-p --with --python --project --directory --env-file --extra --group --package",
		chdir:    "--directory",
	},
	{
		programs: "poetry pipenv pdm hatch rye pixi pipx railway doppler op infisical dotenvx",
		verbs:    "run",
		valued:   "-e -p -c -f --env --config --project --env-file --spec",
	},
	{programs: "conda mamba micromamba", verbs: "run", valued: "-n -p --name --prefix --cwd", chdir: "--cwd"},
	{programs: "bundle composer rbenv pyenv asdf mise", verbs: "exec"},
	{programs: "aws-vault direnv", verbs: "exec", skip: 1},
	{programs: "dotenv env-cmd", valued: "-e -f -v"},
}

// The folders that commands elsewhere are taken to start in.
const (
	remoteHome   = "/home/user"
	containerDir = "/app"
)

// wrapper handles the programs that run another command.
func (c call) wrapper() (string, bool) {
	switch c.name {
	case "eval":
		return c.script(c.Scope, strings.Join(c.args, " ")), true
	case "trap":
		c.traps = append(c.traps, func() { c.script(c.Subshell(), parseLeading(c.args, "").operand(0)) })
		return "", true
	case "watch":
		return c.script(c.Child(nil), strings.Join(parseLeading(c.args, "-n --interval").operands, " ")), true
	case "su", "runuser", "script":
		o := parse(c.args, "-c --command -s -u -g")
		if o.dashes >= 0 {
			return c.run(c.Scope, o.operands[o.dashes:]), true
		}
		if !o.has("-c --command") {
			return c.script(c.Child(nil), c.takeStdin()), true
		}
		return c.script(c.Child(nil), o.value("-c --command")), true
	case "tmux":
		o := parseLeading(c.args, "-L -S -f")
		words := parseLeading(after(o.operands, 1), "-s -n -t -c -e -x -y -l -F").operands
		if oneOf(o.operand(0), "new new-session neww new-window splitw split-window send send-keys") {
			words = slices.DeleteFunc(slices.Clone(words), func(key string) bool { return oneOf(key, "Enter C-m") })
			return c.script(c.Child(nil), strings.Join(words, " ")), true
		}
	case "xargs":
		return c.xargs(), true
	case "parallel":
		return c.parallel(), true
	case "concurrently":
		return c.eachAsScript("-n -c -p -s -m --names --prefix-colors --prefix --success", "--teardown"), true
	case "hyperfine":
		return c.eachAsScript("-w -r -m -M -n --warmup --runs", "-p -c -s --prepare --cleanup --setup"), true
	case "ssh":
		const valued = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
		return c.remoteScript(parseLeading(after(parseLeading(c.args, valued).operands, 1), valued).operands), true
	case "command":
		if parseLeading(c.args, "").has("-v -V") {
			return "/usr/bin/" + last(c.args) + "\n", true
		}
	}

	if script, ok := c.hostedScript(); ok {
		return c.remoteScript(script), true
	}

	for _, w := range wrappers {
		if strings.Contains(w.programs, c.name) && oneOf(c.name, w.programs) {
			if out, ok := c.unwrap(w); ok {
				return out, true
			}
		}
	}
	return "", false
}

func (c call) unwrap(w wrapper) (string, bool) {
	o := parseLeading(c.args, w.valued)
	more := func(skip int) {
		rest := parseLeading(after(o.operands, skip), w.valued)
		o.flags = append(o.flags, rest.flags...)
		o.operands = rest.operands
	}

	if w.verbs != "" {
		switch verb := o.operand(0); {
		case oneOf(verb, w.verbs):
			more(1)
		case verb == "run" && oneOf(o.operand(1), packageBinaries):
			more(1)
		case !oneOf(c.name, "pnpm yarn bun"):
			return "", false
		case verb == "workspace" && oneOf(o.operand(2), packageBinaries):
			more(2)
		case !oneOf(verb, packageBinaries):
			return "", false // its own verb, such as `pnpm rm`
		}
	}

	if w.skip > 0 {
		more(w.skip)
	}

	scope := c.Subshell()
	if o.has(w.chdir) {
		scope.Dir = scope.Abs(o.value(w.chdir))
	}

	command := exportLeading(scope, o.operands)
	switch {
	case o.has(w.script):
		return c.script(scope.Child(nil), strings.TrimSpace(o.value(w.script)+" "+quoteAll(command))), true
	case len(command) == 0 && c.name == "sudo" && o.has("-s -i"):
		return c.script(scope.Child(nil), c.takeStdin()), true
	}
	return c.run(scope, command), true
}

// packageBinaries are the tools with rules that pnpm, yarn and bun start by name alone.
const packageBinaries = "husky lefthook prisma drizzle-kit knex sequelize sequelize-cli typeorm mikro-orm supabase " +
	"concurrently rimraf del-cli shx cdk cdktf sst serverless sls wrangler vercel netlify firebase dotenv cross-env " +
	"agent-kernel ak"

// exportLeading exports the NAME=value words at the start of a command, and returns the rest.
func exportLeading(scope *shell.Scope, words []string) []string {
	for len(words) > 0 {
		name, value, ok := strings.Cut(words[0], "=")
		if ok && syntax.ValidName(name) {
			scope.Export(name, value)
		} else if words[0] != "-" {
			break
		}
		words = words[1:]
	}
	return words
}

// takeStdin returns standard input, and leaves none for the commands in it.
func (c *call) takeStdin() string {
	text := c.Stdin
	c.Stdin = ""
	return text
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// remoteScript judges the words that a shell on another host would join and run; without any, standard input.
func (c call) remoteScript(words []string) string {
	script := strings.Join(words, " ")
	if script == "" {
		script = c.takeStdin()
	}
	return c.script(shell.NewScope(shell.Remote, remoteHome, remoteHome, nil), script)
}

// hostedScript finds the command that a platform's tool would run on its hosts.
func (c call) hostedScript() ([]string, bool) {
	switch {
	case c.matches("heroku run|run:detached"):
		o := parse(c.args, "-a -r -s -e --app --remote --size --env")
		if len(o.operands) > 2 {
			o.operands = after(c.args, slices.Index(c.args, o.operands[1])-1) // with the command's own flags
		}
		return after(o.operands, 1), true
	case c.matches("fly|flyctl ssh console"), c.matches("gcloud compute ssh"), c.matches("vagrant ssh"),
		c.matches("aws ecs execute-command"):
		o := parse(c.args, "-C -c --command")
		if o.dashes >= 0 {
			return o.operands[o.dashes:], true
		}
		return o.values("-C -c --command"), true
	}
	return nil, false
}
