package gate

import (
	"fmt"
	"slices"
	"time"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
)

const maxLintedFiles = 10

// LintEdited runs lint_file on what a tool has just edited, and words the complaints.
func LintEdited(call *session.Call) (complaints string) {
	if call.Event.Kind != host.AfterTool || call.Event.Tool.Action != host.Edit ||
		call.Event.Tool.Ending != host.Exited {
		return ""
	}

	g := gateOf(call)
	if g == nil {
		return ""
	}

	names := slices.DeleteFunc(namesInProject(call, g, call.EditedPaths()), func(name string) bool {
		return !g.Lints(name) || !fspath.Exists(g.Path(name))
	})
	if len(names) == 0 || call.Kernel() == nil {
		return ""
	}

	standing, err := kernel.View(call.Ctx, call.Kernel(), g.standing)
	if !call.OK(err) || !standing.Trusted {
		return ""
	}

	end := time.Now().Add(timeLeft(call.Ctx) * 8 / 10)
	for _, name := range names[:min(len(names), maxLintedFiles)] {
		result, err := g.RunLintFile(call.Ctx, name, min(g.Timeout(), time.Until(end)))
		if result.TimedOut {
			call.OK(fmt.Errorf("lint_file %s, which is all that a hook has", result.Ending()))
			break
		}
		if call.OK(err) && !result.OK {
			result.Name += " on " + visible.OneLine(name, 200)
			complaints += describeFailedCheck(result, maxRefusalOutput/2/len(names))
		}
	}

	return complaints
}
