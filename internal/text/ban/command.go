package ban

import (
	"path"
	"slices"
	"strings"
)

// A command is a program's words, sorted into what bans compare.
type command struct {
	// program is empty in a ban on a flag alone.
	program  string
	operands []string
	flags    []string
	// hasSubcommand says that a ban's first operand follows the program at once, and so must come first.
	hasSubcommand bool
}

const (
	// valuedFlags take a value that is no subcommand, in the tools that have subcommands.
	valuedFlags = "-C -F --filter --prefix --cwd --dir --directory --workspace --git-dir --work-tree --context " +
		"--namespace --project --profile --manifest-path"
	// singleDashPrograms spell long flags with one dash, so their -race is not -r -a -c -e.
	singleDashPrograms = "go find java javac terraform tofu xcodebuild gcc clang cmake ffmpeg openssl"
	// textPrograms only print or search their arguments.
	textPrograms = "echo printf grep egrep rg ag ak agent-kernel"
)

// parseCommand sorts words, and gives synonyms one spelling.
func parseCommand(words []string) (c command) {
	if len(words) > 0 && !isFlag(words[0]) {
		c.program = programName(words[0])
		words = words[1:]
		c.hasSubcommand = len(words) > 0 && !isFlag(words[0]) && c.program != "rm" // whose paths come in any order
	}

	for i := 0; i < len(words); i++ {
		word := words[i]
		switch {
		case word == "--":
		case !isFlag(word):
			c.operands = append(c.operands, word)
		default:
			c.flags = append(c.flags, c.flagsIn(word)...)
			if c.takesValue(word) && i+1 < len(words) {
				i++
				c.flags = append(c.flags, word+"="+words[i])
			}
		}
	}

	c.respell()
	return c
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// programName drops the folder and the version, so that pip3 and .venv/bin/pip are both pip.
func programName(word string) string {
	name := strings.TrimSuffix(path.Base(word), ".exe")
	if at := strings.Index(name, "@"); at > 0 {
		name = name[:at]
	}
	if bare := strings.TrimRight(name, "0123456789."); bare == "pip" || bare == "python" {
		return bare
	}
	return name
}

func (c *command) takesValue(flag string) bool {
	if len(c.operands) == 0 {
		return (oneOf(flag, valuedFlags) && !oneOf(c.program, textPrograms)) ||
			oneOf(c.program+flag, "git-c kubectl-n helm-n make-f")
	}
	return oneOf(c.program, "git gh") && oneOf(flag, "-m -am --message --title --body --grep")
}

// flagsIn returns the flags that one word sets: -rf is -r and -f, and --tag=x is also --tag.
func (c *command) flagsIn(word string) []string {
	if name, _, valued := strings.Cut(word, "="); valued {
		return []string{name, word}
	}

	const longestBundle = len("-abcd")
	letters := word[1:]
	if len(word) > longestBundle || strings.ContainsFunc(letters, notLetter) || oneOf(c.program, singleDashPrograms) {
		return []string{word}
	}

	var flags []string
	for _, letter := range letters {
		flags = append(flags, "-"+string(letter))
	}
	return flags
}

func notLetter(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }

func (c *command) subcommand() string {
	if len(c.operands) == 0 {
		return ""
	}
	return c.operands[0]
}

// respell gives the everyday synonyms of common tools one spelling.
func (c *command) respell() {
	switch {
	case c.program == "npm" && oneOf(c.subcommand(), "i add"), oneOf(c.program, "pnpm bun") && c.subcommand() == "i":
		c.operands[0] = "install"
	case oneOf(c.program, "npm pnpm yarn") && c.subcommand() == "run" && len(c.operands) > 1 && c.operands[1] == "test":
		c.operands = c.operands[1:]
	}

	if c.program == "git" && c.subcommand() == "push" {
		for i, operand := range c.operands {
			// HEAD:main pushes to main. A URL has a colon too, but comes first.
			if source, target, found := strings.Cut(operand, ":"); found && source != "" && i > 1 {
				c.operands[i] = strings.TrimPrefix(target, "refs/heads/")
			}
		}
	}

	for i, flag := range c.flags {
		switch tool := c.program + " " + c.subcommand(); {
		case oneOf(c.program, "vitest jest") && oneOf(flag, "--update --updateSnapshot --update-snapshot"):
			c.flags[i] = "-u"
		case flag == "-f" && (c.program == "rm" || tool == "git push" || tool == "git clean" || tool == "git add"):
			c.flags[i] = "--force"
		case c.program == "rm" && oneOf(flag, "-R --recursive"):
			c.flags[i] = "-r"
		case tool == "git commit" && flag == "-n":
			c.flags[i] = "--no-verify"
		case tool == "git add" && flag == "-A", tool == "git commit" && flag == "-a":
			c.flags[i] = "--all"
		case oneOf(c.program, "npm pnpm") && flag == "-g":
			c.flags[i] = "--global"
		}
	}
}

func (c *command) key() string {
	switch {
	case c.program == "" && len(c.flags) > 0 && strings.HasPrefix(c.flags[0], "--"):
		return "$ " + c.flags[0]
	case c.program == "":
		return ""
	case c.hasSubcommand && len(c.operands) > 0:
		return "$ " + c.program + " " + c.subcommand()
	}
	return "$ " + c.program
}

// keys returns the key of every ban that could cover the command.
func (c *command) keys() []string {
	keys := []string{"$ " + c.program}
	if len(c.operands) > 0 {
		keys = append(keys, "$ "+c.program+" "+c.subcommand())
	}
	for _, flag := range c.flags {
		if strings.HasPrefix(flag, "--") {
			keys = append(keys, "$ "+flag)
		}
	}
	return keys
}

// covers reports whether a command has all that c, a ban, names.
func (c *command) covers(run *command) bool {
	switch {
	case c.program == "" && oneOf(run.program, textPrograms):
		return false
	case c.program != "" && c.program != run.program:
		return false
	case c.hasSubcommand && c.subcommand() != run.subcommand():
		return false
	case run.onlyAsks() && !c.onlyAsks():
		return false
	}

	for _, flag := range c.flags {
		if !slices.Contains(run.flags, flag) {
			return false
		}
	}

	rest := run.operands
	for _, operand := range c.operands {
		at := slices.IndexFunc(rest, func(given string) bool { return c.names(operand, given) })
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

// names reports whether a ban's operand stands for a given one. A ban on deleting or staging a path covers what is in it.
func (c *command) names(operand, given string) bool {
	operand, given = path.Clean(operand), path.Clean(given)
	if operand == given {
		return true
	}

	takesPaths := c.program == "rm" || (c.program == "git" && c.subcommand() == "add" && operand != "add")
	return takesPaths && len(c.flags) == 0 && pathKey(operand) != "" && isAt(operand, given)
}

// onlyAsks reports whether the command just prints its help, its version, a list, or what it would do.
func (c *command) onlyAsks() bool {
	if len(c.operands) == 0 && len(c.flags) == 1 {
		flag := c.flags[0]
		if oneOf(flag, "--version -V") || (flag == "-v" && oneOf(c.program, packageManagers)) {
			return true
		}
	}
	if c.program == "git" && len(c.operands) > 1 && oneOf(c.operands[1], "list show") {
		return true
	}
	return slices.Contains(c.flags, "--help") || slices.Contains(c.flags, "--dry-run")
}

// launched returns the tool that a command starts by its name alone, as in `pnpm vitest` or `python -m pip`, or nil.
// Other wrappers are taken off by whoever reads the command line.
func launched(words []string) []string {
	program := programName(words[0])
	if program == "python" {
		at := slices.IndexFunc(words[1:], func(word string) bool { return word == "-m" || !isFlag(word) }) + 1
		if words[at] == "-m" && at+1 < len(words) {
			return words[at+1:]
		}
	}
	if !oneOf(program, "pnpm yarn bun") {
		return nil
	}

	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case oneOf(word, valuedFlags) || word == "workspace":
			i++
		case isFlag(word) || word == "run":
		case oneOf(word, subcommands) || oneOf(word, "npm node env patch"): // the manager's own
			return nil
		default:
			return words[i:]
		}
	}
	return nil
}

// commandText spells a command without its placeholders. It is "" for a line that is more than one command.
func commandText(text string) string {
	var words []string
	for word := range strings.FieldsSeq(strings.TrimPrefix(text, "$ ")) {
		word = strings.Trim(word, `"'`)
		switch {
		case oneOf(word, "| || && ; & > >> < <<") || strings.HasSuffix(word, ";"):
			return ""
		case word == "" || word == "..." || word == "…" || word == "*" || strings.ContainsAny(word, "<>[]{}$"):
		case len(words) == 0 && !isFlag(word) && strings.Contains(word, "="):
			return "" // the variable may be what is forbidden
		default:
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
