package db

import (
	"database/sql"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Episode is the record of a past conversation or piece of work.
type Episode struct {
	ID string `json:"id"`
	// Type is always "episode".
	Type    string `json:"type"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	Agent   string `json:"agent"`
	// Project is the project's name as it was recorded.
	Project       string   `json:"project"`
	ProjectID     string   `json:"projectId,omitempty"`
	SourcePath    string   `json:"sourcePath"`
	SourceHash    string   `json:"sourceHash"`
	SourceMtimeMs *float64 `json:"sourceMtimeMs"`
	MessageCount  *int     `json:"messageCount"`
	Text          string   `json:"text"`
	Tags          []string `json:"tags"`
	CreatedAt     Time     `json:"createdAt"`
	UpdatedAt     Time     `json:"updatedAt"`
	Version       int      `json:"version"`
	Files         []string `json:"files,omitempty"`
	// Personal is as for a Statement.
	Personal bool   `json:"personal,omitempty"`
	Carried  string `json:"-"`
}

// Kind implements Record.
func (*Episode) Kind() Kind { return KindEpisode }

// RecordID implements Record.
func (e *Episode) RecordID() string { return e.ID }

func (e *Episode) columns() []column {
	return []column{
		{"id", plain(&e.ID)}, {"project_id", reference{&e.ProjectID}}, {"project_name", text{&e.Project}},
		{"title", text{&e.Title}}, {"summary", text{&e.Summary}}, {"agent", text{&e.Agent}},
		{"source_path", text{&e.SourcePath}}, {"source_hash", text{&e.SourceHash}},
		{"source_mtime_ms", plain(&e.SourceMtimeMs)}, {"message_count", plain(&e.MessageCount)},
		{"tags", list{&e.Tags}}, {"files", list{&e.Files}},
		{"created_at", plain(&e.CreatedAt)}, {"updated_at", plain(&e.UpdatedAt)}, {"version", plain(&e.Version)},
		{"personal", plain(&e.Personal)}, {"carried", carried{&e.Carried}},
	}
}

func (e *Episode) derive() { e.Type = string(KindEpisode) }

// TitleEnd returns how many bytes at the start of text the title shows, or 0 if text does not start with it.
// A default title is the start of the first line, with its spaces evened out and without a transcript's label.
func (e *Episode) TitleEnd(text string) int {
	words := strings.Fields(strings.TrimSuffix(e.Title, "…"))
	if len(words) == 0 {
		return 0
	}

	for _, label := range []string{"", "user: ", "assistant: "} {
		rest, found := strings.CutPrefix(text, label)
		for i := 0; found && i < len(words); i++ {
			rest, found = strings.CutPrefix(strings.TrimLeftFunc(rest, unicode.IsSpace), words[i])
		}
		if found {
			return len(text) - len(rest)
		}
	}
	return 0
}

func (e *Episode) namedFiles() []string { return e.Files }

func (e *Episode) searchText(body string, part int) string {
	if part > 0 {
		return body
	}
	title := e.Title
	if strings.HasPrefix(strings.TrimSpace(body), title) {
		title = "" // a default title repeats the first line
	}
	return joinLines(title, e.Summary, strings.Join(e.Tags, " "), strings.Join(e.Files, " "), body)
}

// partBytes bounds what a search must read to score one candidate.
const partBytes = 16 << 10

// splitParts cuts text at line ends, or failing that at spaces. A text that
// grows keeps its earlier parts. There is always at least one part.
func splitParts(text string) []string {
	var parts []string
	for len(text) > partBytes {
		const earliest = partBytes / 2

		window := text[earliest:partBytes]
		cut := strings.LastIndexByte(window, '\n')
		if cut < 0 {
			cut = strings.LastIndexByte(window, ' ')
		}

		end := earliest + cut + 1
		if cut < 0 {
			end = partBytes
			for !utf8.RuneStart(text[end]) {
				end--
			}
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}

	return append(parts, text)
}

func (r *Reader) episodeText(pk int64) (string, error) {
	var whole strings.Builder
	err := r.eachRow("SELECT text FROM episode_parts WHERE episode = ? ORDER BY part", []any{pk},
		func(rows *sql.Rows) error {
			var part string
			err := rows.Scan(&part)
			whole.WriteString(part)
			return err
		})
	return whole.String(), err
}

// EpisodeParts returns how many parts an episode's text has.
func (r *Reader) EpisodeParts(id string) (parts int, err error) {
	err = r.row("SELECT count(*) FROM episode_parts WHERE episode = (SELECT pk FROM episodes WHERE id = ?)",
		id).Scan(&parts)
	return parts, err
}

func (tx *Tx) putParts(pk int64, parts []string, existed bool) error {
	if !existed {
		for i, part := range parts {
			const query = "INSERT INTO episode_parts (episode, part, text) VALUES (?, ?, ?)"
			if err := tx.exec(query, pk, i, part); err != nil {
				return err
			}
		}
		return nil
	}

	for i, part := range parts {
		if err := tx.exec(`INSERT INTO episode_parts (episode, part, text) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET text = excluded.text WHERE text <> excluded.text`, pk, i, part); err != nil {
			return err
		}
	}
	return tx.exec("DELETE FROM episode_parts WHERE episode = ? AND part >= ?", pk, len(parts))
}
