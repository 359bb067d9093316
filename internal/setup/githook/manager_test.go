//go:build unix

package githook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These stand in for the managers' own runs. `make e2e` has the real ones.
const (
	startHusky = `git config core.hooksPath "$dir/_"; mkdir -p "$dir/_"; touch "$dir/_/h"
		printf '#!/bin/sh\nsh -e "%s/pre-commit"\n' "$dir" > "$dir/_/pre-commit"; chmod +x "$dir/_/pre-commit"`
	overwriteHook = `printf '#!/bin/sh\ntrue\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`
	startLefthook = `cd .git/hooks; mv pre-commit pre-commit.old
		printf '#!/bin/sh\ncall_lefthook() { :; }\n' > pre-commit; chmod +x pre-commit`
)

// withProgram puts a program on the PATH that prints which check it was asked for.
func (r repo) withProgram() repo {
	r.write(filepath.Join(r.ProgramDir, "agent-kernel"), "#!/bin/sh\necho \"$1\"\n")
	r.t.Setenv("PATH", r.ProgramDir+":"+os.Getenv("PATH"))
	return r
}

func (r repo) write(path, content string) {
	r.t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

func (r repo) wantStatus(installed, runs bool) {
	r.t.Helper()
	if got, err := Inspect(r.t.Context(), r.Checkout); err != nil || got.Installed != installed || got.Runs != runs {
		r.t.Fatalf("got %+v, %v; want installed %v and runs %v", got, err, installed, runs)
	}
}

func TestTheScanOutlastsHuskysFirstRun(t *testing.T) {
	for name, c := range map[string]struct{ dir, setUp string }{
		"a script":       {".husky", "mkdir .husky; echo true > .husky/pre-commit"},
		"another hook":   {".husky", "mkdir .husky; echo true > .husky/commit-msg"},
		"no script yet":  {".husky", `echo '{"scripts": {"prepare": "husky || true"}}' > package.json`},
		"a named folder": {"tools/git", `printf '\357\273\277{"scripts": {"prepare": "husky install tools/git"}}' > package.json`},
		"below the top": {"web/.husky", `mkdir -p web/.husky; echo true > web/.husky/pre-commit
			echo '{"scripts": {"prepare": "cd .. && husky web/.husky"}}' > web/package.json; git add .`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.setUp).withProgram()
			before := r.files()
			r.install()
			r.commitPrints("guard")

			r.sh("dir=" + c.dir + "; " + startHusky)
			r.commitPrints("guard")
			r.wantStatus(true, true)

			r.sh("rm -r " + c.dir + "/_")
			r.wantStatus(true, false)
			r.uninstall()
			if after := r.files(); after != before {
				t.Errorf("before:\n%s\nafter:\n%s", before, after)
			}
		})
	}
}

func TestNothingGoesInHuskysGeneratedFolderOrInATemplate(t *testing.T) {
	r := newRepo(t, "mkdir .husky; echo true > .husky/pre-commit; git config core.hooksPath .husky/_")
	r.install()
	r.sh("test ! -e .husky/_; grep -q 'guard --staged' .husky/pre-commit")

	r = newRepo(t, `mkdir -p sample/.husky; echo true > sample/.husky/pre-commit
		echo '{"scripts": {"prepare": "husky"}}' > sample/package.json; git add .`)
	r.install()
	r.sh("git diff --exit-code")
}

func TestAManagersSettingsGetTheScanAndComeBackTheSame(t *testing.T) {
	for _, c := range []struct{ name, content string }{
		{"lefthook.yml", "# Ours.\npre-commit:\n  commands: # all\n\n    lint:\n      run: lint\npre-push:\n"},
		{"lefthook.yml", "# pre-commit:\n"},
		{".lefthook.yaml", "\ufeffpre-commit:\r\n    jobs:\r\n    - run: lint"},
		{"lefthook-local.yml", "pre-commit:"},
		{"lefthook.toml", "[pre-commit.commands.lint]\nrun = 'lint'\n"},
		{"lefthook.jsonc", "{\n  // Ours.\n  \"pre-push\": {}\n}\n"},
		{"package.json", `{"simple-git-hooks": {"pre-commit": "a \u0026\u0026 .\/b"}}`},
		{"package.json", "{\n\t\"simple-git-hooks\": {\n\t\t\"pre-push\": \"a\"\n\t}\n}\n"},
		{".simple-git-hooks.json", `{"pre-commit": ""}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRepo(t, "")
			path := filepath.Join(r.Checkout.Root, c.name)
			r.write(path, c.content)
			before := r.files()

			r.Also = []Check{Gate}
			r.install()
			r.Also = nil
			if again, err := Install(t.Context(), r.Request); err != nil || len(again.Changes)+len(again.Notes) > 0 {
				t.Errorf("installing again: %+v, %v", again, err)
			}
			if text := textOf(path); !runsScan(text) || !strings.Contains(text, string(Gate)) || strings.Contains(text, r.ProgramDir) {
				t.Errorf("the settings are:\n%s", text)
			}

			r.uninstall()
			if after := r.files(); after != before {
				t.Errorf("it was %q, and is %q", c.content, textOf(path))
			}
		})
	}
}

func TestSettingsThatCannotOrNeedNotChangeStay(t *testing.T) {
	for name, c := range map[string]struct {
		setUp string
		notes int
	}{
		"code":           {"echo 'module.exports = {}' > .simple-git-hooks.cjs", 1},
		"flow style":     {"echo 'pre-commit: {commands: {a: {run: b}}}' > lefthook.yml", 1},
		"a shared list":  {`printf 'pre-commit:\n  commands: &c\n    a: {run: b}\npre-push:\n  commands: *c\n' > lefthook.yml`, 1},
		"a hook of mine": {"echo 'pre-push:' > lefthook.yml; " + overwriteHook, 0},
		"preserved":      {`echo '{"preserveUnused": true}' > simple-git-hooks.json`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.setUp+"; git add .").withProgram()
			if result, err := Install(t.Context(), r.Request); err != nil || len(result.Notes) != c.notes {
				t.Errorf("got %+v, %v", result, err)
			}
			r.sh("git diff --exit-code")
			r.commitPrints("guard")
		})
	}
}

func TestAScanThatIsGoneIsNoticedAndComesBackWhole(t *testing.T) {
	for name, loss := range map[string]string{
		"overwritten":    overwriteHook,
		"deleted":        "rm .git/hooks/pre-commit",
		"another folder": "git config core.hooksPath .githooks",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, "").withProgram()
			r.wantStatus(false, false)
			r.Also = []Check{Gate}
			r.install()
			r.wantStatus(true, true)

			r.sh(loss)
			r.wantStatus(true, false)
			r.Also = nil
			r.install()
			r.commitPrints("guard\ngate")
			r.uninstall()
			r.wantStatus(false, false)
		})
	}
}

func TestLefthooksOwnHookLeadsToTheScanWhileItsSettingsHaveIt(t *testing.T) {
	r := newRepo(t, "echo 'pre-commit:' > lefthook.yml")
	r.install()
	r.sh(startLefthook)
	r.wantStatus(true, true)

	r.sh("echo 'pre-commit:' > lefthook.yml")
	r.wantStatus(true, false)
	r.uninstall()
	r.sh("test ! -e .git/hooks/pre-commit.old")
}
