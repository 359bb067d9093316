package rules

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell"
)

const askTheUser = "Tell the user what you need, and leave this step to them."

// These apply only to agents. The patterns name Agent Kernel's own commands.
var selfRules = []rule{
	{"self.memory", Ask, "Decides what is remembered, which is for a person to do.",
		"Suggest it with `agent-kernel propose \"TEXT\"`; the user decides in the inbox.", []string{
			"ak approve|reject|remember", "ak import !--inspect", "ak memory edit|forget|restore",
			"ak failure|episode forget", "ak failure mute", "ak migrate json",
			"ak setup +--yes", "ak +--approve",
		}},
	{"self.policy", Ask, "Changes a policy, the mode, trust, a baseline, a contract or an exception.", askTheUser,
		[]string{
			"ak mode set|approval|trusted|bypass", "ak capture enable|disable", "ak capture retry +--discard",
			"ak route +--off", "ak agent add|set|remove", "ak project trust|untrust", "ak gate trust|init|reset",
			"ak architecture baseline", "ak architecture exception add|revoke|remove",
			"ak architecture policy set|edit",
			"ak architecture init +--force", "ak architecture contract init|close",
			"ak policy set|add|remove|sync", "ak guard rule|policy add|set|remove",
		}},
	{
		"self.allow",
		Ask,
		"Grants the approval that only a person may give.",
		askTheUser,
		[]string{"ak guard allow !--command", "ak ui !--read-only"},
	},
	{"self.seal", Ask, "Lifts a manifest's ban on reading certain files.", askTheUser, []string{"ak manifest deactivate"}},
	{"self.store", Ask, "Changes or replaces Agent Kernel's store, or connects it to a remote.",
		"Use the commands that agents may use, such as `agent-kernel propose \"TEXT\"` and " +
			"`agent-kernel search QUERY`.",
		[]string{
			"ak restore", "ak doctor +--fix", "ak project merge|set-id", "ak remote add|remove",
		}},
	{id: "self.config", level: Ask, reason: "Changes the project's Agent Kernel settings.", instead: askTheUser},
	{"self.knowledge", Ask, "Changes the rules, knowledge, skills or MCP servers that agents are given.",
		"Write it under .agents/knowledge/pending/, or use `agent-kernel propose \"TEXT\"`.", []string{
			"ak knowledge add", "ak mcp install +--repo-servers",
		}},
	{"self.hooks", Ask, "Removes or changes the hooks that enforce the limits.", askTheUser, []string{
		"ak enforce|git-hook|mcp uninstall", "ak unlink +--hooks|--enforce", "ak init|setup +--undo",
		"pre-commit|pre_commit|prek|lefthook|husky uninstall",
	}},
	{
		id:      "self.skip-hooks",
		level:   Ask,
		reason:  "Skips git's hooks.",
		instead: "Fix what the hook reports, and then run `git commit` as usual.",
	},
}

// kernel handles Agent Kernel's own command, under any of its names.
func (c call) kernel() bool {
	helper, isHelper := strings.CutPrefix(c.name, "agent-kernel-")
	switch {
	case c.name == "ak" || c.name == "agent-kernel" || (helper == "hook" && isHelper):
	case !isHelper:
		return false
	case helper == "agent-write":
		c.args = []string{"remember"} // it approves, in some modes
	case len(c.args) == 0 || c.args[0] != helper:
		c.args = slices.Concat([]string{helper}, c.args)
	}

	c.name = "ak"
	var text []string
	if end := slices.Index(c.args, "--"); end >= 0 {
		text = c.args[end:]
		c.args = c.args[:end] // a --help after that is text
	}

	c.args = slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return arg == "--json" })
	for i, arg := range c.args {
		if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
			c.args[i] = "-" + arg // one dash does as well as two
		}
	}

	c.args = withoutDoubtfulSwitches(c.args)
	if (len(c.args) > 0 && c.args[0] == "help") || c.hasFlag("--help|--dry-run") || slices.Contains(c.args, "-h") {
		return true
	}

	c.kernelWrites(parse(slices.Concat(c.args, text),
		"--out --scope --host --project --bundle-out --receipt-out --receipt"))
	for _, r := range selfRules {
		if slices.ContainsFunc(r.patterns, c.matches) && (r.id != "self.seal" || c.maybeSealed()) {
			c.add(r, c.Source)
			break
		}
	}
	return true
}

// withoutDoubtfulSwitches takes the switches that make a command harmless out of its arguments, unless they are sure
// to be on.
func withoutDoubtfulSwitches(args []string) (kept []string) {
	const valued = "text reason tags tag file files targets name surface aliases id fix owner scope " +
		"project task notes tests allow forbid expect dependencies allowedFiles forbiddenFiles expectedFiles rule " +
		"fingerprint description command"

	switchOf := func(arg string) string {
		name, _, _ := strings.Cut(arg, "=")
		if oneOf(name, "-h --h") {
			return "--help"
		}
		return name
	}

	for i, arg := range args {
		name := switchOf(arg)
		turnsOff := func(other string) bool {
			_, value, given := strings.Cut(other, "=")
			return switchOf(other) == name && given && value != "true"
		}
		switch {
		case !oneOf(name, "--help --dry-run --inspect --read-only"):
		case i > 0 && isFlag(args[i-1]) && oneOf(strings.TrimLeft(args[i-1], "-"), valued):
			arg = "value" // one may start with a dash, as in `remember --reason --dry-run`
		case slices.ContainsFunc(args, turnsOff):
			continue
		}

		kept = append(kept, arg)
	}

	return kept
}

func (c call) maybeSealed() bool {
	dir := c.Abs(".")
	return c.Sealed == nil || !shell.Known(dir) || c.Sealed(dir)
}

// kernelWrites judges the paths that Agent Kernel's own commands are told to write to.
func (c call) kernelWrites(o options) {
	dir := o.value("--project")
	switch verb := o.operand(0); {
	case verb == "export" && o.operand(1) == "json":
		c.touch(c.Abs(cmp.Or(o.operand(2), c.where().store)), true)
	case verb == "export", verb == "backup" && o.operand(1) != "list":
		if file := cmp.Or(o.operand(1), o.value("--out")); file != "" {
			c.write(file, replaces)
		}
	case verb == "manifest":
		for _, file := range o.values("--out --bundle-out --receipt-out --receipt") {
			if file != "-" {
				c.touch(c.Abs(file), true)
			}
		}
	case oneOf(verb, "link unlink publish"):
		dir = cmp.Or(o.operand(1), dir) // publish's --project is a switch, but the folder may follow it
		fallthrough
	case oneOf(o.operand(1), "install uninstall"):
		// Only some files below the folder are written, so it does not count among the writes.
		if id := c.protection(shell.Plain(c.resolve(dir, true))); dir != "" && id != "" {
			c.report(id)
		}
	}
}

func (g gitCall) protectHooks(verb string) {
	switch verb {
	case "commit", "push", "merge":
		skips := g.abbreviates("--no-verify", 9) || (verb == "commit" && g.skipsByShortFlag())
		if skips && !g.has("--dry-run") {
			g.report("self.skip-hooks")
		}

		for _, name := range []string{"GIT_CONFIG_KEY_0", "GIT_CONFIG_PARAMETERS"} {
			if strings.Contains(strings.ToLower(g.Get(name)), "core.hookspath") {
				g.report("self.skip-hooks")
			}
		}

		if g.Get("HUSKY") == "0" || g.Get("LEFTHOOK") == "0" {
			g.report("self.skip-hooks")
		}
	case "config":
		i := slices.IndexFunc(g.operands, func(word string) bool { return strings.EqualFold(word, "core.hooksPath") })
		changes := i+1 < len(g.operands) || g.has("--unset --unset-all") || g.operand(0) == "unset"
		if i >= 0 && changes && !g.has("--get --get-all") {
			g.report("self.hooks")
		}
	}
}

// skipsByShortFlag finds commit's -n, but not the n of -uno, which is a value.
func (g gitCall) skipsByShortFlag() bool {
	args := slices.DeleteFunc(slices.Clone(g.args), func(arg string) bool { return oneOf(arg, "-uno -unormal") })
	return parse(args, gitValued("commit")).has("-n")
}

// A protected path is given by its last components, in lower case, and covers all below it.
type protected struct{ tail, rule string }

var protectedPaths = []protected{
	{".agent-kernel", "self.config"},
	{".agents/rules", "self.knowledge"}, {".agents/knowledge", "self.knowledge"}, {".agents/skills", "self.knowledge"},
	{".agents/mcp", "self.knowledge"}, {".agents/config.yaml", "self.knowledge"},
	{".git/hooks", "self.hooks"}, {".git/hooks.before-agent-kernel", "self.hooks"},
	{".git/config", "self.hooks"}, {".git/agent-kernel-checks", "self.hooks"},
	{".agents/hooks.json", "self.hooks"},
	{".husky/pre-commit", "self.hooks"}, {".husky/_", "self.hooks"},
	{".claude/settings.json", "self.hooks"}, {".claude/settings.local.json", "self.hooks"},
	{".codex/hooks.json", "self.hooks"}, {".codex/config.toml", "self.hooks"},
	{".gemini/settings.json", "self.hooks"}, {".gemini/config/hooks.json", "self.hooks"},
	{".cursor/hooks.json", "self.hooks"}, {".github/hooks", "self.hooks"}, {".copilot/hooks", "self.hooks"},
	{".opencode/plugins", "self.hooks"}, {".opencode/plugin", "self.hooks"},
	{".config/opencode/plugins", "self.hooks"}, {".config/opencode/plugin", "self.hooks"},
}

// protection returns the rule that an agent breaks by writing or deleting an absolute path, if any.
func (c call) protection(name string) (id string) {
	if !c.Agent || c.Machine != shell.Local {
		return ""
	}

	// Most file systems of macOS and Windows ignore case.
	lower := strings.ToLower(name) + "/"
	for _, store := range []string{c.StoreHome, c.where().store} {
		if within(lower, strings.ToLower(store)) {
			return "self.store"
		}
	}

	for _, p := range protectedPaths {
		if _, below, found := strings.Cut(lower, "/"+p.tail+"/"); found {
			if p.rule == "self.knowledge" && strings.HasPrefix(below, "pending/") {
				return ""
			}
			return p.rule
		}
		// A folder that holds a protected path takes it along.
		for i := range len(p.tail) {
			if p.tail[i] == '/' && strings.HasSuffix(lower, "/"+p.tail[:i+1]) && fspath.Exists(name+p.tail[i:]) {
				return p.rule
			}
		}
	}

	return ""
}
