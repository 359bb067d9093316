package install

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAHookLineSurvivesAnyPath(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}

	word := rapid.StringOfN(rapid.SampledFrom([]rune("a/ '\"\\$`;|&*~#=(\n猫")), 1, 8, -1)
	rapid.Check(t, func(r *rapid.T) {
		c := Command{
			[]string{"sh", "-c", `printf '%s|%s' "$AGENT_KERNEL_HOME" "$0"`, word.Draw(r, "word")},
			word.Draw(r, "store"),
		}
		if out, err := exec.Command("sh", "-c", c.hookLine()).Output(); err != nil ||
			string(out) != c.Store+"|"+c.Words[3] {
			r.Fatalf("%s printed %q (%v)", c.hookLine(), out, err)
		}
		if read, ok := parseHookLine(c.hookLine()); !ok || !reflect.DeepEqual(read, c) {
			r.Fatalf("%s was read as %q", c.hookLine(), read)
		}
	})
}

func TestOnlyAPlainCallOfTheHookIsOurs(t *testing.T) {
	for lines, want := range map[string]bool{
		`agent-kernel hook session-start
		"/My Tools/agent-kernel-hook.exe" Stop --host claude || true
		AGENT_KERNEL_HOME=/s ak hook Stop
		agent-kernel-failure-hook`: true,
		`agent-kernel guard --staged
		echo agent-kernel hook
		agent-kernel hook Stop; say done
		agent-kernel hook Stop | tee log
		agent-kernel hook Stop >log
		agent-kernel hook $(say)
		DEBUG=1 agent-kernel hook Stop
		'unclosed
		`: false,
	} {
		for line := range strings.SplitSeq(lines, "\n") {
			if c, ok := parseHookLine(line); (ok && Machine{Program: "/bin/agent-kernel"}.isHook(c)) != want {
				t.Errorf("%s: want %v", line, want)
			}
		}
	}
}
