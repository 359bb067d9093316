package cli

import (
	"testing"

	"agent-kernel/internal/dev/pinned"
)

func TestPromisedCommandsAndFlags(t *testing.T) {
	now := pinned.Names{}
	walk(commands(), func(cmd *command) {
		members := append([]string{}, cmd.aliases...)
		for _, flag := range cmd.flags {
			for _, name := range flag.Names() {
				if takesValue(flag) {
					name += "="
				}
				members = append(members, "--"+name)
			}
		}

		now[cmd.path()] = members
	})

	for name, words := range links() {
		now[program+"-"+name] = words
	}
	pinned.Check(t, "testdata/promised.txt", now)
}
