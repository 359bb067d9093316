package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (f fixture) wantRule(rule string, commands ...string) {
	f.t.Helper()
	for _, command := range commands {
		v := f.judge(command)
		if (rule == "allow" && v.Level != Allow) || (rule != "allow" && !slices.Contains(rulesOf(v), rule)) {
			f.t.Errorf("%s: want %s, got %v", command, rule, rulesOf(v))
		}
	}
}

func TestAnIgnoredFolderMayHoldAnotherCheckout(t *testing.T) {
	f := furnish(t)
	f.git("worktree", "add", "-q", "build/trees/refunds", "-b", "refunds")
	f.git("clone", "-q", ".", "dist/clone")
	f.wantRule("allow", "rm -rf build", "rm -rf dist")

	f.write("a day of work\n", "build/trees/refunds/README.md")
	f.git("-C", "dist/clone", "commit", "-q", "--allow-empty", "-m", "Not pushed")
	f.wantRule("fs.delete-checkout", "rm -rf build", "rm -rf build/trees/*", "rm -r build/trees/refunds", "rm -rf dist",
		"find build -type f -delete", "find dist -mindepth 1 -delete", "rm build/trees/refunds/*.md")
	f.wantRule("git.clean", "git clean -ffdx build")
	f.wantRule("allow", "rm -rf build/generated", "rm -rf build/*.o", "git clean -fdx build")
}

func TestCopyingAFolderLosesOnlyWhatDiffers(t *testing.T) {
	f := furnish(t)
	f.write("edited\n", "../helper/src/app.ts")
	f.write("other\n", "../helper/src/util.ts")
	copies := []string{"cp -r ../helper/src .", "cp ../helper/src/* src/", "rsync -a ../helper/ .", "rsync -a ../helper/src ."}
	f.wantRule("allow", copies...)

	f.write("other\n", "../helper/src/app.ts")
	f.wantRule("fs.overwrite-changes", copies...)
	f.wantRule("allow", "cp ../helper/src/u* src/")
}

func TestResetMergeDropsWhatIsStagedExceptInAMerge(t *testing.T) {
	f := furnish(t)
	f.git("add", "src/app.ts")
	f.wantRule("git.reset-hard", "git reset --merge")

	f.write(f.git("rev-parse", "merged")+"\n", ".git/MERGE_HEAD")
	f.wantRule("allow", "git reset --merge")
}

func TestASessionMayDiscardOnlyItsOwnWork(t *testing.T) {
	f := furnish(t)
	f.IsOwn = func(path string, _ bool) bool {
		return strings.HasSuffix(path, "/app.ts") || strings.Contains(path, "/notes")
	}
	f.wantRule("allow", "git checkout src/app.ts", "git restore .", "git reset --hard", "rm -rf notes",
		"git clean -fd notes", "cp README.md src/app.ts", "git show HEAD:src/app.ts > src/app.ts")
	f.wantRule("git.clean", "git clean -fd")
	f.wantRule("git.reset-hard", "git reset --hard HEAD~1")
	f.wantRule("fs.delete-untracked", "mv src notes/ && rm -rf notes")

	v := f.judge("git checkout . && rm -r notes reproduce.py")
	var want []string
	for _, name := range []string{"src/app.ts", "notes/plan.md", "reproduce.py"} {
		want = append(want, filepath.Join(f.Dir, name))
	}
	if !slices.Equal(v.Discards, want) || !v.DiscardsOwn {
		t.Errorf("to be copied: %v", v.Discards)
	}

	f.write("the user's\n", "README.md")
	f.wantRule("git.discard", "git restore .")
}

// Git before 2.45 cannot make such a repository, so a stand-in for git reads the real HEAD elsewhere.
func TestTheBranchOfAReftableRepositoryIsKnown(t *testing.T) {
	f := furnish(t)
	f.git("stash", "-q")
	real := filepath.Join(f.Home, "real.git")
	if err := os.CopyFS(real, os.DirFS(filepath.Join(f.Dir, ".git"))); err != nil {
		t.Fatal(err)
	}

	f.write("ref: refs/heads/.invalid\n", ".git/HEAD")
	f.write("#!/bin/sh\nPATH='"+os.Getenv("PATH")+"' GIT_DIR='"+real+"' GIT_WORK_TREE='"+f.Dir+"' exec git \"$@\"\n", "../bin/git")
	t.Setenv("PATH", filepath.Join(f.Home, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))

	f.wantRule("git.reset-hard", "git reset --hard HEAD~1")
	f.wantRule("git.push-force", "git push --force-with-lease")
}
