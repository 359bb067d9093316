package mcp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

type failureArguments struct {
	Signature      string  `json:"signature" jsonschema:"A short, stable name for the error"`
	Text           string  `json:"text" jsonschema:"The error output"`
	Command        string  `json:"command,omitempty"`
	ExitCode       *number `json:"exitCode,omitempty"`
	Type           string  `json:"type,omitempty" jsonschema:"Such as test-failure"`
	Files          list    `json:"files,omitempty"`
	RootCause      string  `json:"rootCause,omitempty"`
	Fix            list    `json:"fix,omitempty" jsonschema:"The steps that fixed it"`
	PreventionRule string  `json:"preventionRule,omitempty"`
	AgentID        string  `json:"agentId,omitempty"`
	ProjectID      string  `json:"projectId,omitempty"`
	AllowDuplicate bool    `json:"allowDuplicate,omitempty"`
}

func captureFailure(c *call, a failureArguments) (any, error) {
	agent, err := c.agent(a.AgentID)
	if err != nil {
		return nil, err
	}

	captured, err := failure.Record(c.ctx, c.kernel, failure.Occurrence{
		Log:            a.Text,
		Signature:      a.Signature,
		Command:        a.Command,
		ExitCode:       (*int)(a.ExitCode),
		Type:           a.Type,
		Files:          a.Files,
		Agent:          agent,
		Project:        a.ProjectID,
		AllowDuplicate: a.AllowDuplicate,
		Remedy:         failure.Remedy{Cause: a.RootCause, Fixes: a.Fix, Rule: a.PreventionRule},
	})
	if err != nil {
		return nil, err
	}

	result := struct {
		OK bool `json:"ok"`
		lesson
		Approved bool    `json:"approved"`
		KnownFix *lesson `json:"knownFix,omitempty"`
		Next     string  `json:"next"`
	}{OK: true, lesson: lessonOf(captured.Lesson), Next: "agent-kernel failure propose " + captured.ID + " --as rule"}
	if captured.KnownFix != nil {
		result.KnownFix = new(lessonOf(captured.KnownFix))
	}

	return result, nil
}

// lesson is a failure lesson without its log.
type lesson struct {
	ID             string       `json:"id"`
	Match          search.Match `json:"match,omitempty"`
	Status         string       `json:"status"`
	ErrorSignature string       `json:"errorSignature"`
	Error          string       `json:"error"`
	FailureType    string       `json:"failureType"`
	Occurrences    int          `json:"occurrences"`
	ProjectID      *string      `json:"projectId"`
	AgentID        *string      `json:"agentId"`
	Command        string       `json:"command"`
	Files          []string     `json:"files"`
	RootCause      string       `json:"rootCause"`
	FixRecipe      []string     `json:"fixRecipe"`
	PreventionRule string       `json:"preventionRule"`
	UpdatedAt      db.Time      `json:"updatedAt"`
}

func lessonOf(l *db.Lesson) lesson {
	return lesson{
		ID:             l.ID,
		Status:         l.Status,
		ErrorSignature: visible.Clip(l.ErrorSignature, 300),
		Error:          visible.Clip(db.Headline(l), 300),
		FailureType:    l.FailureType,
		Occurrences:    max(l.Occurrences, 1),
		ProjectID:      orNull(cmp.Or(l.ProjectID, l.Project)),
		AgentID:        orNull(l.Agent),
		Command:        visible.Clip(l.Evidence.Command, 600),
		Files:          clipAll(slices.Compact(slices.Sorted(slices.Values(db.NamedFiles(l)))), 10, 200),
		RootCause:      visible.Clip(l.RootCause, 1200),
		FixRecipe:      clipAll(l.FixRecipe, 8, 1000),
		PreventionRule: visible.Clip(l.PreventionRule, 1200),
		UpdatedAt:      cmp.Or(l.UpdatedAt, l.LastSeenAt),
	}
}

type failureQuery struct {
	Query     string `json:"query" jsonschema:"The error output, or words about it"`
	Command   string `json:"command,omitempty" jsonschema:"Only lessons whose command holds this"`
	Files     list   `json:"files,omitempty"`
	ProjectID string `json:"projectId,omitempty"`
	AgentID   string `json:"agentId,omitempty"`
	Limit     number `json:"limit,omitempty"`
	Format    format `json:"response_format,omitempty"`
}

func searchFailures(c *call, a failureQuery) (any, error) {
	const candidates = 200 // the command and the status are checked after the ranking

	found, err := recall.SearchFailures(c.ctx, c.kernel, recall.Question{
		Text:      a.Query,
		Selection: kernel.Selection{Files: a.Files, Project: a.ProjectID, Agent: a.AgentID, Limit: candidates},
	})
	lessons := []lesson{}
	limit := a.Limit.within(1, maxRecords, search.DefaultLimit)

	for _, hit := range found.Hits {
		l := hit.Record.(*db.Lesson)
		if len(lessons) < limit && l.Status != db.StatusRejected &&
			strings.Contains(strings.ToLower(l.Evidence.Command), strings.ToLower(a.Command)) {
			lessons = append(lessons, lessonOf(l))
			lessons[len(lessons)-1].Match = hit.Match
		}
	}

	if len(lessons) > 0 && !slices.ContainsFunc(lessons, func(l lesson) bool { return l.Match == search.MatchSame }) {
		c.notify("No lesson is about this very error. These are only related.")
	}
	if a.Format == formatMarkdown {
		return fitting(c, lessons, lessonsAsMarkdown), err
	}

	return fitting(c, lessons, func(shown []lesson) any {
		return struct {
			Count   int      `json:"count"`
			Results []lesson `json:"results"`
		}{len(shown), shown}
	}), err
}

func lessonsAsMarkdown(lessons []lesson) any {
	var sections []string
	for _, l := range lessons {
		sections = append(sections, field("## ", l.ErrorSignature)+field("ID: ", l.ID)+
			field("Match: ", string(l.Match))+
			field("Occurrences: ", strconv.Itoa(l.Occurrences))+field("Command: ", l.Command)+
			field("Root cause: ", l.RootCause)+
			field("Fix: ", strings.Join(l.FixRecipe, " | "))+field("Rule: ", l.PreventionRule))
	}
	return cmp.Or(strings.Join(sections, "\n"), "No matching failure lessons.")
}
