//go:build unix

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/host"
)

// redSuite trusts a gate whose check fails one test for each line of the file "broken", which starts with one.
func (b *sandbox) redSuite() {
	b.write("broken", "TestCache\n")
	b.write("suite.sh", `for name in $(cat broken); do echo "--- FAIL: $name (0.$$s)"; echo "    a_test.go:3: wrong sum"; done
test ! -s broken`)
	b.write(".gitignore", "deps/\n.env\n")
	b.trustedTest("sh suite.sh")
}

func (b *sandbox) trustedTest(command string) {
	b.write(".agent-kernel/config.toml", "[gate]\ntest = '''echo >> \"$HOME/runs\"; "+command+"'''\n")
	b.sh("git add -A && git commit -qm gate")
	b.ak("gate", "trust")
}

func TestOldFailuresHoldNoTurnAndRaiseNothing(t *testing.T) {
	b := newSandbox(t)
	b.redSuite()
	b.write("README.md", "The user's own words.\n")
	a := b.agent(host.Claude)

	told := ""
	for range 3 {
		told += a.prompt("Touch up the README.")
		a.run("echo more >> README.md")
		silent(t, a.finish(false))
	}
	if strings.Count(told, "as it did before your work") != 1 || b.runs() != 4 {
		t.Errorf("want one line and one run on a copy, got %d runs and %q", b.runs(), told)
	}

	a.prompt("Check it.")
	for range 3 {
		stdout, _, code := b.start("", filepath.Join(bin, "agent-kernel"), "gate", "check")
		if contains(t, stdout, "TestCache", "only as it did before"); code != 2 {
			t.Errorf("exit %d", code)
		}
	}
	contains(t, b.ak("gate", "status"), "Status: failed", "Profile: solo\n", "Failures in a row: 0")
	b.ak("review", "handoff", "--task", "a", "--context", "b", "--constraints", "c", "--verify", "d")
	b.logIsEmpty()
}

func TestANewFailureInARedSuiteStaysNewAndItsLogIsShownOnce(t *testing.T) {
	b := newSandbox(t)
	b.redSuite()
	a := b.agent(host.Claude)
	a.prompt("Change the cart.")
	a.run("echo TestCart >> broken && git commit -qam cart")
	contains(t, a.finish(false), "Only what is new is yours to fix, such as:\n    --- FAIL: TestCart", "TestCache")
	for range 2 {
		again := a.finish(true)
		contains(t, again, "shown before", "TestCart")
		lacks(t, again, "TestCache")
	}
	silent(t, a.finish(true))
	contains(t, b.ak("gate", "status"), "solo-strict")

	a.prompt("Only look.")
	silent(t, a.finish(false))
	a.prompt("Touch up the README.")
	b.write("README.md", "More.\n")
	contains(t, a.finish(false), "(1 of 3)", "TestCart")
	b.write("broken", "TestCache\n")
	silent(t, a.finish(true))
}

func TestACopyThatFailsForAReasonOfItsOwnExcusesNothing(t *testing.T) {
	const fails = ` || { echo "Error: cannot find module 'pad'"; exit 1; }`
	for name, c := range map[string]struct{ check, work string }{
		"a package is removed":   {"test -e deps/pad" + fails, "rm deps/pad"},
		"settings are changed":   {"grep -q on .env" + fails, "sleep 0.1; echo off > .env"},
		"a build is of new code": {"{ test deps/pad -nt app.conf && grep -q on deps/pad || grep -q on app.conf; }" + fails, "sleep 0.1; echo off > app.conf; sleep 0.1; cp app.conf deps/pad"},
		"a path leads back":      {"grep -q on ROOT/app.conf" + fails, "echo off > app.conf"},
		"the output shows it":    {`cd "$HOME/project"; pwd; grep -q on app.conf` + fails, "echo off > app.conf"},
		"a container":            {`: docker; grep -q on "$HOME/project/app.conf"` + fails, "echo off > app.conf"},
		"no error is named":      {`grep -q on "$HOME/project/app.conf"`, "echo off > app.conf"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newSandbox(t)
			b.write(".gitignore", "deps/\n.env\n")
			for _, file := range []string{"deps/pad", ".env", "app.conf"} {
				b.write(file, "on\n")
			}
			b.trustedTest(strings.ReplaceAll(c.check, "ROOT", b.dir))

			a := b.agent(host.Claude)
			a.prompt("Work.")
			b.sh(c.work + "; echo more >> README.md")
			contains(t, a.finish(false), "Not done")
		})
	}
}

func TestAnEditableInstallIsImportedFromTheCopy(t *testing.T) {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip(err)
	}

	b := newSandbox(t)
	b.write("src/shop.py", "failing = ['test_cache']\n")
	b.write("suite.py", "import shop\nfor name in shop.failing: print('FAILED suite.py::' + name)\nexit(1)\n")
	b.sh(string(python) + ` -m venv --without-pip ~/venv && cd ~/venv/lib/python*/site-packages && echo ~/project/src > shop.pth`)
	b.trustedTest("~/venv/bin/python -B suite.py")

	a := b.agent(host.Claude)
	a.prompt("Work.")
	b.write("src/shop.py", "failing = ['test_cache', 'test_cart']\n")
	contains(t, a.finish(false), "such as:\n    FAILED suite.py::test_cart")
	b.write("src/shop.py", "failing = ['test_cache'] # as before\n")
	silent(t, a.finish(true))
}

func TestAFailureOfUnknownAgeHoldsTheTurnAndRaisesNothing(t *testing.T) {
	b := newSandbox(t)
	b.trustedTest("false")
	a := b.agent(host.Claude)
	a.prompt("Touch up the README.")
	b.write("README.md", "More.\n")
	contains(t, a.finish(false), "is not known")
	a.finish(true)
	contains(t, a.finish(true), "lets you stop")
	contains(t, b.ak("gate", "status"), "Profile: solo\n")
}

func TestTheBaselineKeepsNoSecretAndNoUntrackedFile(t *testing.T) {
	b := newSandbox(t)
	b.redSuite()
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	b.write("README.md", "token = "+token+"\n")
	b.write("notes.txt", "the heron flies at dawn\n")
	b.agent(host.Claude).prompt("Work.")
	b.neverStored(token, "heron flies")
}

func TestAnInterruptedTurnsFailureStaysNewAfterWorkElsewhere(t *testing.T) {
	b := newSandbox(t)
	b.redSuite()
	other := b.project("other")
	other.trustedTest("true")

	a := b.agent(host.Claude)
	a.prompt("Change the cart.")
	a.run("echo TestCart >> broken")
	a.sandbox = other
	a.prompt("Wait, look here first.")
	silent(t, a.finish(false))

	a.sandbox = b
	a.prompt("Touch up the README.")
	b.write("README.md", "More.\n")
	contains(t, a.finish(false), "TestCart")
}

func TestAStaleFailureOnRecordDoesNotMakeAnUnchangedTreesFailureNew(t *testing.T) {
	b := newSandbox(t)
	b.trustedTest(`echo "Error: cannot reach '$(cat ~/service)'"; exit 1`)
	check := func() string {
		stdout, _, _ := b.start("", filepath.Join(bin, "agent-kernel"), "gate", "check")
		return stdout
	}
	b.sh("echo cache > ~/service")
	check()

	b.sh("echo queue > ~/service")
	b.agent(host.Claude).prompt("Is it green?")
	for range 3 {
		contains(t, check(), "only as it did before")
	}
	contains(t, b.ak("gate", "status"), "Profile: solo\n")
}
