package search

import (
	"slices"

	"agent-kernel/db"
)

// MaxRuleBook is the most memories that a context weighs one by one. More than that are no set of rules that somebody
// keeps, but an archive, in which only a match counts.
const MaxRuleBook = 600

// ruleBook reads the memories that a context may give although they share no word with its query: all that are in
// scope or, if those are too many, the project's and the global ones that are no mere notes, each if they are few.
func (c *chooser) ruleBook(memories *collection) (book []*candidate, isWhole bool, err error) {
	inScope := c.scope(db.StatusApproved)
	inScope.Assigned = true

	var seqs []int64
	mayBeWhole := true
	if memories.totals.Documents > MaxRuleBook {
		for _, scope := range []string{db.ScopeProject, db.ScopeGlobal} {
			shelf := inScope
			shelf.Scope = scope
			shelf.WithoutNotes = true

			few, areFew, err := c.reader.PassingIfFew(db.KindMemory, shelf, MaxRuleBook)
			if err != nil {
				return nil, false, err
			}
			seqs = append(seqs, few...)
			mayBeWhole = mayBeWhole && areFew
		}
	}

	if mayBeWhole {
		var all []int64
		if all, isWhole, err = c.reader.PassingIfFew(db.KindMemory, inScope, MaxRuleBook); err != nil {
			return nil, false, err
		}
		if isWhole {
			seqs = all
		}
	}

	if len(seqs) > 0 {
		book, err = memories.load(seqs, db.Filter{Checkout: inScope.Checkout})
	}
	return book, isWhole, err
}

// memories selects the critical rules and the others.
func (c *chooser) memories(s *selection) error {
	memories, err := c.collect(db.KindMemory, c.query)
	if err != nil {
		return err
	}

	book, isWhole, err := c.ruleBook(memories)
	if err != nil {
		return err
	}
	s.hasBook = len(book) > 0
	s.isCrowded = !isWhole

	var matching []*candidate
	if c.asked.Focus != FocusStanding {
		if matching, err = c.statements(memories, db.StatusApproved, book); err != nil {
			return err
		}
	}

	all := union(slices.Clone(book), matching)
	if c.asked.Focus != FocusAdvice {
		if all, err = c.withCritical(memories, all, s); err != nil {
			return err
		}
	}

	for _, rule := range c.weigh(memories, all, book) {
		switch {
		case c.isKnown(rule):
		case rule.score == 0:
			s.heldBack++
			c.leaveOut(rule, rule.verdict)
		case isCritical(rule):
			s.critical = append(s.critical, rule)
		default:
			s.rules = append(s.rules, rule)
		}
	}
	return nil
}

// withCritical adds the critical rules, which apply whatever was asked, and counts the standing rules left unread.
func (c *chooser) withCritical(memories *collection, read []*candidate, s *selection) ([]*candidate, error) {
	filter := c.scope(db.StatusApproved)
	filter.Level = db.LevelCritical
	filter.Assigned = true

	want := max(c.asked.Budget/tokensPerRule, memories.settings.pool)
	critical, err := memories.passing(filter, want)
	if err != nil {
		return nil, err
	}
	read = union(read, critical)

	standing := read
	if c.standing && c.asked.Focus == FocusAll {
		filter = c.scope(db.StatusApproved)
	} else {
		standing = slices.DeleteFunc(slices.Clone(read), func(rule *candidate) bool { return !isCritical(rule) })
	}
	if s.isCrowded && (len(critical) == want || filter.Level == "") {
		all, err := c.reader.Count(db.KindMemory, filter)
		if err != nil {
			return nil, err
		}
		s.unread = max(all-len(standing), 0)
	}

	for _, parent := range c.asked.Parents {
		theirs := c.scope(db.StatusApproved)
		theirs.Level = db.LevelCritical
		theirs.Assigned = true
		theirs.Scope = db.ScopeProject // the global ones have been read, as this project has them
		theirs.ScopeProject = parent.Project
		theirs.Checkout = parent.Root

		if critical, err = memories.passing(theirs, want); err != nil {
			return nil, err
		}
		read = union(read, critical)
	}
	return read, nil
}

// isCritical is false for a rule of an unknown project: it is critical there, and here at most relevant.
func isCritical(rule *candidate) bool {
	memory := rule.Record.(*db.Memory)
	return memory.Level == db.LevelCritical && !memory.Unassigned()
}

// isKnown reports whether the reader has a rule already.
func (c *chooser) isKnown(rule *candidate) bool {
	memory := rule.Record.(*db.Memory)
	return slices.Contains(c.asked.Exclude, memory.ID) || (c.asked.Knows != nil && c.asked.Knows(memory))
}
