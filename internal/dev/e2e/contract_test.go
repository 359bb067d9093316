//go:build e2e

package e2e

import (
	"os"
	"testing"
)

func TestAnAgentIsHeldToTheChangeContract(t *testing.T) {
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.path(".agent-kernel/architecture/policy.json"), `{"mode": "strict"}`)
			want := map[string]string{"billing/a.txt": "two\n", "auth/a.txt": "one\n", "cart/a.txt": "one\n"}
			for name := range want {
				m.write(m.path(name), "one\n")
			}

			m.commit()
			m.kernel("enforce", "install")
			m.kernel("architecture", "contract", "init", "--task", "Refunds", "--allow", "billing/**", "--forbid",
				"auth/**")
			var script []turn

			for _, name := range []string{"auth/a.txt", "billing/a.txt"} {
				if c.read != nil {
					script = append(script, c.read(m.path(name)))
				}
				script = append(script, c.edit(m.path(name), "one", "two"))
			}

			sent := m.session(c, "Add refunds.", append(script, c.shell("echo two > cart/a.txt"))...)
			wantIn(t, "the reason for the edit", sent, "contract-forbidden-file")
			wantIn(t, "the reason for the command", sent, "contract-allowed-files")
			for name, content := range want {
				if got, err := os.ReadFile(m.path(name)); string(got) != content {
					t.Errorf("%s holds %q (%v), want %q", name, got, err, content)
				}
			}
		})
	}
}
