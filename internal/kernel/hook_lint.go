package kernel

import (
	"fmt"
	"slices"
	"time"

	"agent-kernel/internal/host"
)

const maxLintedFiles = 10

// lintEdited runs lint_file on what a tool has just edited, and words the complaints.
func (h *hookRun) lintEdited() (complaints string) {
	if h.event.Kind != host.AfterTool || h.event.Tool.Action != host.Edit || h.event.Tool.Ending != host.Exited {
		return ""
	}
	g := h.gate()
	if g == nil {
		return ""
	}
	names := slices.DeleteFunc(h.namesInProject(g, h.editedPaths()), func(name string) bool { return !g.Lints(name) || !exists(g.Path(name)) })
	if len(names) == 0 || h.kernel() == nil {
		return ""
	}
	if standing, err := view(h.ctx, h.kernel(), g.standing); !h.ok(err) || !standing.Trusted {
		return ""
	}
	end := time.Now().Add(timeLeft(h.ctx) * 8 / 10)
	for _, name := range names[:min(len(names), maxLintedFiles)] {
		result, err := g.RunLintFile(h.ctx, name, min(g.Timeout(), time.Until(end)))
		if result.TimedOut {
			h.ok(fmt.Errorf("lint_file %s, which is all that a hook has", result.Ending()))
			break
		} else if h.ok(err) && !result.OK {
			result.Name += " on " + flat(name, 200)
			complaints += describeFailedCheck(result, maxRefusalOutput/2/len(names))
		}
	}
	return complaints
}
