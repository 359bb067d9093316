package install

import (
	"slices"
	"strings"

	"agent-kernel/internal/host"
)

// The endings of a hook line. Gemini and Copilot deny a tool whose hook is missing, and every host denies on the exit
// code of a crash, so a line must not pass on the program's failure.
const (
	neverFails = "|| true"
	// neverFailsAnywhere means the same to a POSIX shell and to PowerShell. Windows PowerShell 5.1 has no "||".
	neverFailsAnywhere = "; exit 0"
	// neverFailsInCmd means the same to a POSIX shell and to cmd, in which Antigravity runs hooks on Windows.
	neverFailsInCmd = "|| exit 0"
	// neverSilent answers for a program that could not. host.Event.OrNoObjection says why Cursor gets an answer.
	neverSilent = "|| echo {}"
)

// lineFor spells a command for the shell in which a host runs hooks on this machine.
func (m Machine) lineFor(h host.Name, c Command) string {
	switch {
	case c.isPortable():
		return c.portableLine(h)
	case m.Windows && h == host.Antigravity:
		return c.cmdLine()
	case m.Windows && h == host.Cursor:
		return c.cursorPowerShellLine()
	case m.Windows:
		return c.powerShellLine()
	case h == host.Cursor:
		return c.posixCall() + " " + neverSilent
	}
	return c.hookLine()
}

// isPlain reports whether every shell reads the command alike: it sets no variable and needs no quotes.
func (c Command) isPlain() bool {
	return c.Store == "" && !slices.ContainsFunc(c.Words, func(word string) bool { return shellQuote(word) != word })
}

// isPortable reports whether the command holds nothing of this machine, as in a project's committed files.
func (c Command) isPortable() bool { return c.isPlain() && !strings.Contains(c.Words[0], "/") }

// portableLine is the same on every system, so that a team on Windows and Unix can share one committed file.
func (c Command) portableLine(h host.Name) string {
	switch h {
	case host.Antigravity:
		return c.posixCall() + " " + neverFailsInCmd
	case host.Cursor:
		// No ending prints an answer in both shells. Cursor goes ahead on the exit code of a missing program.
		return c.posixCall()
	}
	return c.posixCall() + neverFailsAnywhere
}

// withoutEnding returns a line that fails when its program does.
func withoutEnding(line string) string {
	line = strings.TrimSpace(line)
	for _, ending := range []string{neverFails, neverFailsAnywhere, neverFailsInCmd, neverSilent} {
		if call, found := strings.CutSuffix(line, ending); found {
			return strings.TrimSpace(call)
		}
	}
	return line
}

// parseAnyLine reads a hook line of any system, since a file may have been written on another.
func parseAnyLine(line string) (Command, bool) {
	if c, ok := parsePowerShellLine(line); ok {
		return c, true
	}
	if c, ok := parseEncodedLine(line); ok {
		return c, true
	}
	return parseHookLine(line)
}
