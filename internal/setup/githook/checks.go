package githook

import (
	"slices"
	"strings"
)

// A Check is one command of ours that the hook runs, as its arguments.
type Check string

// The checks. Every hook has the first.
const (
	Scan         Check = "guard --staged --quiet"
	Architecture Check = "architecture check --staged --quiet"
	Gate         Check = "gate check --commit --quiet"
)

// checks lists them in the order in which they run.
func checks() []Check { return []Check{Scan, Architecture, Gate} }

func (c Check) command() string { return "agent-kernel " + string(c) }

// line stops the commit only on exit code 2. A missing or failing program must not keep anyone from committing.
func (c Check) line(r Request, hook hookFile) string {
	search := ""
	if !hook.committed {
		search = `PATH="$PATH":'` + strings.ReplaceAll(r.ProgramDir, "'", `'\''`) + "'; "
	}
	return "(" + search + "! command -v agent-kernel >/dev/null 2>&1 || " + c.command() + ") || [ $? -ne 2 ] || exit 1"
}

// checkLines runs what was asked for, and what the hook's present text runs: installing again never weakens it.
func checkLines(r Request, hook hookFile, present string) string {
	var lines []string
	for _, c := range checks() {
		if c == Scan || slices.Contains(r.Also, c) || strings.Contains(present, "|| "+c.command()+")") {
			lines = append(lines, c.line(r, hook))
		}
	}
	return strings.Join(lines, "\n")
}
