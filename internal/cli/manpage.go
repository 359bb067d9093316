package cli

import (
	"fmt"
	"strings"
)

// manPageCommand serves the installer, so that the installed page always describes the installed program.
func manPageCommand() *command {
	return &command{
		name: "__man", summary: "Print the man page", hidden: true,
		run: func(c *call) error {
			c.printf("%s", manPage(c.root, c.options.Version))
			return nil
		},
	}
}

// manPage returns the help of every command as one page in the man macros of roff.
func manPage(root *command, version string) string {
	var page roff
	page.macro("TH", strings.ToUpper(program), "1", "", "Agent Kernel "+version, "User Commands")
	page.WriteString(".nh\n.ad l\n") // a hyphenated flag could not be searched for or copied
	page.macro("SH", "NAME")
	page.text(program + ", ak - " + root.summary)
	page.macro("SH", "SYNOPSIS")
	page.macro("B", program)
	page.text("COMMAND [arguments] [flags]")
	page.macro("SH", "DESCRIPTION")
	page.paragraphs(root.about)
	page.paragraphs("Flags go before or after arguments, and -- ends them. Any unique part of an id will do. " +
		"Results go to standard output; notices and progress go to standard error.")
	page.examples(root.examples)

	heading := ""
	for _, cmd := range root.visibleSubcommands() {
		if cmd.heading != heading {
			heading = cmd.heading
			page.macro("SH", strings.ToUpper(heading)+" COMMANDS")
		}
		page.command(cmd)
	}

	page.macro("SH", "ENVIRONMENT")
	page.entry(homeVariable, "The folder of the store.")
	page.entry("NO_COLOR", "Turns highlights off.")
	page.macro("SH", "FILES")
	page.entry("~/.agent-kernel/kernel.db", "The store.")
	page.entry(".agent-kernel/config.toml", "A project's settings.")
	page.macro("SH", "EXIT STATUS")
	page.entry(fmt.Sprint(exitDone), "Done, or nothing was found.")
	page.entry(fmt.Sprint(exitError), "An error, bad input included.")
	page.entry(fmt.Sprint(exitRefused), "A guard, gate or validator said no.")
	return page.String()
}

// roff builds a page in which no text can pass for markup.
type roff struct{ strings.Builder }

// escapeRoff also names the characters that roff would make typographic, since examples are copied into a shell.
func escapeRoff(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if i := strings.IndexRune("\\-\"'`~^\n", r); i >= 0 {
			escaped.WriteString([]string{`\e`, `\-`, `\(dq`, `\(aq`, `\(ga`, `\(ti`, `\(ha`, " "}[i])
		} else if r > '~' {
			fmt.Fprintf(&escaped, `\[u%04X]`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func (page *roff) macro(name string, args ...string) {
	page.WriteString("." + name)
	for _, arg := range args {
		page.WriteString(` "` + escapeRoff(arg) + `"`)
	}
	page.WriteByte('\n')
}

func (page *roff) text(line string) {
	if strings.HasPrefix(line, ".") {
		page.WriteString(`\&`)
	}
	page.WriteString(escapeRoff(line) + "\n")
}

func (page *roff) paragraphs(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if paragraph != "" {
			page.macro("PP")
			page.text(paragraph)
		}
	}
}

func (page *roff) entry(term, meaning string) {
	page.macro("TP")
	page.macro("B", term)
	page.text(meaning)
}

func (page *roff) examples(examples []string) {
	page.paragraphs("Examples:")
	page.WriteString(".RS 4\n.nf\n")
	for _, example := range examples {
		page.text(shellLine(example))
	}
	page.WriteString(".fi\n.RE\n")
}

func (page *roff) command(cmd *command) {
	page.macro("SS", strings.TrimSpace(cmd.path()+" "+cmd.args))
	page.text(cmd.summary + ".")
	if len(cmd.aliases) > 0 {
		page.text("Also called: " + strings.Join(cmd.aliases, ", ") + ".")
	}
	page.paragraphs(cmd.about)
	for _, flag := range cmd.visibleFlags() {
		described := describeFlag(flag)
		page.entry(described[0], described[1])
	}
	page.examples(cmd.examples)
	for _, sub := range cmd.visibleSubcommands() {
		page.command(sub)
	}
}
