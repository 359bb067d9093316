package manifest

import (
	"cmp"
	"strings"

	"agent-kernel/internal/text/redact"
)

// Fact is one line of a briefing. Its text is one line, without secrets.
type Fact struct{ Label, Text string }

type facts []Fact

func (f *facts) add(label string, texts ...string) {
	for _, text := range texts {
		text, _ = redact.Text(text)
		text = strings.Join(strings.Fields(text), " ")
		if text != "" {
			*f = append(*f, Fact{label, text})
		}
	}
}

// because puts a reason after a text.
func because(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + " (" + reason + ")"
}

// Kind is "handoff" or "checkpoint".
func (m *Manifest) Kind() string {
	if m.Handoff != nil {
		return "handoff"
	}
	return "checkpoint"
}

// Facts returns what an agent needs to resume, what matters most first. phases, if given, replace the handoff's own.
func (m *Manifest) Facts(phases []Phase) []Fact {
	var f facts
	if m.Handoff != nil {
		if len(phases) == 0 {
			phases = m.Handoff.Workflow.Phases
		}
		f.handoff(m.Handoff, phases)
	} else {
		f.checkpoint(m.Checkpoint)
	}

	context := m.Context()
	for _, s := range context.Required {
		f.add("Read", because(s.String(), s.Reason))
	}
	f.add("Do not read", strings.Join(context.Forbidden, ", "))
	return f
}

func (f *facts) checkpoint(c *Checkpoint) {
	f.add("Goal", c.Task.Goal)
	f.add("Next", c.Resume.NextOperation)
	f.add("Position", c.Resume.Position)
	f.add("Entry point", c.Resume.Entrypoint)
	for _, step := range c.Pending {
		if step != c.Resume.NextOperation {
			f.add("To do", step)
		}
	}

	for _, step := range c.Completed {
		f.add("Done", because(step.Step, step.Evidence))
	}

	f.add("Files", listing("", c.Outputs))
	f.add("Continues", c.Task.HandoffRef)
	f.add("Contract", c.Task.ContractRef)
}

func (f *facts) handoff(h *Handoff, phases []Phase) {
	inPhase := func(label, status string) {
		for _, p := range phases {
			if p.Status == status && (status != phaseRequired || p.Name != h.Execution.EntryPhase) {
				f.add(label, because(p.Name, p.Evidence))
			}
		}
	}

	f.add("Goal", h.Objective.Goal)
	f.add("Next", because(h.Execution.EntryPhase, h.Execution.Entrypoint))
	f.add("Warning", h.Warnings...)
	inPhase("To check again", phaseInvalidated)
	inPhase("To do", phaseRequired)
	f.add("Done when", h.Objective.Success...)
	f.add("Must hold", h.Contract.Invariants...)
	f.add("Stop if", h.Execution.StopConditions...)
	for _, d := range h.Contract.Decisions {
		f.add("Decided", because(d.Decision, d.Rationale))
	}
	for _, r := range h.Contract.Rejected {
		f.add("Rejected", because(r.Alternative, r.Reason))
	}

	inPhase("Done", phaseInherited)
	f.add("Not a goal", h.Objective.NonGoals...)
	f.add("Assumed", h.Contract.Assumptions...)
	f.add("Open", h.OpenThreads...)
	f.add("Deliver", h.Outputs.Required...)
	f.add("At the end", h.Outputs.Completion)
	f.add("Checkpoint", h.Execution.Checkpoints...)
	for _, skill := range h.Runtime.RequiredSkills {
		f.add("Skill", skill.Name)
	}

	f.add("Contract", h.Contract.Ref)
	f.add("Prompt", h.Resume.Prompt)
}

// Briefing returns a heading and the facts, as Markdown.
func (m *Manifest) Briefing(phases []Phase) string {
	var title facts
	title.add("", "# Resuming the "+m.Kind()+" "+cmp.Or(m.Identity().Name, m.Path))
	var text strings.Builder
	text.WriteString(title[0].Text + "\n")
	for _, fact := range m.Facts(phases) {
		text.WriteString("- " + fact.Label + ": " + fact.Text + "\n")
	}
	return text.String()
}
