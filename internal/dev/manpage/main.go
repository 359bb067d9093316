// Command manpage prints the man page. It runs at build time, so that the program need not link a Markdown converter.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/cli"
)

// pageTemplate is Markdown. Each command's help goes in as a block of code, so no text can pass for markup.
const pageTemplate = `% AGENT-KERNEL 1 "" "Agent Kernel {{.App.Version}}" "User Commands"

# NAME

{{.App.Name}}, ak - {{.App.Usage}}

# DESCRIPTION

~~~
{{.App.UsageText}}~~~

Flags go before or after arguments, and -- ends them. Any unique part of an id will do.
Results go to standard output; notices and progress go to standard error.

{{range .Commands}}{{.}}
{{end}}
# ENVIRONMENT

**AGENT_KERNEL_HOME** is the folder of the store. **NO_COLOR** turns highlights off.

# FILES

**~/.agent-kernel/kernel.db** is the store. **.agent-kernel/config.toml** has a project's settings.

# EXIT STATUS

**0**: done, or nothing was found. **1**: an error, bad input included. **2**: a guard, gate or validator said no.
`

// plainCharacters keeps roff from making these typographic, since examples are copied into a shell.
const plainCharacters = ".char - \\-\n.char ' \\(aq\n.char ` \\(ga\n.char ~ \\(ti\n.char ^ \\(ha\n"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manpage VERSION")
	}

	page, err := manPage(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if _, err := fmt.Print(page); err != nil {
		log.Fatal(err)
	}
}

func manPage(version string) (string, error) {
	manual := cli.Manual()
	manual.Version = version

	urfave.MarkdownDocTemplate = pageTemplate
	page, err := manual.ToManWithSection(1)

	// They follow NAME, which indexers such as whatis read without knowing these requests.
	return strings.Replace(page, ".SH DESCRIPTION\n", ".SH DESCRIPTION\n"+plainCharacters, 1), err
}
