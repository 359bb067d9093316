package guard

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/ban"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

const (
	// maxReminders is how many one tool gets. The other rules wait for the next breach.
	maxReminders = 3
	// maxQuote is how much of a long rule is quoted.
	maxQuote = 300
	// blockPrefix starts the name of a finding that comes from a rule that blocks.
	blockPrefix = "rule."
)

// breachesOf holds the event's tool to the approved rules, once. A fault in that must not take the guard with it.
func breachesOf(call *session.Call) breaches {
	return session.Once(call, "breaches", func() (found breaches) {
		call.OK(fault.RecoverPanic(func() (err error) {
			if deeds := deedsOfTool(call); len(deeds) > 0 {
				found, err = findBreaches(call.Ctx, call.Kernel(), call.Absolute(""), deeds)
			}
			return err
		}))
		return found
	})
}

// Remind is the step that tells a model, once, of a rule that its tool breaks. That the rule was shown before makes no
// difference: it has evidently been forgotten.
func Remind(call *session.Call) {
	var ids, lines []string
	for _, b := range breachesOf(call).reminding {
		topic := "reminder " + b.rule.ID
		if len(ids) == maxReminders || slices.Contains(call.Shown(), topic) {
			continue
		}

		ids = append(ids, b.rule.ID)
		lines = append(lines, visible.MarkdownLine(fmt.Sprintf("This %s, against the rule: %s", b.deed(), b.quote())))
		call.MarkShown(topic)
		if len(b.rule.Text) <= maxQuote { // the rest of a longer one is still to be told
			call.MarkShown(b.rule.ID)
		}
	}

	call.TellOf(db.AboutReminder, ids, strings.Join(lines, "\n"))
}

// addBlocks has a verdict deny what the rules block.
func addBlocks(verdict *rules.Verdict, blocking []breach) {
	for _, b := range blocking {
		policy.Merge(verdict, rules.Verdict{Level: rules.Deny, Findings: []rules.Finding{{
			Level:  rules.Deny,
			Rule:   b.name(),
			Part:   b.ban.Text,
			Reason: "The user has made this rule block: " + b.quote(),
		}}})
	}
}

// adviceAfter tells a stopped agent how to go on. A rule often names another way to the same effect, and wants it taken.
func adviceAfter(findings []rules.Finding) string {
	for _, f := range findings {
		if f.Level >= rules.Ask && !strings.HasPrefix(f.Rule, blockPrefix) {
			return "Do not try another way to the same effect."
		}
	}
	return "Do as the rule says, and do not work around it."
}

// NoteBlocks records which rules a refusal was given for.
func NoteBlocks(call *session.Call, refusal string) {
	var ids []string
	for _, b := range breachesOf(call).blocking {
		if strings.Contains(refusal, b.name()) { // a person may have allowed it, and a seal stopped it
			ids = append(ids, b.rule.ID)
		}
	}
	if len(ids) > 0 {
		call.NoteRefusal(ids, refusal)
	}
}

func (b breach) name() string { return blockPrefix + search.ShortID(b.rule.ID) }

func (b breach) deed() string {
	verbs := map[ban.Kind]string{ban.Run: "runs", ban.Write: "adds", ban.Edit: "edits"}
	return fmt.Sprintf("%s `%s`", verbs[b.ban.Kind], visible.OneLine(b.ban.Text, maxQuote))
}

// quote returns the rule in one line: of a long one, the part from the sentence that forbids the thing.
func (b breach) quote() string {
	text := b.rule.Text
	if len(text) <= maxQuote {
		return visible.OneLine(text, maxQuote)
	}

	// The latest start from which the ban can still be read is that of its sentence.
	for start := len(text) - 1; start > 1; start-- {
		startsSentence := text[start-2:start] == ". " || text[start-1] == '\n'
		if startsSentence && slices.Contains(ban.Read(visible.Prefix(text[start:], maxQuote)).Bans, b.ban) {
			return "… " + visible.OneLine(text[start:], maxQuote)
		}
	}
	return visible.OneLine(text, maxQuote)
}
