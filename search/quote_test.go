package search_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/search"
)

func TestAnEpisodeIsQuotedWhereItAnswers(t *testing.T) {
	filler := strings.Repeat("Nothing else of any note happened on that long and quiet day. ", 6)

	for _, c := range []struct{ name, title, text, query, want string }{
		{
			"the reply, when the title has the prompt", "Drop lodash. It is big.",
			"user: Drop  lodash. It is big.\nassistant: Without lodash the bundle is 70 kB smaller.",
			"why drop lodash", "assistant: Without lodash the bundle is 70 kB smaller.",
		},
		{
			"the report, and not the announcement", "Why is the build slow?",
			"user: Why is the build slow?\nassistant: I'll find out why the build is slow.\ntool: edited ci.yml\n" +
				"assistant: The cache key changed on every run.\nuser: Thanks.\nassistant: Welcome.",
			"slow build", "assistant: The cache key changed on every run.",
		},
		{
			"a later question with its reply", "Hello.",
			"user: Hello.\nassistant: Hi.\nuser: can we replay postings\nassistant: Yes, once it is idempotent.",
			"replay postings", "user: can we replay postings assistant: Yes, once it is idempotent.",
		},
		{
			"the rest of a prompt that the title cuts", "Move the nightly exp…",
			"user: Move the nightly export to 03:00.\nassistant: Done.",
			"nightly", "user: …export to 03:00. assistant: Done.",
		},
		{
			"prose before code, and no dangling heading", "Hello.",
			"user: Hello.\nassistant: Here:\n```go\nretry(backoff)\n```\nEach retry doubles the backoff.\n## Next",
			"retry backoff", "assistant: Each retry doubles the backoff.",
		},
		{
			"a whole sentence of a long line", "Notes",
			"It is " + strings.Repeat("very ", 70) + "long. Use a queue, e.g. NATS 2.1, for mail. It is " +
				strings.Repeat("very ", 70) + "long.",
			"queue", "Use a queue, e.g. NATS 2.1, for mail.",
		},
		{"a note past its title", "Why we left Redis", "Why we left Redis\nIt logged people out.", "redis", "It logged people out."},
		{"a note whose title is its own", "Redis", "It logged people out.", "redis", "It logged people out."},
		{"the title, if there is nothing else", "Left Redis.", "Left Redis.", "redis", "Left Redis."},
		{
			"no reply to the assistant", "Hello.",
			"user: Hello.\nassistant: " + filler + "\ntool: edited a.go\nassistant: The port is 8443.\nuser: Good.",
			"port", "assistant: The port is 8443.",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.put(&db.Episode{ID: "e", Title: c.title, Text: c.text})
			if got := w.search(search.Query{Text: c.query})[0].Snippet; got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestAnyEpisodeGivesAShortQuoteOfItsOwnWords(t *testing.T) {
	pieces := []string{"\nuser: ", "\nassistant: ", "\ntool: ", "\n", "\r\n", "\n```\n", ". ", "? ", "。", " ", "\t", ":",
		" heron ", " Heron ", "żółw", "設定", "I'll ", "## ", strings.Repeat("long ", 120), strings.Repeat("ż", 400)}
	random := rand.New(rand.NewPCG(1, 2))

	const episodes = 300
	var records []db.Record
	for i := range episodes {
		text := ""
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		text = strings.TrimSpace(text + " heron")

		start := []rune(text)
		title := string(start[:random.IntN(min(len(start), 90)+1)])
		records = append(records, &db.Episode{ID: strconv.Itoa(i), Title: title, Text: text})
	}

	w := newWorld(t)
	w.put(records...)
	found := w.search(search.Query{Text: "heron", Limit: episodes})
	if len(found) != episodes {
		t.Fatalf("found %d of %d", len(found), episodes)
	}

	for _, r := range found {
		text := r.Record.(*db.Episode).Text
		if r.Snippet == "" || len(r.Snippet) > 1400 || !utf8.ValidString(r.Snippet) || strings.Contains(r.Snippet, "\n") {
			t.Errorf("snippet %q of %q", r.Snippet, text)
		}
		for _, quote := range r.Quotes {
			if !strings.Contains(text, quote) {
				t.Errorf("%q is not in %q", quote, text)
			}
		}
		for _, h := range r.Highlights {
			if marked := r.Snippet[h[0]:h[1]]; !strings.EqualFold(marked, "heron") {
				t.Errorf("marked %q in %q", marked, r.Snippet)
			}
		}
	}
}
