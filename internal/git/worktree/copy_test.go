//go:build unix

package worktree

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/text/redact"
)

func TestACopyIsTheCheckoutAsItWas(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	root, to := filepath.Join(home, "shop"), filepath.Join(home, "copy $1")
	in := func(dir, script string) string {
		t.Helper()
		process := exec.Command("sh", "-ec", script)
		process.Dir = dir
		output, err := process.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", script, err, output)
		}
		return string(output)
	}
	content := func() Content {
		content, err := ContentOf(t.Context(), root)
		if err != nil {
			t.Fatal(err)
		}
		return content
	}

	in(home, `git init -q shop; cd shop; echo deps > .gitignore; mkdir deps
		for name in edited dirty removed deps/built deps/package; do echo old > $name; done
		git add -A; git -c user.name=Dev -c user.email=dev@example.com commit -qm start
		echo uncommitted > dirty; echo notes > untracked
		echo "$PWD/src $PWD-2" > deps/paths; ln -s "$PWD/edited" deps/link`)
	var none redact.Patterns
	origin := OriginOf(t.Context(), root, content(), nil, none)
	in(root, "for name in edited dirty added deps/built; do echo new > $name; done; rm removed; touch -t 209901010000 deps/built")

	const everything = "find . -type f -exec cksum {} + | sort"
	before := in(root, everything)
	if err := origin.CopyTo(t.Context(), root, to, content()); err != nil {
		t.Fatal(err)
	}

	got := in(to, "cat edited dirty removed untracked deps/link deps/paths; ls . deps; git status --short")
	want := "old uncommitted old notes old " + to + "/src " + root + "-2 .: deps dirty edited removed untracked " +
		"deps: link package paths M dirty ?? untracked"
	if got := strings.Join(strings.Fields(got), " "); got != want {
		t.Errorf("the copy has\n%s\nwant\n%s", got, want)
	}

	in(to, "echo x > deps/package; echo x > deps/link; git add -A")
	if in(root, everything) != before {
		t.Error("the checkout was changed")
	}

	if len(origin.Texts) != 1 || origin.Disturbed(root, nil) != nil {
		t.Errorf("kept %v; %v", origin.Texts, origin.Disturbed(root, nil))
	}
	in(root, "echo more >> untracked; rm deps/package")
	if origin.CopyTo(t.Context(), root, to+"2", content()) == nil || origin.Disturbed(root, nil) == nil {
		t.Error("what cannot be restored went unnoticed")
	}
}
