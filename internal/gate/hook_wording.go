package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// What the gate tells an agent at the end of a turn.

func describeRise(to checks.Profile, reason string) string {
	return fmt.Sprintf("The gate is stricter now: its profile is %s, because %s. Only the user can undo that.",
		to, reason)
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

	const givesWay = "The gate failed again, and now lets you stop. " +
		"Stop trying to fix it, and do not say that the work is done. "
	if report.Failures < report.MaxFailures {
		return givesWay + "Tell the user what is still missing."
	}
	return givesWay + "Run `agent-kernel gate wrap-gap \"what still fails, what you tried, what is missing\"`, " +
		"and tell the user the same."
}

// describeRefusal puts the short parts first, since the host cuts what is too long.
func describeRefusal(call *session.Call, report Report) (text string) {
	if report.Rose {
		text += describeRise(report.Profile, report.RisenBecause) + "\n"
	}

	for _, s := range report.Shortfalls {
		if !s.Required {
			text += "Advice: "
		}
		text += visible.MarkdownLine(visible.OneLine(s.Message, 600)) + "\n"
	}

	var failed []CheckOutcome
	for _, check := range report.Checks {
		if check.Old {
			text += describeOldFailure(check) + "\n"
		} else if !check.OK {
			failed = append(failed, check)
		}
	}

	for _, check := range failed {
		text += describeNewFailure(call, check, maxRefusalOutput/len(failed))
	}
	for _, check := range failed {
		if isFirstTime(call, "gate remedy "+kernel.Digest(check.Known)[:12]) {
			text += check.Known
		}
	}
	return text
}

// isFirstTime reports whether the model has yet to be told of a topic, and notes that it now is.
func isFirstTime(call *session.Call, topic string) bool {
	first := !slices.Contains(call.Shown(), topic)
	call.MarkShown(topic)
	return first
}

// errorsTopic is the same for two runs of a check that have the same errors.
func errorsTopic(check CheckOutcome) string {
	ids := idsOf(check.findings)
	if len(ids) == 0 {
		ids = []string{errorlog.Parse(check.Output).Signature()}
	}
	slices.Sort(ids)
	return kernel.Digest(check.Command + strings.Join(ids, " "))[:12]
}

// describeNewFailure shows a log once. After that it only names the first error.
func describeNewFailure(call *session.Call, check CheckOutcome, limit int) (text string) {
	const maxNewErrors = 8
	newErrors := strings.Join(check.NewErrors[:min(len(check.NewErrors), maxNewErrors)], "\n")

	if !isFirstTime(call, "gate log "+errorsTopic(check)) {
		first, _, _ := strings.Cut(cmp.Or(newErrors, errorlog.Parse(check.Output).Headline()), "\n")
		return fmt.Sprintf("%s failed again, with the errors shown before (%s). "+
			"`agent-kernel gate check` prints them.\n    %s\n",
			check.Name, check.Ending(), visible.OneLine(first, 200))
	}

	if newErrors != "" {
		text = fmt.Sprintf("%s failed before your work too. Only what is new is yours to fix, such as:\n    %s\n",
			check.Name, visible.Indented(newErrors, "    "))
	}
	if check.NotCompared != "" {
		text = visible.MarkdownLine(fmt.Sprintf("Whether the errors of %s are older than your work is not known: %s.",
			check.Name, visible.OneLine(check.NotCompared, 200))) + "\n"
	}
	return text + describeFailedCheck(check.Result, max(limit-len(text), limit/2))
}

func describeOldFailure(check CheckOutcome) string {
	command, _ := redact.Storable(check.Command)
	return fmt.Sprintf("`%s` fails as it did before your work. You may finish, but do not say that it passes.",
		visible.OneLine(command, 80))
}

// mentionOldFailures tells the model, once for each set of errors, why it was let go although a check fails.
func mentionOldFailures(call *session.Call, report Report) {
	for _, check := range report.Checks {
		if topic := "gate old " + errorsTopic(check); check.Old && isFirstTime(call, topic) {
			call.Tell(topic, describeOldFailure(check))
		}
	}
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
