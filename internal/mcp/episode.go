package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

// excerpt is an episode whose text is only a stretch of the whole.
type excerpt struct {
	db.Episode
	Score   float64 `json:"score,omitempty"`
	Snippet string  `json:"snippet,omitempty"`
	Partial bool    `json:"partial,omitempty"`
	// NextOffset and TotalBytes are set on a page.
	NextOffset int `json:"nextOffset,omitempty"`
	TotalBytes int `json:"totalBytes,omitempty"`
	// quotes are set on a hit.
	quotes []string
}

func excerptOf(e *db.Episode, start, end int) excerpt {
	x := excerpt{Episode: *e, Partial: end-start < len(e.Text)}
	x.Title = visible.Clip(e.Title, 300)
	x.Summary = visible.Clip(e.Summary, 1000)
	x.Text = e.Text[start:end]
	x.Tags = clipAll(e.Tags, 20, 100)
	x.Files = clipAll(e.Files, 20, 200)
	return x
}

func (x excerpt) heading(mark string) string {
	return field(mark, x.Title) + "\n" + field("ID: ", x.ID) + field("Agent: ", x.Agent) +
		field("Project: ", cmp.Or(x.ProjectID, x.Project)) +
		field("Updated: ", cmp.Or(x.UpdatedAt, x.CreatedAt).String())
}

type episodeQuery struct {
	Query  string `json:"query" jsonschema:"Plain words"`
	Limit  number `json:"limit,omitempty"`
	Format format `json:"response_format,omitempty"`
}

func searchEpisodes(c *call, a episodeQuery) (any, error) {
	found, err := recall.SearchEpisodes(c.ctx, c.kernel, recall.Question{
		Text:      a.Query,
		Selection: kernel.Selection{Limit: a.Limit.within(1, maxRecords, search.DefaultLimit)},
	})
	var excerpts []excerpt
	for _, hit := range found.Hits {
		e := hit.Record.(*db.Episode)
		start, end := around(e.Text, hit.Quotes)
		x := excerptOf(e, start, end)
		x.Score = hit.Score
		x.Snippet = hit.Snippet
		x.quotes = hit.Quotes
		x.Partial = x.Partial || hit.Partial
		excerpts = append(excerpts, x)
	}

	if a.Format == formatJSON {
		return fitting(c, excerpts, asArray), err
	}

	return fitting(c, excerpts, func(shown []excerpt) any {
		var sections []string
		for _, x := range shown {
			sections = append(sections, x.heading("## ")+field("\n> ", x.passage()))
		}
		return cmp.Or(strings.Join(sections, "\n"), "No matching episodes.")
	}), err
}

// passage returns a hit's text without a first line that only repeats the title,
// and with the quotes that lie outside it, such as a reply long after its question.
func (x excerpt) passage() string {
	text := x.Text
	if first, rest, _ := strings.Cut(text, "\n"); rest != "" && x.TitleEnd(first) == len(first) {
		text = rest
	}

	for _, quote := range x.quotes {
		if !strings.Contains(x.Text, quote) {
			text += " … " + quote
		}
	}
	return text
}

// around returns the stretch of text that holds the first of the quotes, and what follows it.
func around(text string, quotes []string) (start, end int) {
	const (
		before = 200
		length = 1000
	)

	if len(quotes) > 0 && len(text) > length {
		// A quote from the summary is not in the text.
		if at := strings.Index(text, quotes[0]); at >= 0 {
			start = runeStart(text, max(at-before, strings.LastIndexByte(text[:at], '\n')+1))
		}
	}
	return start, runeStart(text, min(start+length, len(text)))
}

type episodeRequest struct {
	ID     string `json:"id"`
	Offset number `json:"offset,omitempty" jsonschema:"Where to go on, as the last page said"`
	Format format `json:"response_format,omitempty"`
}

func readEpisode(c *call, a episodeRequest) (any, error) {
	e, err := session.Episode(c.ctx, c.kernel, a.ID)
	if err != nil {
		return nil, err
	}
	if a.Offset < 0 || int(a.Offset) > len(e.Text) {
		return nil, fault.Invalidf("the offset is outside the episode, which has %d bytes", len(e.Text))
	}

	start := runeStart(e.Text, int(a.Offset))
	page := func(size int) any {
		end := runeStart(e.Text, start+size)
		x := excerptOf(e, start, end)
		more := ""
		x.TotalBytes = len(e.Text)
		if end < len(e.Text) {
			x.NextOffset = end
			more = fmt.Sprintf("\n\n---\n\nThis page ends at byte %d of %d. Call again with offset=%d for the next.",
				end, len(e.Text), end)
		}

		if a.Format == formatJSON {
			return x
		}
		return x.heading("# ") + field("Source: ", cmp.Or(x.SourcePath, "manual")) + field("\n", x.Summary) +
			"\n---\n\n" + visible.Markdown(x.Text) + more
	}

	return page(mostThatFit(min(len(e.Text)-start, maxResultBytes), page)), nil
}

type account struct {
	Title   string `json:"title"`
	Text    string `json:"text"`
	Summary string `json:"summary,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Project string `json:"project,omitempty"`
	Tags    csv    `json:"tags,omitempty" jsonschema:"Comma-separated"`
}

func captureEpisode(c *call, a account) (any, error) {
	agent, err := c.agent(a.Agent)
	if err != nil {
		return nil, err
	}

	added, err := session.AddEpisode(c.ctx, c.kernel, session.Account{
		Title:   a.Title,
		Text:    a.Text,
		Summary: a.Summary,
		Agent:   agent,
		Project: a.Project,
		Tags:    a.Tags,
	})

	type result struct {
		OK      bool   `json:"ok"`
		ID      string `json:"id,omitempty"`
		Skipped bool   `json:"skipped,omitempty"`
		Reason  string `json:"reason,omitempty"`
	}
	if errors.Is(err, session.ErrExcluded) {
		return result{Skipped: true, Reason: err.Error()}, nil
	}
	if err != nil {
		return nil, err
	}

	return result{OK: true, ID: added.ID}, nil
}

type syncRequest struct {
	Agent string `json:"agent,omitempty" jsonschema:"claude, codex, gemini or opencode; default: all"`
	Limit number `json:"limit,omitempty" jsonschema:"Transcripts to read; default 100"`
}

func syncEpisodes(c *call, a syncRequest) (any, error) {
	before, err := session.CountEpisodes(c.ctx, c.kernel)
	if err != nil {
		return nil, err
	}

	report, err := transcript.Sync(c.ctx, c.kernel, transcript.SyncRequest{
		Agent: a.Agent,
		Limit: a.Limit.within(1, 1000, 100),
	})
	if err != nil {
		return nil, err
	}

	after, err := session.CountEpisodes(c.ctx, c.kernel)
	return struct {
		transcript.SyncReport
		Before int `json:"before"`
		After  int `json:"after"`
	}{report, before.Episodes, after.Episodes}, err
}
