package cli

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/setup/install"
)

const restartAgents = "Restart any agent that is running, so that it reads its new settings."

// leftToDo lists what only the user can do, the most pressing first.
func leftToDo(report *setupReport, hasAgents bool) []string {
	toDo := []string{}
	if report.DryRun {
		return append(toDo, "Run this again without --dry-run.")
	}

	if !hasAgents {
		toDo = append(toDo, fmt.Sprintf("Install an agent and run `%s setup` again, or name yours with --host. "+
			"For any other, `%[1]s publish --project` writes your rules into AGENTS.md.", program))
	}
	if len(report.Agents.Changes) > 0 {
		toDo = append(toDo, restartAgents)
	}
	for _, step := range report.Agents.Steps {
		toDo = append(toDo, fmt.Sprintf("For %s: %s.", step.Host, step.Text))
	}

	for _, o := range report.Imports {
		switch {
		case o.isWaitingNPMStore():
			toDo = append(toDo, "Import the npm tool's store; until then your agents' rule files stay as they are. "+
				"Other commands import it by themselves:\n"+o.Command)
		case !o.Imported && o.Problem == "":
			toDo = append(toDo, "If you want it, import "+o.name()+":\n"+o.Command)
		}
	}

	switch {
	case report.PendingProposals > 0:
		toDo = append(toDo, fmt.Sprintf("Approve or reject %s, which no agent follows until then: "+
			"`%s inbox`, or `%[2]s ui` in a browser.", count(report.PendingProposals, "proposed rule"), program))
	case report.ApprovedRules == 0 && !slices.ContainsFunc(report.Imports, offer.isWaitingNPMStore):
		toDo = append(toDo, "Save a first rule: `"+program+` remember "Use pnpm, never npm." --scope project`+"`.")
	}
	return toDo
}

func (c *call) showSetupSummary(report *setupReport) {
	if report.DryRun {
		c.printf("A dry run, so nothing was changed.\n\n")
	}

	row := func(label, text string) { c.printf("%-10s%s\n", label, text) }
	row("Agents", report.describeAgents())
	row("Sessions", report.describeSessions())
	if len(report.Imports) == 0 {
		row("Imports", "nothing new to import")
	}
	for _, o := range report.Imports {
		switch {
		case o.Problem != "":
			row("Not read", o.title()+": "+o.Problem)
		case o.Imported:
			row("Imported", o.name()+": "+o.amount())
		default:
			row("Found", o.name()+": "+o.amount())
		}
	}
	row("Store", fmt.Sprintf("%s and %s in %s", count(report.ApprovedRules, "approved rule"),
		count(report.FailureLessons, "known error"), report.Home))

	for _, note := range report.Agents.Notes {
		row("Note", note)
	}
	for _, problem := range report.Problems {
		row("Failed", problem)
	}

	c.showMistakes(report.Mistakes)
	c.showToDo(report.ToDo)
}

func (r *setupReport) describeAgents() string {
	names := install.JoinHosts(r.Agents.Hosts, ", ")
	switch {
	case !r.Agents.OK:
		return "not connected"
	case names == "":
		return "none found"
	case len(r.Agents.Changes) == 0:
		return "already connected: " + names
	case r.DryRun:
		return fmt.Sprintf("would connect %s (%s; --json lists them)", names, count(len(r.Agents.Changes), "file"))
	}
	return "connected " + names
}

func (r *setupReport) describeSessions() string {
	text := "learned from " + count(r.Sessions.Read, "past session")
	switch {
	case r.Sessions.Read == 0:
		text = "no new past sessions to learn from"
	case r.DryRun:
		text = "would learn from " + count(r.Sessions.Read, "past session")
	}

	if r.Sessions.Unreadable > 0 {
		text += fmt.Sprintf("; %d could not be read", r.Sessions.Unreadable)
	}
	return text
}

func (c *call) showDisconnected(report *setupReport) {
	files := count(len(report.Agents.Changes), "file")
	switch {
	case len(report.Agents.Changes) == 0:
		c.printf("There was nothing to disconnect.\n")
	case report.DryRun:
		c.printf("A dry run, so nothing was changed. Disconnecting would change %s; --json lists them.\n", files)
	default:
		c.printf("Disconnected: the rules, hooks and MCP server are out of your agents' settings (%s).\n", files)
	}

	c.printf("All that is remembered stays in %s. A project's own files stay too, until `%s unlink` there.\n",
		report.Home, program)
	for _, note := range report.Agents.Notes {
		c.notify(note)
	}
	c.showToDo(report.ToDo)
}

func (c *call) showToDo(toDo []string) {
	if len(toDo) > 0 {
		c.printf("\nLeft to do:\n")
	}
	for i, step := range toDo {
		c.printf("%3d. %s\n", i+1, strings.Replace(step, ":\n", ":\n       ", 1))
	}
}
