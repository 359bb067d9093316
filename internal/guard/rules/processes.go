package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// everyProcessOf starts the word that stands for the ids of all processes of a common name.
const everyProcessOf = "every-process-of-"

// processTool handles the programs that find or end processes by their name.
func (c call) processTool() (string, bool) {
	switch c.name {
	case "kill":
		if (len(c.args) > 1 && last(c.args) == "-1") || (last(c.args) == "1" && !oneOf(c.args[0], "-0 -l -HUP")) {
			c.report("system.kill-all")
		} else if !c.onlyProbes() && slices.ContainsFunc(c.args, func(arg string) bool {
			return strings.HasPrefix(arg, everyProcessOf)
		}) {
			c.report("system.kill-by-name")
		}
	case "pkill", "killall", "taskkill", "stop-process":
		if c.Machine != shell.Disposable && !c.onlyProbes() && !c.rehearses() && c.picksOthersProcesses() {
			c.report("system.kill-by-name")
		}
	case "pgrep", "pidof":
		if c.Machine != shell.Disposable && c.picksOthersProcesses() {
			return everyProcessOf + "a-name\n", true
		}
	default:
		return "", false
	}
	return shell.Output, true
}

func (c call) onlyProbes() bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return oneOf(arg, "-0 -l --list -V") })
}

// picksOthersProcesses reports whether the call picks by a name that the user's other programs, or the agent itself,
// run under. A pattern such as "manage.py runserver" is particular to one job.
func (c call) picksOthersProcesses() bool {
	const common = "node nodejs bun deno npm npx pnpm yarn python ruby java dotnet php go cargo electron " +
		"sh bash zsh fish pwsh powershell tmux screen ssh sshd git vim nvim emacs code cursor " +
		"chrome chromium firefox safari docker dockerd containerd postgres mysqld mongod " +
		"claude codex gemini opencode copilot"

	// A signal's name is no bundle of flags.
	args := slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool {
		return isFlag(arg) && len(arg) > 3 && arg == strings.ToUpper(arg)
	})
	o := parse(args, "-u -U -g -G -P -s -t -F --signal --user --parent --pidfile --session")
	if o.has("-P -g -t -F -n -o --parent --pidfile --session --newest --oldest") {
		return false
	}
	if len(o.operands) == 0 {
		return o.has("-u -U --user")
	}

	return slices.ContainsFunc(o.operands, func(pattern string) bool {
		return slices.ContainsFunc(strings.Split(shell.Plain(pattern), "|"), func(name string) bool {
			name = strings.Trim(name, "^$.*() ")
			return name == "" || (!strings.Contains(name, " ") && oneOf(programName(name), common))
		})
	})
}
