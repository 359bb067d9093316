package gate

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// What the gate tells an agent at the end of a turn.

func describeRise(to checks.Profile, reason string) string {
	return fmt.Sprintf("The project's profile has risen to %s, because %s. Only the user can lower it.", to, reason)
}

func askForReview(profile checks.Profile) string {
	return fmt.Sprintf("The profile %s needs a second agent's review of the finished code. "+
		"Run `agent-kernel review handoff --task … --context … --constraints … --verify …`, and tell the user that it waits for a reviewer.",
		profile)
}

// describeRefusal puts the short parts first, since the host cuts what is too long.
func describeRefusal(report Report) (text string) {
	if report.Rose {
		text += describeRise(report.Profile, report.RisenBecause) + "\n"
	}

	for _, s := range report.Shortfalls {
		if !s.Required {
			text += "Advice: "
		}
		text += visible.MarkdownLine(visible.OneLine(s.Message, 600)) + "\n"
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
func describeFailedCheck(result checks.Result, limit int) string {
	command, _ := redact.Storable(result.Command)
	return fmt.Sprintf("%s failed: `%s`, %s\n    %s\n", result.Name, visible.OneLine(command, 200), result.Ending(),
		visible.Indented(strings.TrimSpace(excerptOf(result.Output, limit)), "    "))
}
