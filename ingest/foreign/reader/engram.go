package reader

import (
	"cmp"
	"context"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
)

// engram holds the sessions' places, which its notes and prompts only refer to.
type engram map[string]foreign.Place

func readEngram(ctx context.Context, from tables, to foreign.Sink) error {
	sessions := engram{}
	err := from.each(ctx, "sessions", func(r row) error {
		place := recorded(r.text("directory"), r.text("project"))
		sessions[r.text("id")] = place
		if r.text("summary") == "" {
			return nil // it only groups its notes
		}

		return to.Add(foreign.Item{
			Kind:    foreign.History,
			Key:     keyOf("sessions", r.text("id")),
			At:      r.at,
			Place:   place,
			Text:    r.text("summary"),
			Tags:    []string{"session"},
			Created: r.time(to, "started_at"),
			Updated: r.time(to, "ended_at"),
		})
	})
	if err != nil {
		return err
	}

	err = readTables(ctx, from, to, table{"observations", sessions.note}, table{"user_prompts", sessions.prompt},
		table{"prompts", sessions.prompt},
		table{"mutations", mutation}, table{"prompt_tombstones", deletedPrompt})
	if err != nil {
		return err
	}
	return leaveOut(ctx, from, to, "memory_relations", "relations")
}

// item fills what notes and prompts share.
func (sessions engram) item(table string, r row, to foreign.Sink) foreign.Item {
	item := foreign.Item{
		Kind:    foreign.History,
		Text:    r.text("content"),
		Created: r.time(to, "created_at"),
		Updated: r.time(to, "updated_at"),
	}

	item.Key = cmp.Or(keyOf(table, r.text("sync_id")),
		keyOf(table, r.text("id"), r.text("session_id"), timeKey(item.Created)))
	session := sessions[r.text("session_id")]
	project := r.text("project")
	item.Place = recorded(session.Folder, session.Name)
	if project != "" && project != session.Name {
		item.Place = recorded("", project)
	}
	return item
}

func (sessions engram) prompt(r row, to foreign.Sink) foreign.Item {
	item := sessions.item("prompts", r, to)
	item.Tags = []string{"prompt"}
	return item
}

func (sessions engram) note(r row, to foreign.Sink) foreign.Item {
	item := sessions.item("observations", r, to)
	item.Title = r.text("title")
	item.Tags = []string{r.word("type"), r.text("topic_key")}

	switch cmp.Or(r.word("type"), "manual") {
	case "bugfix":
		item.Kind = foreign.Fix
	case "rule", "convention", "pattern", "policy":
		item.Kind = foreign.Statement
		item.Type = db.TypeRule
	case "preference":
		item.Kind = foreign.Statement
		item.Type = db.TypePreference
	case "manual", "decision", "architecture", "config", "learning":
		item.Kind = foreign.Statement
		item.Type = db.TypeProjectNote
	}

	if scope := r.word("scope"); scope == "personal" || scope == "global" {
		item.Place = foreign.Place{Global: true}
	}

	if r.text("deleted_at") != "" {
		item.Updated = max(item.Updated, r.time(to, "deleted_at"))
		item.Withdraw("deleted")
	}
	return item
}

// mutation reads a sync chunk's log, which alone tells of deletions. Its other entries repeat the chunk's lists.
func mutation(r row, to foreign.Sink) foreign.Item {
	item := foreign.Item{Kind: foreign.History, Skip: "an entry of the sync log"}
	if r.word("op") == "delete" {
		item.Key = keyOf(r.word("entity")+"s", r.text("entity_key"))
		item.Updated = r.time(to, "occurred_at")
		item.Withdraw("deleted")
	}
	return item
}

func deletedPrompt(r row, to foreign.Sink) foreign.Item {
	item := foreign.Item{
		Kind:    foreign.History,
		Key:     keyOf("prompts", r.text("sync_id")),
		Updated: r.time(to, "deleted_at"),
	}
	item.Withdraw("deleted")
	return item
}
