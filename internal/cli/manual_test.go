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

This page is the program's own help. To regenerate it, run ` + "`UPDATE_DOCS=1 go test -tags sqlite_fts5 ./internal/cli`" + `.

- ` + "`ak` is another name for `agent-kernel`." + `
- Flags go before or after arguments, and a value may start with a dash. ` + "`--`" + ` ends the flags.
- A flag that takes a list may be repeated, and is split at commas outside a glob's braces. ` + "`--fix`" + ` is never split.
- Any unique part of an id will do.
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
	if written, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(written), "\r\n", "\n") != manual.String() {
		t.Errorf("docs/commands.md is out of date (%v): run this test with UPDATE_DOCS=1", err)
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	root := commands()
	walk(root, func(cmd *command) {
		if cmd.summary == "" || len(cmd.examples) == 0 {
			t.Errorf("%s needs a summary and an example", cmd.path())
		}
		for _, example := range cmd.examples {
			if line, err := readLine(root, exampleWords(example)); err != nil {
				t.Errorf("%s: %v", example, err)
			} else if !strings.HasPrefix(line.command.path(), cmd.path()) {
				t.Errorf("%s is no example of %s", example, cmd.path())
			}
		}
	})
	if lines := strings.Count(helpText(root), "\n"); lines > 24 {
		t.Errorf("the top-level help has %d lines", lines)
	}
}

// exampleWords returns the arguments that a shell would give the program.
func exampleWords(example string) (words []string) {
	if _, after, found := strings.Cut(example, program+" "); found && namesProgram(example) {
		example = strings.TrimSuffix(after, `)"`)
	}
	for i, part := range strings.Split(strings.ReplaceAll(example, "'", `"`), `"`) {
		if i%2 == 1 {
			words = append(words, part)
		} else if end := strings.IndexAny(part, "|<>"); end >= 0 {
			return append(words, strings.Fields(part[:end])...)
		} else {
			words = append(words, strings.Fields(part)...)
		}
	}
	return words
}
