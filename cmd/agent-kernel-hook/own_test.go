//go:build unix

package main

import (
	"strings"
	"testing"

	"agent-kernel/internal/host"
)

// committed gives the project two files in its last commit.
func (b *sandbox) committed() {
	b.write("src/mine.py", "1\n")
	b.write("src/theirs.py", "1\n")
	b.sh("git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Files")
}

func (a *agent) may(want bool, command string) {
	a.t.Helper()
	if reason := a.stoppedCommand(command); (reason == "") != want {
		a.t.Errorf("%s: want it to run: %v, got %q", command, want, reason)
	}
}

func TestAnAgentMayDiscardItsOwnEditHoweverItWasMade(t *testing.T) {
	for name, change := range map[string]func(*agent){
		"file tool": func(a *agent) { a.edit("src/mine.py", "1", "2") },
		"sed":       func(a *agent) { a.run("sed -i s/1/2/ src/mine.py") },
		"staged":    func(a *agent) { a.run("echo 2 > src/mine.py && git add -A") },
		"moved":     func(a *agent) { a.run("echo 2 > src/mine.py.new"); a.run("mv src/mine.py.new src/mine.py") },
		"filtered":  func(a *agent) { a.run("tr 1 2 < src/mine.py > src/mine.tmp && mv src/mine.tmp src/mine.py") },
		"listed":    func(a *agent) { a.run("git grep -l 1 src/m* | xargs sed -i s/1/2/") },
		"patched": func(a *agent) {
			a.write("../p.diff", "--- a/src/mine.py\n+++ b/src/mine.py\n@@ -1 +1 @@\n-1\n+2\n")
			a.run("git apply ../p.diff")
		},
		"script": func(a *agent) {
			a.run(`echo "f='src/mine.py'; sed -i s/1/2/ \$f" > /tmp/$$.sh; mv /tmp/$$.sh ../patch.sh`)
			a.run("sh ../patch.sh")
		},
		"formatter": func(a *agent) {
			a.write("../tool", "echo 2 > src/mine.py\n")
			a.run("sh ../tool format")
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newSandbox(t)
			b.committed()
			a := b.agent(host.Claude)
			change(a)

			b.agent(host.Claude).may(false, "git checkout HEAD -- src/mine.py")
			a.may(true, "git checkout HEAD -- src/mine.py")
			b.sh("git checkout HEAD -- src/mine.py")

			contains(t, b.ak("guard", "undo"), "src/mine.py")
			contains(t, b.sh("cat src/mine.py"), "2")
		})
	}
}

func TestWhatSomebodyElseChangedStaysProtected(t *testing.T) {
	b := newSandbox(t)
	b.committed()
	a := b.agent(host.Claude)

	b.write("src/theirs.py", "1\na day of work\n")
	a.edit("src/theirs.py", "1", "2")
	a.may(false, "git checkout src/theirs.py")

	// Once that is staged, a checkout takes only what came after.
	b.sh("git add src/theirs.py")
	a.edit("src/theirs.py", "2", "3")
	a.may(true, "git checkout src/theirs.py")
	a.may(false, "git reset --hard")

	a.edit("src/mine.py", "1", "2")
	a.shellWhile("true", func() { b.write("src/mine.py", "2\nthe user's line\n") })
	a.may(false, "git checkout src/mine.py")
	a.edit("src/mine.py", "2", "3")
	a.may(false, "git checkout src/mine.py")
}

func TestAnAgentMayRemoveItsOwnFolderUntilSomebodyElseUsesIt(t *testing.T) {
	b := newSandbox(t)
	b.committed()
	b.write("draft.md", "the user's\n")

	a := b.agent(host.Claude)
	a.run("mkdir app_a app_b app_c && echo x > app_a/models.py")
	a.run("for d in app_?; do date > $d/made.txt; done; echo x > app_a/run.log; ln -s models.py app_a/link")
	a.run("mv draft.md app_c/")
	b.write("app_b/notes.txt", "the user's\n")

	a.may(false, "rm -rf app_b")
	a.may(false, "rm -rf app_c")
	a.may(true, "rm -rf app_a")

	b.sh("rm -r app_a")
	contains(t, b.ak("guard", "undo"), "app_a/models.py", "app_a/made.txt", "app_a/run.log")
	contains(t, b.sh("readlink app_a/link"), "models.py")
}

func TestAnUndoCanBeUndoneAndACopyLastsAWeek(t *testing.T) {
	b := newSandbox(t)
	b.committed()
	a := b.agent(host.Claude)
	a.edit("src/mine.py", "1", "first")
	b.whileLocked(func() { a.run("git checkout -q src/mine.py") })
	b.write("src/mine.py", "later\n")

	_, rest, _ := strings.Cut(b.ak("guard", "undo"), "guard undo ")
	contains(t, b.sh("cat src/mine.py"), "first")
	b.ak("guard", "undo", rest[:10])
	contains(t, b.sh("cat src/mine.py"), "later")

	b.sh(`touch -t 200001010000 "$AGENT_KERNEL_HOME"/discarded/*`)
	a.begin()
	contains(t, b.ak("guard", "undo", "--list"), "No copies")
}

func TestWithoutACopyEvenOwnWorkIsNotDiscarded(t *testing.T) {
	b := newSandbox(t)
	b.committed()
	a := b.agent(host.Claude)
	a.edit("src/mine.py", "1", "2")

	b.sh(`touch "$AGENT_KERNEL_HOME/discarded"`)
	contains(t, a.stoppedCommand("git checkout src/mine.py"), "fs.no-copy")
}

func TestARoundTripDoesNotMakeTheUsersWorkTheAgents(t *testing.T) {
	const file = "src/theirs.py"
	for name, commands := range map[string][]string{
		"stash":  {"git -c user.name=Dev -c user.email=dev@example.com stash -q", "git stash pop -q && sed -i s/1/2/ " + file},
		"backup": {"cp " + file + " ../kept && git checkout -q " + file, "cp ../kept " + file},
		"moved":  {"cp " + file + " kept.bak && git checkout -q " + file, "mv kept.bak " + file},
	} {
		t.Run(name, func(t *testing.T) {
			b := newSandbox(t)
			b.committed()
			b.write(file, "1\na day of work\n")

			a := b.agent(host.Claude)
			for _, command := range commands {
				a.run(command)
			}
			contains(t, b.sh("cat "+file), "a day of work")
			a.may(false, "git checkout "+file)
		})
	}
}
