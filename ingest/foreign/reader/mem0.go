package reader

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/text/markdown/commonmark"
)

// mem0Lists returns the lists of a file that hold memories.
func mem0Lists(outline map[string]row) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(outline)) {
		columns := outline[name]
		usual := slices.Contains([]string{looseRows, "results", "memories"}, name)
		if columns.has("memory") || (usual && (columns.has("content") || len(columns.fields.Items) == 0)) {
			names = append(names, name)
		}
	}
	return names
}

func readMem0(ctx context.Context, from tables, to foreign.Sink) error {
	if listing, ok := from.(*export); ok && listing.hasNextPage {
		to.Warn("", "this is one page of a longer listing: import the other pages too")
	}
	for _, name := range mem0Lists(from.outline()) {
		if err := readTables(ctx, from, to, table{name, mem0Memory}); err != nil {
			return err
		}
	}
	return leaveOut(ctx, from, to, "relations")
}

func mem0Memory(r row, to foreign.Sink) foreign.Item {
	metadata := r.object("metadata")
	item := foreign.Item{
		Key:     keyOf("memories", r.text("id")),
		Text:    r.text("memory", "content"),
		Type:    db.TypeProjectNote,
		Place:   recorded("", metadata.text("project", "project_id")),
		Files:   slices.Concat(r.list("files"), metadata.list("files")),
		Tags:    append(r.list("categories"), r.word("type"), metadata.word("type")),
		Created: r.time(to, "created_at"),
		Updated: r.time(to, "updated_at"),
	}

	if slices.ContainsFunc(item.Tags, func(tag string) bool {
		return strings.Contains(strings.ToLower(tag), "preference")
	}) {
		item.Type = db.TypePreference
	}

	if user := r.text("user_id"); user != "" {
		item.Detail = "Kept for the user " + user + "." // one listing can hold several people's
	}

	state := r.word("state")
	expires := r.time(to, "expiration_date")
	switch {
	case slices.Contains([]string{"paused", "archived", "deleted"}, state):
		item.Withdraw(state)
	case expires != 0 && expires.UTC().Before(time.Now()):
		item.Withdraw("expired")
	}
	return item
}

// pluginBlock reads the front matter that opens a memory in the agent plugin's export.
func pluginBlock(text string) (fields row, rest string, ok bool) {
	front, rest, err := commonmark.Parser{}.FrontMatter(text)
	fields = row{fields: front.Value}
	return fields, rest, err == nil && fields.has("id") && (fields.has("created_at") || fields.has("categories"))
}

// readMem0Markdown reads the agent plugin's export. A rule line within a memory is text, unless front matter follows
// it.
func readMem0Markdown(file string, to foreign.Sink) error {
	text, err := readText(file)
	if err != nil {
		return err
	}

	fields := row{at: file + ":1"}
	var body strings.Builder
	flush := func() error {
		item := mem0Memory(fields, to)
		item.At = fields.at
		item.Text = strings.TrimSpace(body.String())
		item.Place = pluginPlace(file)

		if len(fields.fields.Items) == 0 {
			item.Skip = "outside any memory"
			if item.Text == "" {
				return nil
			}
		}
		return to.Add(item)
	}

	for number := 1; text != ""; {
		next, rest, opens := pluginBlock(text)
		if opens {
			if err := flush(); err != nil {
				return err
			}
			fields.at = fmt.Sprintf("%s:%d", file, number)
			fields = next
			body.Reset()
		} else {
			var line string
			line, rest, _ = strings.Cut(text, "\n")
			body.WriteString(line + "\n")
		}

		number += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}

	return flush()
}

// pluginPlace reads the project from a name such as mem0-export-shop-2026-03-01.md.
func pluginPlace(file string) foreign.Place {
	name, named := strings.CutPrefix(filepath.Base(file), "mem0-export-")
	if end := len(name) - len("-2006-01-02.md"); named && end > 0 {
		if _, err := time.Parse("-2006-01-02.md", name[end:]); err == nil {
			return foreign.Place{Name: name[:end]}
		}
	}
	return foreign.Place{}
}
