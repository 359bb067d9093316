package recall

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/tokens"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

// Question asks for records. Its text is never syntax; without one, the selection alone decides.
type Question struct {
	Text string
	kernel.Selection
	// InCommands keeps only the lessons whose command holds the text.
	InCommands bool
	Explain    bool
}

// Hit is a record that was found.
type Hit struct{ search.Result }

// MarshalJSON gives the record's own fields, and then what the search adds.
func (h Hit) MarshalJSON() ([]byte, error) { return kernel.JoinObjects(h.Record, h.Result) }

// Found is the answer to a question. Hits has the best first, and is never nil.
type Found struct {
	Hits        []Hit
	Explanation *search.Explanation
}

func hitsOf(results []search.Result) []Hit {
	hits := make([]Hit, len(results))
	for i, result := range results {
		hits[i] = Hit{result}
	}
	return hits
}

// SearchKinds lists the kinds that Search takes as a type, beside the types of memory.
func SearchKinds() []string { return []string{"memory", "proposal", "failure", "episode"} }

// Search looks through approved memories, pending proposals, lessons and
// episodes. The selection's type is one of SearchKinds or a type of memory.
func Search(ctx context.Context, k *kernel.Kernel, q Question) (Found, error) {
	kinds := db.SearchableKinds()
	switch kind := db.Kind(strings.Replace(q.Type, "failure", string(db.KindLesson), 1)); {
	case slices.Contains(kinds, kind):
		kinds = []db.Kind{kind}
		q.Type = ""
	case q.Type != "":
		if err := kernel.OneOf("type", q.Type, append(SearchKinds(), db.MemoryTypes()...)); err != nil {
			return Found{}, err
		}
		kinds = []db.Kind{db.KindMemory, db.KindProposal}
	}

	if q.InCommands {
		return searchCommands(ctx, k, q)
	}
	return ask(ctx, k, q, k.Engine.Search, kinds...)
}

// SearchesByMeaning reports whether a search goes by meaning as well as by words. It does not load the model.
func SearchesByMeaning(k *kernel.Kernel) bool {
	_, err := k.Vectors.Setting()
	return err == nil
}

// SearchMemories looks through memories: by default the approved ones.
func SearchMemories(ctx context.Context, k *kernel.Kernel, q Question) (Found, error) {
	return ask(ctx, k, q, k.Engine.Search, db.KindMemory)
}

// SearchEpisodes looks through episodes.
func SearchEpisodes(ctx context.Context, k *kernel.Kernel, q Question) (Found, error) {
	return ask(ctx, k, q, k.Engine.Search, db.KindEpisode)
}

// SearchFailures finds the lessons for a log, or for words about an error. Those on the same error come first.
func SearchFailures(ctx context.Context, k *kernel.Kernel, q Question) (Found, error) {
	if len(q.Text) > search.MaxQueryBytes {
		q.Text = errorlog.Excerpt(q.Text, search.MaxQueryBytes/4)
	}
	// A stored log has markers where its secrets were, so the same log must have them too.
	q.Text, _ = redact.Storable(q.Text)
	return ask(ctx, k, q, k.Engine.Failures, db.KindLesson)
}

func ask(
	ctx context.Context,
	k *kernel.Kernel,
	q Question,
	engine func(context.Context, search.Query) (*search.Answer, error),
	kinds ...db.Kind,
) (Found, error) {
	if kinds[0] == db.KindMemory || kinds[0] == db.KindProposal {
		if err := refreshFor(ctx, k, q.Project); err != nil {
			return Found{}, err
		}
	}

	filter, here, err := k.Filter(ctx, q.Selection, kinds[0])
	if err != nil {
		return Found{}, err
	}
	caller := here.Audience(k.CallerCircle())
	if q.Project != "" {
		if caller, err = k.Caller(ctx, q.Project); err != nil {
			return Found{}, err
		}
	}

	filter.Live = q.Status == ""
	filter.Limit = cmp.Or(q.Limit, search.DefaultLimit)
	text := strings.TrimSpace(q.Text)
	if text == "" && len(filter.Files) == 0 {
		if reflect.DeepEqual(q.Selection, kernel.Selection{Limit: q.Limit}) {
			return Found{Hits: []Hit{}}, nil
		}
		return kernel.View(ctx, k, func(r *db.Reader) (Found, error) { return newest(r, filter, kinds, caller) })
	}
	var named Found
	if kernel.CheckID("id", text) == nil {
		// An id without digits is made of words, which other records may hold too.
		named, err = kernel.View(ctx, k, func(r *db.Reader) (Found, error) { return withID(r, text, kinds, caller) })
		if err != nil || (len(named.Hits) > 0 && strings.ContainsFunc(text, unicode.IsDigit)) {
			return named, err
		}
	}
	answer, err := engine(ctx, search.Query{
		Text:      q.Text,
		Kinds:     kinds,
		Filter:    filter,
		Project:   here.ProjectID(),
		Root:      here.Root,
		Audience:  caller,
		Limit:     filter.Limit,
		ByMeaning: true,
		Explain:   q.Explain,
	})
	if err != nil {
		return Found{}, err
	}
	hits := hitsOf(answer.Results)
	if len(named.Hits) > 0 {
		hits = append(named.Hits, slices.DeleteFunc(hits, func(h Hit) bool { return h.Record.RecordID() == text })...)
	}
	return Found{Hits: hits[:min(len(hits), filter.Limit)], Explanation: answer.Explanation}, nil
}

// withID finds the record that has exactly this id.
func withID(r *db.Reader, id string, kinds []db.Kind, caller audience.Audience) (Found, error) {
	for _, kind := range kinds {
		record, err := r.Get(kind, id)
		if errors.Is(err, db.ErrNotFound) {
			continue
		}
		if err != nil {
			return Found{}, err
		}

		// An approved proposal lives on as a memory, or was forgotten as one.
		if proposal, ok := record.(*db.Proposal); ok && proposal.Status != db.StatusPending {
			continue
		}
		if !caller.Allows(record) {
			continue
		}

		hit := unranked(caller.View(record))
		if kind == db.KindLesson {
			hit.Match = search.MatchSame
		}
		return Found{Hits: []Hit{hit}}, nil
	}
	return Found{}, nil
}

func newest(r *db.Reader, filter db.Filter, kinds []db.Kind, caller audience.Audience) (Found, error) {
	filter.Newest = true
	hits := []Hit{}
	for _, kind := range kinds {
		if err := r.Each(kind, filter, func(record db.Record) error {
			if caller.Allows(record) {
				hits = append(hits, unranked(caller.View(record)))
			}
			return nil
		}); err != nil {
			return Found{}, err
		}
	}

	return Found{Hits: hits[:min(len(hits), filter.Limit)]}, nil
}

func searchCommands(ctx context.Context, k *kernel.Kernel, q Question) (Found, error) {
	limit := cmp.Or(q.Limit, search.DefaultLimit)
	q.Limit = 0
	lessons, err := failure.Lessons(ctx, k, q.Selection)
	if err != nil {
		return Found{}, err
	}
	caller, err := k.Caller(ctx, q.Project)

	hits := []Hit{}
	wanted := analysis.Fold(q.Text)
	for _, l := range lessons {
		if len(hits) < limit && wanted != "" && strings.Contains(analysis.Fold(l.Evidence.Command), wanted) {
			hits = append(hits, unranked(caller.Lesson(l)))
		}
	}
	return Found{Hits: hits}, err
}

// unranked makes a hit of a record that was selected rather than scored.
func unranked(record db.Record) Hit {
	result := search.Result{Record: record, Kind: record.Kind(), Score: 1}
	switch r := record.(type) {
	case *db.Lesson:
		result.Snippet = db.Headline(r)
		result.Match = search.MatchRelated
	case *db.Episode:
		result.Snippet = r.Text
	default:
		result.Snippet = recordjson.StatementOf(record).Text
	}

	result.Snippet = strings.Join(strings.Fields(visible.Shorten(result.Snippet, 200)), " ")
	return Hit{result}
}

// Fit returns how many of the texts, from the first, fit a budget of tokens together, and the tokens that they take.
func Fit(k *kernel.Kernel, texts []string, budget int) (count, used int) {
	counter := tokens.Open(filepath.Join(k.Home(), "cache"))
	defer counter.Close()
	size := func(n int) int { return counter.Count(strings.Join(texts[:n], "")) }
	count = sort.Search(len(texts), func(i int) bool { return size(i+1) > budget })
	return count, size(count)
}
