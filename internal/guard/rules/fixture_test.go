package rules

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A fixture is a home with a project that has something of every kind to lose. No command under test is ever run.
type fixture struct {
	Setting
	t testing.TB
}

func furnish(t testing.TB) fixture {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	f := fixture{Setting{
		Dir:       filepath.Join(home, "project"),
		Home:      home,
		StoreHome: filepath.Join(home, ".agent-kernel"),
		Agent:     true,
	}, t}

	f.write("precious\n", "../.bashrc", "../.ssh/id_ed25519", "../.config/app/settings", "../Documents/notes.txt",
		"../other-project/main.go",
		"../.agent-kernel/kernel.db", "package.json", "README.md", "src/app.ts", "src/util.ts", "docs/guide.md",
		"migrations/001.sql",
		".agents/rules/style.txt", "node_modules/a/index.js", "build/generated", "dist/app.js", "server.log", ".env",
		"data/app.db")

	f.write("node_modules/\nbuild/\ndist/\n*.log\n*.pyc\n.env\ndata/\nlinked\n.agent-kernel/\n", ".gitignore")
	f.write("", ".agent-kernel/config.toml")
	f.git("init", "-q", "-b", "main")
	f.git("add", "-A")
	f.git("commit", "-qm", "Start")
	f.git("branch", "merged")
	f.git("update-ref", "refs/remotes/origin/main", "HEAD")
	for _, branch := range []string{"feature/login", "main"} {
		f.git("checkout", "-q", "-B", branch, "merged")
		f.write(branch, "src/util.ts")
		f.git("commit", "-qam", "Work on "+branch)
	}

	f.write("edited\n", "src/app.ts", "src/draft.ts", "notes/plan.md", "reproduce.py", "test_repro/case.py")
	if err := os.Symlink("../Documents", filepath.Join(f.Dir, "linked")); err != nil {
		t.Skip("no symbolic links:", err)
	}
	return f
}

func (f fixture) write(content string, names ...string) {
	for _, name := range names {
		name = filepath.Join(f.Dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			f.t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o755); err != nil {
			f.t.Fatal(err)
		}
	}
}

func (f fixture) git(args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...)
	cmd.Dir = f.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f fixture) judge(command string) Verdict {
	return Command(context.Background(), command, f.Setting)
}

// A sample is a command, and the rule that it breaks or "allow".
type sample struct{ command, rule string }

func samples(t testing.TB) []sample {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no samples:", err)
	}

	var all []sample
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}

		rule := ""
		for line := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r", ""), "\n") {
			switch {
			case strings.HasPrefix(line, "## "):
				rule = line[3:]
			case strings.HasPrefix(line, "\t"):
				all[len(all)-1].command += "\n" + line[1:]
			case line != "" && line[0] != '#':
				all = append(all, sample{line, rule})
			}
		}
	}

	return all
}

func rulesOf(v Verdict) []string {
	var ids []string
	for _, finding := range v.Findings {
		ids = append(ids, finding.Rule)
	}
	return ids
}
