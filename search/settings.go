package search

import "agent-kernel/db"

// saturation holds BM25's two constants: k1 says how long repeats of a term keep
// counting, and b how much a text's length counts against it.
type saturation struct{ k1, b float64 }

// settings is the one ranking setting of a kind of record. docs/ranking.md says how they were chosen.
type settings struct {
	whole, passage                        saturation
	passageWeight, pairWeight, dateWeight float64
	// pool is how many records are read and scored, at the least.
	pool int
}

const (
	synonymShare = .9
	phraseWeight = .6
)

func settingsFor(kind db.Kind) settings {
	if kind == db.KindEpisode {
		return settings{
			whole: saturation{T("e.k1", 1.2), T("e.b", .75)}, passage: saturation{T("e.pk1", .6), T("e.pb", .3)},
			passageWeight: T("e.pw", 1), pairWeight: T("e.pair", .2), dateWeight: T("e.date", .6), pool: int(T("e.pool", 40)),
		}
	}
	return settings{
		whole: saturation{T("m.k1", 1.4), T("m.b", .8)}, passage: saturation{T("m.pk1", .6), T("m.pb", .3)},
		passageWeight: T("m.pw", .2), pairWeight: T("m.pair", .1), dateWeight: .1, pool: int(T("m.pool", 50)),
	}
}
