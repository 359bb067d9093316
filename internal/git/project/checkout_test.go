package project

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sandbox moves the test into an empty folder, away from the user's git settings.
func sandbox(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Chdir(dir)
	return dir
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	settings := []string{
		"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always",
	}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = dir
	cmd.Env = append(gitEnvironment(), "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}

	return strings.TrimSpace(string(out))
}

func commit(t *testing.T, dir, message string) string {
	t.Helper()
	git(t, dir, "commit", "--allow-empty", "-m", message)
	return git(t, dir, "rev-parse", "HEAD")
}

func locate(t *testing.T, dir string) Checkout {
	t.Helper()
	c, ok := Locate(dir)
	if !ok {
		t.Fatalf("no checkout at %s", dir)
	}
	return c
}

func TestLocateAgreesWithGit(t *testing.T) {
	base := sandbox(t)
	git(t, ".", "init", "app")
	commit(t, "app", "first")
	must(t, os.MkdirAll("app/src/deep/.git", 0o700)) // an empty .git is no repository
	git(t, "app", "worktree", "add", "../linked")
	git(t, "app", "worktree", "add", "../crlf")
	must(t, os.Remove("crlf/.git"))
	must(t, os.WriteFile("crlf/.git", []byte("gitdir: ../app/.git/worktrees/crlf\r\n"), 0o600))
	git(t, ".", "clone", "--bare", "app", "store.git")
	git(t, "store.git", "worktree", "add", "--detach", "../from bare")
	git(t, ".", "clone", "--bare", "app", "hub/.bare")
	must(t, os.WriteFile("hub/.git", []byte("gitdir: ./.bare\n"), 0o600))
	git(t, "hub", "worktree", "add", "topic")
	git(t, "app", "submodule", "add", "--name", "other", filepath.Join(base, "store.git"), "vendor/lib")
	git(t, "app/vendor/lib", "worktree", "add", filepath.Join(base, "lib-work"))
	git(t, ".", "init", "--separate-git-dir", "elsewhere", "split")
	git(t, ".", "init", "app/nested")

	cases := []struct{ dir, root, name string }{
		{"app", "app", "app"},
		{"app/src/deep", "app", "app"},
		{"app/.git/refs", "app", "app"},
		{"app/.git/worktrees/linked", "linked", "app"},
		{"app/nested", "app/nested", "nested"},
		{"linked", "linked", "app"},
		{"crlf", "crlf", "app"},
		{"store.git", "store.git", "store"},
		{"store.git/refs", "store.git", "store"},
		{"from bare", "from bare", "store"},
		{"hub", "hub", "hub"},
		{"hub/topic", "hub/topic", "hub"},
		{"app/vendor/lib", "app/vendor/lib", "lib"},
		{"app/.git/modules/other", "app/vendor/lib", "lib"},
		{"lib-work", "lib-work", "lib"},
		{"split", "split", "split"},
	}
	if os.Symlink("app/src", "shortcut") == nil {
		cases = append(cases, struct{ dir, root, name string }{"shortcut/deep", "app", "app"})
	}
	for _, c := range cases {
		gitDir, commonDir, _ := strings.Cut(git(t, c.dir, "rev-parse", "--path-format=absolute", "--git-dir",
			"--git-common-dir"),
			"\n")
		want := Checkout{filepath.Join(base, c.root), filepath.Clean(gitDir), filepath.Clean(commonDir)}
		if got := locate(t, c.dir); got != want || got.Name() != c.name {
			t.Errorf("%s: got %+v named %q, want %+v named %q", c.dir, got, got.Name(), want, c.name)
		}
	}
}

func TestLocateFindsNothing(t *testing.T) {
	sandbox(t)
	if _, ok := Locate("."); ok {
		t.Skip("the temporary folder is inside a repository")
	}

	git(t, ".", "init", "app")
	for dir, content := range map[string]string{
		"app/orphan": "gitdir: ../gone",
		"app/blank":  "gitdir:",
		"app/junk":   "\x00",
	} {
		must(t, os.Mkdir(dir, 0o700))
		must(t, os.WriteFile(dir+"/.git", []byte(content), 0o600))
	}

	for _, dir := range []string{".", "app/missing", "app/orphan", "app/blank", "app/junk"} {
		c, ok := Locate(dir)
		if ok || c != (Checkout{}) || c.HasCommits() || c.Name()+c.Remote()+c.Stamp()+c.RootCommit(t.Context()) != "" {
			t.Errorf("%s: found %+v", dir, c)
		}
	}
}

func TestStampFollowsTheDirectory(t *testing.T) {
	sandbox(t)
	git(t, ".", "init", "app")
	first := locate(t, "app").Stamp()
	if first == "" {
		t.Skip("this file system keeps no birth times")
	}

	commit(t, "app", "first")
	must(t, os.Rename("app", "moved"))
	git(t, "moved", "worktree", "add", "../linked")
	for _, dir := range []string{"moved", "linked"} {
		if got := locate(t, dir).Stamp(); got != first {
			t.Errorf("%s has stamp %q, want %q", dir, got, first)
		}
	}

	must(t, os.RemoveAll("moved"))
	git(t, ".", "init", "moved")
	if locate(t, "moved").Stamp() == first {
		t.Error("a new repository has the stamp of the deleted one")
	}
}

func TestHasCommits(t *testing.T) {
	sandbox(t)
	git(t, ".", "init", "app")
	c := locate(t, "app")
	if c.HasCommits() || c.RootCommit(t.Context()) != "" {
		t.Error("a new repository has commits")
	}

	for _, step := range [][]string{
		{"commit", "--allow-empty", "-m", "first"}, {"pack-refs", "--all"}, {"checkout", "--detach"},
		{"checkout", "--orphan", "fresh"},
	} {
		git(t, "app", step...)
		if !c.HasCommits() {
			t.Errorf("no commits after git %q", step)
		}
	}
}

func TestRootCommit(t *testing.T) {
	base := sandbox(t)
	git(t, ".", "init", "app")
	git(t, ".", "init", "other")
	root := commit(t, "app", "root")
	commit(t, "other", "another root")
	git(t, "app", "pull", "--no-rebase", "--no-edit", "--allow-unrelated-histories", "../other")
	git(t, ".", "clone", "--bare", "app", "bare.git")
	git(t, ".", "clone", "--no-local", "--depth=1", "app", "shallow")
	git(t, "app", "worktree", "add", "../linked")
	t.Setenv("GIT_DIR", filepath.Join(base, "other", ".git"))
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(base, "other", ".git", "objects"))
	for dir, want := range map[string]string{"app": root, "bare.git": root, "linked": root, "shallow": ""} {
		if got := locate(t, dir).RootCommit(t.Context()); got != want {
			t.Errorf("%s has root %q, want %q", dir, got, want)
		}
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if got := locate(t, "app").RootCommit(cancelled); got != "" {
		t.Errorf("got %q after cancelling", got)
	}

	t.Setenv("PATH", "")
	if got := locate(t, "app").RootCommit(t.Context()); got != "" {
		t.Errorf("got %q without git", got)
	}
}
