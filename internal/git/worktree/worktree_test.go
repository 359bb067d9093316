//go:build unix

package worktree

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	const commit = "git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm x"
	const start = "echo one > a && echo two > 'b [1].txt' && echo out > .gitignore && " + commit

	for _, c := range []struct{ before, between, want string }{
		{start, "touch a; echo x > out", "[]"},
		{start + "; echo new > a", commit, "[]"},
		{start + "; echo new > a", "git checkout -q a", "[{a @@ a\n-new\n+one}]"},
		{start, "echo 2 > 'b [1].txt'; rm a; " + commit, "[{a @@ a\n-one} {b [1].txt @@ b [1].txt\n-two\n+2}]"},
		{start + "; echo u > u", "rm u; mkdir d; echo 猫 > d/猫", "[{d/猫 @@ d/猫\n+猫} {u @@ u\n-u}]"},
		{start, "echo private > notes", "[{notes foreign}]"},
		{start + "; echo private > notes", "echo more >> notes", "[{notes foreign}]"},
		{start + "; echo private > notes", "rm notes", "[{notes foreign}]"},
		{start + "; echo private > notes", "git add notes", "[]"},
		{start, "echo staged > new; git add new", "[{new @@ new\n+staged}]"},
		{start, "chmod +x a", "[{a }]"},
		{
			start,
			`printf '\0' > bin; echo A=b > .env.local; head -c 300000 /dev/zero | tr '\0' x > big; ln -s a link`,
			"[{.env.local } {big } {bin } {link }]",
		},
		{"echo one > a", "echo 1 > b; " + commit, "[{a foreign} {b @@ b\n+1}]"},
	} {
		root := t.TempDir()
		after := func(script string) *Snapshot {
			shell := exec.Command("sh", "-ec", script)
			shell.Dir = root
			if output, err := shell.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v: %s", script, err, output)
			}

			snapshot, err := Take(t.Context(), root, []string{"u", "d/猫", "bin", ".env.local", "big", "link"})
			if err != nil {
				t.Fatal(err)
			}
			return snapshot
		}

		changes, err := Compare(t.Context(), root, after("git init -q; "+c.before), after(c.between))
		got := strings.NewReplacer(" false}", "}", " true}", "foreign}").Replace(fmt.Sprint(changes))
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", c.between, got, err)
		}
	}
}
