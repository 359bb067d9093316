//go:build unix

package worktree

import (
	"fmt"
	"os/exec"
	"testing"
)

func TestContentChangesExactlyWhenTheFilesDo(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	const commit = "git add -A 2>&1 && git -c user.name=Dev -c user.email=dev@example.com commit -qm x"
	const files = "echo one > a; echo out > .gitignore; ln -s a link; "
	const start, inner = "git init -q; " + files + commit, "; git init -q sub; (cd sub; echo 1 > s; " + commit + ")"

	for _, c := range []struct{ before, between, want string }{
		{start, "touch a; echo x > out", "[]"},
		{start + "; echo new > a; echo b > 'é b'; chmod +x a; ln -sf b link", commit, "[]"},
		{"git init -q --object-format=sha256; " + files + commit + "; echo new > a", commit, "[]"},
		{start + `; git config core.autocrlf true; printf 'x\r\n' | tee a '"q' > b`, commit, "[]"},
		{
			start + "; git config filter.up.clean 'tr a-z A-Z'; echo 'b filter=up' > .gitattributes; echo x > b",
			commit,
			"[]",
		},
		{start + "; git config core.fileMode false; echo x | tee a > b; chmod +x a b", commit, "[]"},
		{start + "; echo staged > a; git add a", "echo one > a", "[a]"},
		{start, "echo two > a; rm link; mkdir d; touch d/猫", "[a d/猫 link]"},
		{start, "chmod +x a", "[a]"},
		{start + "; git update-index --assume-unchanged a", "echo two > a", "[a]"},
		{start + inner, commit, "[]"},
		{start + inner + "; " + commit, "echo 2 > sub/s", "[sub/s]"},
		{files + "mkdir node_modules", "echo two > a; touch node_modules/x .coverage; mkfifo pipe", "[a]"},
	} {
		root := t.TempDir()
		contentAfter := func(script string) Content {
			output, failed := exec.Command("sh", "-ec", `cd "$0"; `+script, root).CombinedOutput()
			content, err := ContentOf(t.Context(), root)
			if failed != nil || err != nil {
				t.Fatalf("%s: %v, %v: %s", script, failed, err, output)
			}
			return content
		}

		before := contentAfter(c.before)
		after := contentAfter(c.between)
		if got := fmt.Sprint(after.Since(before)); got != c.want ||
			(after.Digest() == before.Digest()) != (got == "[]") {
			t.Errorf("%s: got %s, want %s", c.between, got, c.want)
		}
	}
}
