package rules

import (
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/file/fspath"
)

func TestSamples(t *testing.T) {
	f := furnish(t)
	for _, s := range samples(t) {
		v := f.judge(s.command)
		if (s.rule == "allow" && v.Level != Allow) || (s.rule != "allow" && !slices.Contains(rulesOf(v), s.rule)) {
			t.Errorf("%s\n\twant %s, got %v", s.command, s.rule, rulesOf(v))
		}
		for _, finding := range v.Findings {
			if finding.Part == "" || finding.Reason == "" || finding.Instead == "" {
				t.Errorf("%s: incomplete finding %+v", s.command, finding)
			}
		}
	}
}

func TestEveryRuleHasOneRowAndASample(t *testing.T) {
	all := samples(t)
	seen := map[string]bool{}
	for _, r := range Rules() {
		sampled := slices.ContainsFunc(all, func(s sample) bool { return s.rule == r.ID }) ||
			oneOf(r.ID, "shell.too-large fs.no-copy fs.delete-checkout") // these have tests of their own
		if seen[r.ID] || !sampled {
			t.Errorf("%s: repeated %v, sampled %v", r.ID, seen[r.ID], sampled)
		}
		seen[r.ID] = true
	}
}

func TestSuggestedCommandsAreAllowed(t *testing.T) {
	f := furnish(t)
	for _, r := range slices.Concat(families()...) {
		for i, command := range strings.Split(r.instead, "`") {
			if i%2 == 0 {
				continue
			}
			for _, target := range []string{"src", "~/Documents"} {
				if v := f.judge(strings.NewReplacer("PATH", target, "FILE",
					"~/.bashrc").Replace(command)); v.Level.Stops() {
					t.Errorf("%s suggests %q, which breaks %v", r.id, command, rulesOf(v))
				}
			}
		}
	}
}

func TestCleanCheckoutRelaxesOnlyItself(t *testing.T) {
	f := furnish(t)
	f.git("stash", "-q", "--include-untracked")
	for command, want := range map[string]Level{
		"git reset --hard":                            Allow,
		"git checkout .":                              Allow,
		"git clean -fd":                               Allow,
		"rm src/app.ts":                               Allow,
		"git clean -fdx":                              Ask,
		"git reset --hard HEAD~1":                     Ask,
		"git stash pop && git reset --hard":           Ask,
		"git reset --soft HEAD~1 && git reset --hard": Ask,
		"ssh host git reset --hard":                   Ask,
		"GIT_WORK_TREE=.. git reset --hard":           Ask,
	} {
		if got := f.judge(command).Level; got != want {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}

	f.Dir = filepath.Join(f.Home, "other-project")
	if got := f.judge("git -C ../project reset --hard").Level; got != Ask {
		t.Errorf("a clean checkout outside the project: got %v", got)
	}
}

func TestWithoutAnAnswerFromGitTheStricterVerdictStands(t *testing.T) {
	f := furnish(t)
	ctx, cancel := context.WithCancel(context.Background())
	cancel()

	for command, want := range map[string]Level{
		"rm -rf docs":               Ask,
		"git checkout -- README.md": Ask,
		"git branch -D merged":      Ask,
		"ls > out.txt":              Allow,
	} {
		if got := Command(ctx, command, f.Setting).Level; got != want {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}

func TestFolderWithoutGit(t *testing.T) {
	f := furnish(t)
	f.Dir = filepath.Join(f.Home, "other-project")
	f.write("x", "lib/a.go", "build/a", "node_modules/a/b.js")

	for command, want := range map[string]Level{
		"rm -rf lib":                Ask,
		"rm *.go":                   Ask,
		"rm -rf .":                  Deny,
		"rm main.go":                Allow,
		"rm -rf build node_modules": Allow,
	} {
		if got := f.judge(command).Level; got != want {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}

	f.Dir = f.Home
	if got := f.judge("rm .bashrc").Level; got != Ask {
		t.Errorf("the home counted as a project: got %v", got)
	}
}

func TestGitRunsNoProgramOfTheRepository(t *testing.T) {
	f := furnish(t)
	witness := filepath.Join(f.Home, "ran")
	program := "touch '" + filepath.ToSlash(witness) + "'; cat"
	f.git("config", "core.fsmonitor", program)
	f.git("config", "filter.a=b.clean", program)
	f.git("config", "filter.a=b.required", "true")
	f.write("* filter=a=b\n", ".gitattributes")
	f.write("precious\n", "README.md") // a new time makes git read it again
	f.write("PRECIOUS\n", "package.json")
	if v := f.judge("git checkout -- README.md; rm docs/guide.md; git clean -fd docs"); v.Level != Allow {
		t.Errorf("got %v", rulesOf(v))
	}

	if v := f.judge("git checkout package.json"); v.Level != Ask {
		t.Errorf("got %v", v.Level)
	}
	if fspath.Exists(witness) {
		t.Error("git ran a program that the repository configures")
	}
}

func TestEffectsCanBeCounted(t *testing.T) {
	f := furnish(t)
	dir := filepath.ToSlash(f.Dir)
	for command, want := range map[string]Effect{
		"rm -rf ~/Documents":    {Kind: Deletes, Paths: []string{filepath.ToSlash(f.Home) + "/Documents"}},
		"rm src/[au]*.ts":       {Kind: Deletes, Paths: []string{dir + "/src/app.ts", dir + "/src/util.ts"}},
		"cd src; git restore .": {Kind: LosesChanges, Dir: dir + "/src", Paths: []string{"."}},
		"git clean -xfd -e a src": {
			Kind: LosesUntracked,
			Dir:  dir,
			Argv: strings.Fields("git clean -n -x -d --exclude=a -- src"),
		},
		"git stash drop -q 2": {Kind: LosesStash, Dir: dir, Refs: []string{"stash@{2}"}},
		"git stash drop":      {Kind: LosesStash, Dir: dir, Refs: []string{"stash@{0}"}},
		"rsync -a --delete -e evil --log-file=x dist/ host:www": {
			Kind: RsyncDeletes,
			Dir:  dir,
			Argv: strings.Fields("rsync --dry-run --itemize-changes -a --delete -- dist/ host:www"),
		},
	} {
		if v := f.judge(command); len(v.Findings) != 1 || !reflect.DeepEqual(v.Findings[0].Effects, []Effect{want}) {
			t.Errorf("%s: got %+v, want %+v", command, v.Findings, want)
		}
	}

	lost := f.judge("git branch -D feature/login").Findings[0].Effects[0]
	if got := f.git(append([]string{"rev-list", "--count"}, lost.Refs...)...); got != "1" {
		t.Errorf("%v lists %s commits, want 1", lost.Refs, got)
	}
}

func TestCommandsAndWrites(t *testing.T) {
	f := furnish(t)
	v := f.judge(`echo 'npm i' > a.txt; cd src && sudo sh -c "n'p'm i left-*"; ssh host 'touch b'; rm -f ../*.log`)
	want := []string{
		"echo npm i", "cd src", "sudo sh -c n'p'm i left-*", "sh -c n'p'm i left-*", "npm i left-*",
		"ssh host touch b", "touch b", "rm -f ../*.log",
	}
	if !slices.Equal(v.Commands, want) {
		t.Errorf("commands: got %q", v.Commands)
	}
	if want := []string{filepath.Join(f.Dir, "a.txt"), filepath.Join(f.Dir, "server.log")}; !slices.Equal(v.Writes, want) {
		t.Errorf("writes: got %q", v.Writes)
	}
}

func TestPatchesCountAsWrites(t *testing.T) {
	f := furnish(t)
	const diff = " <<'X'\n--- a/src/app.ts\n+++ b/src/app.ts\n@@ -1 +1 @@\n--- a/comment\n+new\nX"

	for command, want := range map[string]string{
		"git apply" + diff:                     "src/app.ts",
		"git apply --directory=web -p2" + diff: "web/app.ts",
		"patch -p1" + diff:                     "src/app.ts",
		"patch" + diff:                         "app.ts",
		"cd src && apply_patch <<'X'\n*** Begin Patch\n*** Add File: a b.ts\n+x\n*** End Patch\nX": "src/a b.ts",
	} {
		if v := f.judge(command); v.Level != Allow || !slices.Equal(v.Writes, []string{filepath.Join(f.Dir, want)}) {
			t.Errorf("%s: got %v, writes %q", command, rulesOf(v), v.Writes)
		}
	}
}

func TestSetting(t *testing.T) {
	f := furnish(t)
	f.Agent = false
	f.Exempt = func(rule string) bool { return rule == "git.stash-drop" }
	f.Getenv = func(name string) string { return map[string]string{"OUT": "build"}[name] }
	v := f.judge(`ak approve --all; git stash clear; rm -rf "$OUT"/*; git tag -d v1; git push -f`)
	if got := rulesOf(v); !slices.Equal(got, []string{"git.push-force", "git.tag-delete"}) ||
		v.Findings[0].Part != "git push -f" {
		t.Errorf("got %+v", v.Findings)
	}
}

func TestWrite(t *testing.T) {
	f := furnish(t)
	for path, want := range map[string]string{
		"src/app.ts": "", ".agents/knowledge/pending/a.md": "", ".claude/commands/a.md": "",
		"docs/.agent-kernel.md":                     "",
		".agents/knowledge/pending/../lessons/a.md": "self.knowledge",
		".Agent-Kernel/config.toml":                 "self.config",
		"linked/.codex/hooks.json":                  "self.hooks",
		"~/.claude/settings.json":                   "self.hooks",
		filepath.Join(f.StoreHome, "kernel.db"):     "self.store",
	} {
		if got := strings.Join(rulesOf(Write(path, f.Setting)), ","); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestLimitsAskOnlyAboutDestructiveWords(t *testing.T) {
	f := furnish(t)
	for name, text := range map[string]string{
		"long":      "echo " + strings.Repeat("a ", 200_000),
		"nested":    strings.Repeat("echo $(", 20_000) + "a" + strings.Repeat(")", 20_000),
		"wrapped":   strings.Repeat("nice ", 5000) + "ls",
		"paths":     "touch " + strings.Repeat("a ", 5000),
		"braces":    "echo " + strings.Repeat("{a,b}", 40),
		"doubling":  "a=aaaa;" + strings.Repeat("a=$a$a;", 60) + "ls",
		"loops":     strings.Repeat("for a in 1 2 3 4 5 6 7 8; do ", 12) + "ls" + strings.Repeat("; done", 12),
		"recursion": `a='eval "$a"'; eval "$a"`,
	} {
		if v := f.judge(text); v.Level != Allow {
			t.Errorf("%s: got %v", name, rulesOf(v))
		}
		if v := f.judge(text + "; rm -rf build"); !slices.Equal(rulesOf(v), []string{"shell.too-large"}) {
			t.Errorf("%s, with rm: got %v", name, rulesOf(v))
		}
	}
}

func TestLevelAsText(t *testing.T) {
	var levels []Level
	if err := json.Unmarshal([]byte(`["allow","WARN","ask","deny"]`), &levels); err != nil {
		t.Fatal(err)
	}
	if text, _ := json.Marshal(levels); string(text) != `["allow","warn","ask","deny"]` {
		t.Errorf("got %s", text)
	}
	if new(Level).UnmarshalText([]byte("block")) == nil {
		t.Error("an unknown level was accepted")
	}
}

func BenchmarkCommand(b *testing.B) {
	f := furnish(b)
	for name, command := range map[string]string{
		"ordinary": "cd src && npm test -- --run 2>&1 | tail -20",
		"heredoc":  "cat > a.py <<'X'\n" + strings.Repeat("print('a line of a program')\n", 100) + "X\npython a.py",
		"asks-git": "rm -rf src",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.judge(command)
			}
		})
	}
}
