package gate

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// What the gate tells an agent at the end of a turn.

func describeRise(to checks.Profile, reason string) string {
	return fmt.Sprintf("The project's profile has risen to %s, because %s. Only the user can lower it.", to, reason)
}

func askForReview(profile checks.Profile) string {
	return fmt.Sprintf("The profile %s needs a second agent's review of the finished code. "+
		"Run `agent-kernel review handoff --task … --context … --constraints … --verify …`, "+
		"and tell the user that it waits for a reviewer.",
		profile)
}

// refusalOpening tells an agent to go on, or at the last refusal how to stop.
func refusalOpening(report Report, sentBack, limit int) string {
	if sentBack < limit {
		return fmt.Sprintf("Not done: the gate failed (%d of %d). "+
			"Fix the cause, without weakening the checks, and then finish.", sentBack, limit)
	}

	const givesWay = "The gate failed again, and now gives way. " +
		"Stop trying to fix it, and do not say that the work is done. "
	if report.Failures < report.MaxFailures {
		return givesWay + "Tell the user what is still missing."
	}
	return givesWay + "Run `agent-kernel gate wrap-gap \"what still fails, what you tried, what is missing\"`, " +
		"and tell the user the same."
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

func adviceTopic(advice checks.Shortfall) string {
	return "advice " + kernel.Digest(advice.Message)[:12]
}

func adviseOnce(call *session.Call, advice checks.Shortfall) {
	if topic := adviceTopic(advice); !slices.Contains(call.Shown(), topic) {
		call.MarkShown(topic)
		call.Tell(topic, visible.MarkdownLine(visible.OneLine(advice.Message, 600)))
	}
}
