package web

import (
	"net/http"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
)

type guardView struct {
	list[guardEntry]
	Form listForm
}

type guardEntry struct {
	db.GuardRequest
	// Excerpt is the action, or as much of it as shows the first offending part.
	Excerpt excerpt
	Reasons []guardReason
}

type guardReason struct {
	rules.Finding
	// IsMarked says that the excerpt shows the offending part, which otherwise stands beside the reason.
	IsMarked bool
}

func guardPage(k *kernel.Kernel, r *http.Request) (v guardView, err error) {
	v.Form = readListForm(k, r)
	v.Form.Placeholder = "Part of a command, folder, agent or rule"
	v.Form.Statuses = []formChoice{
		{rules.Deny.String(), "Denied"}, {rules.Ask.String(), "Asked"}, {rules.Warn.String(), "Warned"},
	}

	v.list, err = listed(r, func(s kernel.Selection) (entries []guardEntry, err error) {
		requests, err := guard.SearchLog(r.Context(), k, db.GuardFilter{
			Text:   v.Form.Text,
			Level:  v.Form.Status,
			Since:  db.TimeOf(v.Form.since),
			Limit:  s.Limit,
			Offset: s.Offset,
		})
		for _, request := range requests {
			entries = append(entries, guardEntryOf(request))
		}
		return entries, err
	})
	return v, err
}

func guardEntryOf(request db.GuardRequest) guardEntry {
	const size = 400

	findings := guard.JudgementOf(request).Findings
	var marks []byteRange
	for _, finding := range findings {
		if at := strings.Index(request.Action, finding.Part); at >= 0 && finding.Part != "" {
			marks = append(marks, byteRange{at, at + len(finding.Part)})
		}
	}

	entry := guardEntry{GuardRequest: request, Excerpt: excerptOf(request.Action, marks, size)}
	shown := request.Action[entry.Excerpt.part[0]:entry.Excerpt.part[1]]
	for _, finding := range findings {
		entry.Reasons = append(entry.Reasons, guardReason{finding, strings.Contains(shown, finding.Part)})
	}
	return entry
}
