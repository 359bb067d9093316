package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a new terminal.
func (b *sandbox) openTerminal() (keys, terminal *os.File) {
	keys, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		b.t.Skip(err)
	}

	b.t.Cleanup(func() { keys.Close() })
	must(b.t, unix.IoctlSetPointerInt(int(keys.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keys.Fd()), unix.TIOCGPTN)
	must(b.t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(b.t, err)
	return keys, terminal
}

// startAtATerminal starts a command on a pseudo-terminal, and returns the other end.
func (b *sandbox) startAtATerminal(env []string, args ...string) (*exec.Cmd, *os.File) {
	keys, terminal := b.openTerminal()
	process := exec.Command(filepath.Join(bin, "agent-kernel"), args...)
	process.Dir = b.dir
	process.Env = append(b.env(), env...)
	process.Stdin = terminal
	process.Stdout = terminal
	process.Stderr = terminal
	must(b.t, process.Start())
	terminal.Close()
	return process, keys
}

// atATerminal runs a command there, and types what answer makes of the word that it asks for.
func (b *sandbox) atATerminal(answer func(word string) string, args ...string) (shown string, code int) {
	process, keys := b.startAtATerminal(nil, args...)
	for screen, prompt := bufio.NewReader(keys), regexp.MustCompile(`type (\w+):$`); ; {
		piece, err := screen.ReadString(':')
		shown += piece
		if err != nil {
			break
		}
		if word := prompt.FindStringSubmatch(shown); word != nil {
			fmt.Fprintln(keys, answer(word[1]))
		}
	}

	_ = process.Wait() // the exit code tells
	return shown, process.ProcessState.ExitCode()
}

func TestUnderGovernedAPersonAcceptsWhatTheyWereShown(t *testing.T) {
	b := newSandbox(t)
	b.gated("profile = 'governed'\n")
	b.ak("review", "handoff", "--agent", "claude", "--task", "Pad it", "--context", "b", "--constraints", "c",
		"--verify", "d")
	b.ak("review", "answer", "--agent", "codex", "--verdict", "pass", "--evidence", "app.conf:2")

	accept := func(answer func(string) string, wantCode int, want string) {
		t.Helper()
		shown, code := b.atATerminal(answer, "review", "accept")
		contains(t, shown, "Pad it", "app.conf:2", want)
		if code != wantCode {
			t.Errorf("exit %d: %s", code, shown)
		}
	}

	accept(func(string) string { return "yes" }, 2, "not the word")
	accept(func(word string) string {
		b.write("late.txt", "an edit")
		return word
	}, 2, "code has changed")
	b.sh("rm late.txt")
	accept(func(word string) string { return word }, 0, "is accepted")
	contains(t, b.ak("review", "status", "--json"), `"byPerson": true`)
}
