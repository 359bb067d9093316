package kernel

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/gate"
	"agent-kernel/internal/visible"
)

// What the gate tells an agent at the end of a turn.

func describeRise(to gate.Profile, reason string) string {
	return fmt.Sprintf("The project's profile has risen to %s, because %s. Only the user can lower it.", to, reason)
}

func askForReview(profile gate.Profile) string {
	return fmt.Sprintf("The profile %s needs a second agent's review of the finished code. "+
		"Run `agent-kernel review handoff --task … --context … --constraints … --verify …`, and tell the user that it waits for a reviewer.", profile)
}

// describeRefusal puts the short parts first, since the host cuts what is too long.
func describeRefusal(report GateReport) (text string) {
	if report.Rose {
		text += describeRise(report.Profile, report.RisenBecause) + "\n"
	}
	for _, s := range report.Shortfalls {
		if !s.Required {
			text += "Advice: "
		}
		text += visible.MarkdownLine(flat(s.Message, 600)) + "\n"
	}
	failed := slices.DeleteFunc(slices.Clone(report.Checks), func(c CheckOutcome) bool { return c.OK })
	for _, check := range failed {
		text += describeFailedCheck(check.Result, maxRefusalOutput/len(failed))
	}
	for _, check := range failed {
		text += check.Known
	}
	return text
}

// describeFailedCheck indents the output, so that none of its lines can pass for one of ours.
func describeFailedCheck(result gate.Result, limit int) string {
	command, _ := clean(result.Command)
	return fmt.Sprintf("%s failed: `%s`, %s\n    %s\n", result.Name, flat(command, 200), result.Ending(),
		visible.Indented(strings.TrimSpace(excerptOf(result.Output, limit)), "    "))
}
