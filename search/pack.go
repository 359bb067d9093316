package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/tokens"
	"agent-kernel/internal/text/visible"
)

// item is one thing that can go into a context: a record's entry, or one passage of an episode.
type item struct {
	section section
	from    *candidate
	// passage is an index into from.passages, for episodes.
	passage int
	value   float64

	text   string
	tokens int
}

// packer fills a budget. It adds up the tokens of each line, and counts the whole text once more at the end.
type packer struct {
	*run
	counter *tokens.Counter
	asked   ContextQuery
	// room is in tokens.
	room, bytesLeft int
	taken           []item
	records         [sections]map[string]bool
	// said holds the folded texts taken so far.
	said map[string]bool
	// unfit holds the candidates that there was no room for.
	unfit map[*candidate]bool
}

// When all sections compete, rules and lessons first get up to these shares of what is left.
const rulesShare, lessonsShare = .4, .5

func (r *run) pack(s selection, asked ContextQuery, counter *tokens.Counter) *Context {
	p := &packer{run: r, counter: counter, asked: asked, said: map[string]bool{}, unfit: map[*candidate]bool{}}
	for i := range p.records {
		p.records[i] = map[string]bool{}
	}

	critical := entries(sectionCritical, s.critical)
	rules := entries(sectionRules, s.rules)
	lessons := entries(sectionLessons, s.lessons)
	pending := entries(sectionPending, s.pending)
	passages := passageItems(s.episodes)

	// Room is kept for the last line, as long as it would be if everything were omitted.
	others := s.unread + len(lessons) + len(pending) + len(s.episodes)
	longestEnd := omissionLine(asked.Focus, others+len(critical)+len(rules), s.open)
	p.room = asked.Budget - counter.Count(longestEnd)
	p.bytesLeft = cmp.Or(asked.MaxBytes, math.MaxInt) - len(longestEnd)

	// Each step takes what its share allows, and returns what is left of its list.
	if len(lessons) > 0 && lessons[0].from.match == MatchSame {
		lessons = slices.Concat(p.takeAnswer(lessons[0], p.room/2), lessons[1:])
	}

	if s.hasBook || asked.Focus != FocusAll {
		spare := 0
		if others == 0 {
			spare = asked.Budget - p.room
		}
		if p.takeAllRules(critical, rules, spare) {
			critical, rules = nil, nil
		} else if asked.Limit == 0 {
			sortByWorthPerLength(rules)
		}
	}

	// Critical rules leave half the room to what was asked for, and then come before any rule that only fills it.
	var filling []item
	critical = p.take(critical, p.room/2)
	if len(critical) > 0 {
		filling = slices.DeleteFunc(slices.Clone(rules), func(it item) bool { return it.from.isAskedFor })
		rules = slices.DeleteFunc(rules, func(it item) bool { return !it.from.isAskedFor })
	}

	rules = p.take(rules, int(float64(p.room)*rulesShare))
	lessons = p.take(lessons, int(float64(p.room)*lessonsShare))
	if len(rules)+len(lessons) > 0 {
		passages = p.take(passages, p.room*2/3)
		pending = p.take(pending, p.room/2)
	}

	for _, rest := range [][]item{rules, lessons, passages, pending, critical, filling} {
		p.take(rest, p.room)
	}
	return p.finish(s)
}

// takeAllRules takes every rule if they all fit in the room and some spare tokens. An id costs about an eighth of a
// rule, so the rules keep theirs only if they were asked for and all fit even so.
func (p *packer) takeAllRules(critical, rules []item, spare int) (taken bool) {
	if !p.fitWhenRendered(critical, rules, spare, false) {
		return false
	}
	if p.asked.Focus == FocusAll && !p.fitWhenRendered(critical, rules, spare, true) {
		p.fitWhenRendered(critical, rules, spare, false)
	}

	p.room += spare
	p.take(slices.Concat(critical, rules), p.room)
	return true
}

// fitWhenRendered gives the rules their texts, and reports whether those fit.
func (p *packer) fitWhenRendered(critical, rules []item, spare int, withIDs bool) bool {
	var texts []string
	words, bytes := 0, 0
	for _, items := range [][]item{critical, rules} {
		for i := range items {
			it := &items[i]
			it.text = it.from.renderRule(it.from.shown().(*db.Memory), withIDs)

			text := it.text
			if i == 0 {
				text = it.section.heading() + text
			}
			texts = append(texts, text)
			bytes += len(text)
			for range strings.FieldsSeq(text) {
				words++
			}
		}
	}

	// A word takes at least about a token, which settles most cases without the cost of counting.
	tokensLeft := p.room + spare
	if bytes > p.bytesLeft || words > 2*tokensLeft {
		return false
	}
	for _, text := range texts {
		if tokensLeft -= p.counter.Count(text); tokensLeft < 0 {
			return false
		}
	}
	return tokensLeft >= 0
}

// sortByWorthPerLength puts rules in the order that fills a budget best. The first stays, however long it is.
// A long rule often holds several, so its length counts by its root.
func sortByWorthPerLength(rules []item) {
	worth := func(it item) float64 { return it.value / math.Sqrt(float64(len(it.text))) }
	if len(rules) > 1 {
		slices.SortStableFunc(rules[1:], func(a, b item) int { return cmp.Compare(worth(b), worth(a)) })
	}
}

func entries(s section, candidates []*candidate) []item {
	items := make([]item, len(candidates))
	for i, cand := range candidates {
		items[i] = item{section: s, from: cand, value: cand.score}
	}
	return items
}

// takeAnswer makes room for the lesson about the very error before anything else:
// whole if it fits in its share, and otherwise as just the error and its fix.
func (p *packer) takeAnswer(answer item, share int) (left []item) {
	left = p.take([]item{answer}, share)
	if left != nil {
		answer.text = answer.from.renderLesson(answer.from.shown().(*db.Lesson), true)
		left = p.take([]item{answer}, p.room)
	}
	return left
}

// take adds items in order for as long as they fit in allowance, and returns the others.
func (p *packer) take(items []item, allowance int) (left []item) {
	const maxMisses, smallestItem = 24, 4

	misses := 0
	for _, it := range items {
		records := p.records[it.section]
		id := it.from.Record.RecordID()
		overLimit := !records[id] && p.asked.Limit > 0 && len(records) >= p.asked.Limit
		if misses >= maxMisses || allowance < smallestItem || overLimit {
			p.unfit[it.from] = true
			left = append(left, it)
			continue
		}

		if it.text == "" {
			it.text = it.render()
		}

		key := it.repeatKey()
		if p.said[key] {
			if it.section != sectionEpisodes {
				delete(p.unfit, it.from)
				p.leaveOut(it.from, "repeats an entry that is shown")
			}
			continue
		}

		added := it.text
		if episode, ok := it.from.Record.(*db.Episode); ok && !records[id] {
			added = episodeSource(episode) + added
		}
		if len(records) == 0 {
			added = it.section.heading() + added
		}

		it.tokens = p.counter.Count(added)
		if it.tokens > allowance || len(added) > p.bytesLeft {
			misses++
			p.unfit[it.from] = true
			left = append(left, it)
			continue
		}

		allowance -= it.tokens
		p.room -= it.tokens
		p.bytesLeft -= len(added)
		p.taken = append(p.taken, it)
		records[id] = true
		p.said[key] = true
	}

	return left
}

func (it item) render() string {
	if it.section != sectionEpisodes {
		return it.from.render()
	}
	return " " + visible.MarkdownLine(it.excerpt()) + "\n"
}

// excerpt returns an episode's passage on one line.
func (it item) excerpt() string {
	at := it.from.passages[it.passage]
	return oneLine(it.from.Text[at.start:at.end], maxPassageBytes)
}

// repeatKey is equal for items that would tell the reader nothing new.
func (it item) repeatKey() string {
	switch r := it.from.shown().(type) {
	case *db.Memory:
		return analysis.Fold(r.Text)
	case *db.Proposal:
		return analysis.Fold(r.Text)
	case *db.Lesson:
		return r.Signature + analysis.Fold(r.RootCause+strings.Join(r.FixRecipe, " ")+r.PreventionRule)
	}
	return analysis.Fold(it.text)
}

// finish renders what was taken. Tokens can merge across lines, so the sum is
// only an estimate: the last items are dropped until the real count fits.
func (p *packer) finish(s selection) *Context {
	for {
		c := p.render(s)
		c.Tokens = p.counter.Count(c.Text)
		if c.Tokens <= p.asked.Budget {
			for _, cand := range p.omitted() {
				p.leaveOut(cand, "no room in the budget or the limit")
			}
			return c
		}

		if len(p.taken) == 0 {
			c.Text = ""
			c.Tokens = 0 // not even the count of omissions fits
			return c
		}

		last := p.taken[len(p.taken)-1]
		p.taken = p.taken[:len(p.taken)-1]
		p.unfit[last.from] = true
	}
}

// omitted returns the records that were relevant and of which nothing is shown, best first.
func (p *packer) omitted() []*candidate {
	shown := map[string]bool{}
	for _, it := range p.taken {
		shown[string(it.from.Record.Kind())+it.from.Record.RecordID()] = true
	}

	var omitted []*candidate
	for cand := range p.unfit {
		if !shown[string(cand.Record.Kind())+cand.Record.RecordID()] {
			omitted = append(omitted, cand)
		}
	}
	slices.SortFunc(omitted, byScore)
	return bestOfEachRecord(omitted)
}
