package cli

import (
	"strings"
	"testing"

	"agent-kernel/internal/dev/manualtest"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	root := commands()
	walk(root, func(cmd *command) {
		if cmd.summary == "" || len(cmd.examples) == 0 {
			t.Errorf("%s needs a summary and an example", cmd.path())
		}
		for _, example := range cmd.examples {
			example = shellLine(example)
			calls, err := manualtest.Calls(example)
			if len(calls) == 0 {
				t.Errorf("%s does not call the program (%v)", example, err)
				continue
			}

			line := sortLine(root, calls[0])
			if err := line.check(); err != nil {
				t.Errorf("%s: %v", example, err)
			} else if !strings.HasPrefix(line.command.path(), cmd.path()) {
				t.Errorf("%s is no example of %s", example, cmd.path())
			}
		}
	})
}

func TestTheManualsExamplesParse(t *testing.T) {
	root := commands()
	for _, page := range manualtest.Pages(t) {
		check := func(number int, example string, more ...string) {
			calls, err := manualtest.Calls(example)
			for _, args := range calls {
				if err == nil {
					err = sortLine(root, append(args, more...)).check()
				}
			}
			if err != nil {
				t.Errorf("%s:%d: %s: %v", page.Name, number, example, err)
			}
		}

		for _, line := range page.Shell {
			check(line.Number, line.Text)
		}

		for _, line := range page.Prose {
			for i, span := range strings.Split(line.Text, "`") {
				// A sentence may name a command without its arguments, which --help excuses.
				if i%2 == 1 && (strings.HasPrefix(span, "ak ") || strings.HasPrefix(span, program+" ")) {
					check(line.Number, span, "--help")
				}
			}
		}
	}
}
