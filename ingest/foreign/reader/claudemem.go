package reader

import (
	"context"
	"slices"
	"strings"

	"agent-kernel/ingest/foreign"
)

// claudeMem holds each session's project, which its prompts do not name.
type claudeMem map[string]foreign.Place

// readClaudeMem makes no statements: a model wrote all of it, as a log of what happened.
func readClaudeMem(ctx context.Context, from tables, to foreign.Sink) error {
	sessions := claudeMem{}
	for _, name := range []string{"sdk_sessions", "sessions"} {
		err := from.each(ctx, name, func(r row) error {
			sessions[hostSession(r)] = claudeMemPlace(r)
			return nil
		})
		if err != nil {
			return err
		}
	}

	return readTables(ctx, from, to, table{"observations", observation}, table{"session_summaries", summary},
		table{"summaries", summary},
		table{"user_prompts", sessions.prompt}, table{"prompts", sessions.prompt})
}

func hostSession(r row) string { return r.text("content_session_id", "claude_session_id") }

func claudeMemPlace(r row) foreign.Place {
	repository, _, _ := strings.Cut(r.text("merged_into_project", "project"), "/") // a worktree is parent/name
	return recorded("", repository)
}

// claudeMemItem fills what all its records share. Ids repeat in every database, so the key has the time too.
func claudeMemItem(table string, r row, to foreign.Sink) foreign.Item {
	created := r.time(to, "created_at_epoch", "created_at")
	return foreign.Item{
		Kind:    foreign.History,
		Key:     keyOf(table, r.text("id"), timeKey(created)),
		Place:   claudeMemPlace(r),
		Created: created,
		Files:   slices.Concat(r.list("files_modified", "files_edited"), r.list("files_read")),
	}
}

func observation(r row, to foreign.Sink) foreign.Item {
	item := claudeMemItem("observations", r, to)
	item.Title = r.text("title")
	item.Tags = append(r.list("concepts"), r.word("type"))
	item.Text = paragraphs(r.text("subtitle"), r.text("narrative", "text"), prose(r.object("facts").fields))

	switch r.word("type") {
	case "bugfix":
		item.Kind = foreign.Fix
	case "sensitive":
		item.Withdraw("marked sensitive")
	}
	return item
}

func summary(r row, to foreign.Sink) foreign.Item {
	item := claudeMemItem("summaries", r, to)
	item.Text = r.labelled("request", "investigated", "learned", "completed", "next_steps", "notes")
	item.Tags = []string{"session"}
	return item
}

func (sessions claudeMem) prompt(r row, to foreign.Sink) foreign.Item {
	item := claudeMemItem("prompts", r, to)
	item.Text = r.text("prompt_text")
	item.Tags = []string{"prompt"}
	if place, known := sessions[hostSession(r)]; known {
		item.Place = place
	}
	return item
}
