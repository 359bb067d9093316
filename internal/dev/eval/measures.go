package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/search"
)

type figure struct {
	name  string
	value float64
}

type figures []figure

func (all figures) String() string {
	var cells []string
	for _, f := range all {
		cells = append(cells, fmt.Sprintf("%s %.3f", f.name, f.value))
	}
	return strings.Join(cells, "  ")
}

// mean averages each figure over the queries that have it.
func mean(each []figures) (means figures) {
	counts := map[string]float64{}
	for _, f := range slices.Concat(each...) {
		counts[f.name]++
		if counts[f.name] == 1 {
			means = append(means, figure{name: f.name})
		}
		means[slices.IndexFunc(means, func(m figure) bool { return m.name == f.name })].value += f.value
	}

	for i := range means {
		means[i].value /= counts[means[i].name]
	}
	return means
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (q question) isAnswer(result search.Result) bool {
	return slices.ContainsFunc(q.Relevant, func(id string) bool { return recordID(id) == result.Record.RecordID() })
}

func (t *trial) ranking(ctx context.Context, engine *search.Engine, q question) (figures, error) {
	const depth = 10

	query := search.Query{Text: q.Query, Kinds: []db.Kind{db.Kind(t.as)}, Limit: depth, ByMeaning: true}
	answer, err := engine.Search(ctx, query)
	if err != nil || len(q.Relevant) == 0 {
		return nil, err
	}

	var first, inTopFive, gain, ideal float64
	for i, result := range answer.Results {
		if q.isAnswer(result) {
			first = max(first, 1/float64(i+1))
			inTopFive += oneIf(i < 5)
			gain += 1 / math.Log2(float64(i+2))
		}
	}

	for i := range min(depth, len(q.Relevant)) {
		ideal += 1 / math.Log2(float64(i+2))
	}

	return figures{
		{"Hit@1", oneIf(first == 1)},
		{"Recall@5", inTopFive / float64(len(q.Relevant))},
		{"MRR@10", first},
		{"nDCG@10", gain / ideal},
	}, nil
}

func (t *trial) sameFailure(ctx context.Context, engine *search.Engine, q question) (figures, error) {
	answer, err := engine.Failures(ctx, search.Query{Text: q.Query, ByMeaning: true})
	if err != nil {
		return nil, err
	}
	same := len(answer.Results) > 0 && answer.Results[0].Match == search.MatchSame
	if len(q.Relevant) == 0 {
		return figures{{"false match", oneIf(same)}}, nil
	}
	return figures{{"found", oneIf(same && q.isAnswer(answer.Results[0]))}}, nil
}

// evidence measures the share of a query's relevant documents that its context shows.
func (t *trial) evidence() func(context.Context, *search.Engine, question) (figures, error) {
	const shownShare = .6

	texts := map[string]string{}
	for _, d := range t.set.documents {
		texts[d.ID] = d.Text
	}

	return func(ctx context.Context, engine *search.Engine, q question) (figures, error) {
		packed, err := engine.Context(ctx, search.ContextQuery{Text: q.Query, ByMeaning: true})
		if err != nil || len(q.Relevant) == 0 {
			return nil, err
		}

		shown := trigrams(packed.Text)
		found := 0.0
		for _, id := range q.Relevant {
			wanted := trigrams(texts[id])
			present := 0.0
			for trigram := range wanted {
				present += oneIf(shown[trigram])
			}
			found += oneIf(present >= shownShare*float64(max(len(wanted), 1)))
		}

		return figures{{"evidence", found / float64(len(q.Relevant))}, {"tokens", float64(packed.Tokens)}}, nil
	}
}

func trigrams(text string) map[[3]string]bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	all := map[[3]string]bool{}
	for i := 0; i+3 <= len(words); i++ {
		all[[3]string(words[i:])] = true
	}
	return all
}
