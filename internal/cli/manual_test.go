package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func walk(cmd *command, visit func(*command)) {
	visit(cmd)
	for _, sub := range cmd.visibleSubcommands() {
		walk(sub, visit)
	}
}

const manualIntroduction = `# Commands

This page is the program's own help. To regenerate it, run ` + "`make docs`" + `.

- ` + "`ak` is another name for `agent-kernel`." + `
- Flags go before or after arguments, and a value may start with a dash. ` + "`--`" + ` ends the flags.
- A flag that takes a list may be repeated, and is split at commas outside a glob's braces. ` + "`--fix`" +
	` is never split.
- Any unique part of an id will do.
- ` + "`--agent` and `--from` are one flag wherever they name an agent. `--host` names the program whose settings or hooks are meant." + `
- Files count from the working folder, and are stored relative to the project's root.
- Results go to standard output; notices and progress go to standard error. ` + "`NO_COLOR`" + ` turns highlights off.
`

func TestTheManualIsTheHelp(t *testing.T) {
	const path = "../../docs/commands.md"
	var manual strings.Builder
	manual.WriteString(manualIntroduction)

	walk(commands(), func(cmd *command) {
		if words := cmd.words()[1:]; len(words) > 0 {
			fmt.Fprintf(&manual, "\n#%s %s\n", strings.Repeat("#", len(words)), strings.Join(words, " "))
		}
		fmt.Fprintf(&manual, "\n```text\n%s```\n", helpText(cmd))
	})

	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(manual.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	if written, err := os.ReadFile(path); err != nil ||
		strings.ReplaceAll(string(written), "\r\n", "\n") != manual.String() {
		t.Errorf("docs/commands.md is out of date (%v): run `make docs`", err)
	}
}

func TestTheTopLevelHelpFitsAScreen(t *testing.T) {
	help := helpText(commands())
	if lines := strings.Count(help, "\n"); lines > 36 {
		t.Errorf("the top-level help has %d lines", lines)
	}

	if daily, _ := describeSubcommands(commands()); len(daily) > 12 || daily[0].Name != "setup" {
		t.Errorf("the help should lead with setup and a few commands of daily use, not %v", daily)
	}
}
