package reader

import (
	"cmp"
	"context"
	"slices"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
)

func readAgentDB(ctx context.Context, from tables, to foreign.Sink) error {
	err := readTables(ctx, from, to,
		table{"learnings", learning}, table{"errors", toolError}, table{"context", workState},
		table{"recall_aliases", alias},
		research("hypotheses", "statement", "status", "confidence", "source"),
		research("experiments", "method", "measurement", "pass_criteria", "result", "verdict", "evidence"),
		research("execution_traces", "goal", "exploration", "plan", "action", "outcome", "success"))
	if err != nil {
		return err
	}

	return leaveOut(ctx, from, to, "memory_events", "events", "nodes", "edges", "context_sessions", "graph_receipts",
		"compaction_events")
}

func learning(r row, to foreign.Sink) foreign.Item {
	item := foreign.Item{
		Key:     keyOf("learnings", r.text("id")),
		Text:    r.text("insight"),
		Detail:  r.text("evidence"),
		Type:    db.TypeProjectNote,
		Tags:    []string{r.word("type"), r.text("domain")},
		Created: r.time(to, "ts"),
	}

	switch r.word("type") {
	case "preference":
		item.Type = db.TypePreference
	case "pattern":
		item.Type = db.TypeRule
	}

	if sensitivity := r.word("sensitivity"); sensitivity != "" && sensitivity != "low" {
		item.Tags = append(item.Tags, "sensitivity-"+sensitivity)
	}

	if r.text("archived_at") != "" {
		item.Withdraw("archived")
	} else if cmp.Or(r.word("visibility"), "agent") != "agent" {
		item.Withdraw("not for agents")
	}
	return item
}

func toolError(r row, to foreign.Sink) foreign.Item {
	at := r.time(to, "ts")
	return foreign.Item{
		Kind:    foreign.Failure,
		Key:     keyOf("errors", r.text("id"), timeKey(at)),
		Text:    r.text("error"),
		Detail:  r.text("context"),
		Tags:    []string{r.word("tool"), r.text("domain")},
		Files:   []string{r.text("file")},
		Created: at,
	}
}

func workState(r row, to foreign.Sink) foreign.Item {
	content := r.object("content")
	return foreign.Item{
		Kind:    foreign.History,
		Key:     keyOf("context", r.text("id")),
		Text:    prose(content.fields),
		Agent:   r.text("agent"),
		Tags:    []string{r.word("type")},
		Files:   content.list("files"),
		Created: r.time(to, "ts"),
	}
}

func alias(r row, _ foreign.Sink) foreign.Item {
	return foreign.Item{Kind: foreign.Synonym, Title: r.text("term"), Text: r.text("alias")}
}

// research reads a table of research notes as history.
func research(name string, fields ...string) table {
	return table{name, func(r row, to foreign.Sink) foreign.Item {
		created := r.time(to, "created_at", "ts") // ids such as H001 repeat in every database
		return foreign.Item{
			Kind:    foreign.History,
			Key:     keyOf(name, r.text("id"), timeKey(created)),
			Text:    r.labelled(fields...),
			Tags:    slices.Concat([]string{name}, r.list("domain")),
			Created: created,
			Updated: r.time(to, "updated_at"),
		}
	}}
}
