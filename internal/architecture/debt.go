package architecture

import "slices"

// debt is what a baseline accepts. It counts by import, so a finding stays old when
// its import moves or is spelt anew, and when a part of it is paid off.
type debt struct {
	fingerprints map[string]bool
	// accepted has the fingerprints that each import was part of.
	accepted map[breach][]string
	packages map[string]bool
	// hasCode is false for a baseline that holds only fingerprints.
	hasCode bool
	// open has the fingerprints of the findings that are still there, wholly or in part.
	open map[string]bool
}

// breach is one import that breaks one rule.
type breach struct{ rule, from, to string }

// breaches come in the order of the finding's edges or imports.
func (f Finding) breaches() (all []breach) {
	for _, e := range f.edges {
		if f.Type == Cycle {
			all = append(all, breach{f.RuleID, e.Source(), e.Target()})
		} else {
			all = append(all, breach{f.RuleID, e.From, e.Target()})
		}
	}

	for _, i := range f.imports {
		all = append(all, breach{f.RuleID, i.From, i.Package})
	}
	return all
}

func debtOf(b *Baseline, m *Map, p *Policy, changed []string) *debt {
	d := &debt{
		fingerprints: map[string]bool{},
		accepted:     map[breach][]string{},
		packages:     map[string]bool{},
		open:         map[string]bool{},
	}
	if b == nil {
		return d
	}

	then := b.Architecture
	d.hasCode = len(then.Nodes) > 0
	for _, fingerprint := range b.FindingFingerprints {
		d.fingerprints[fingerprint] = true
	}

	accept := func(fingerprint string, breaches ...breach) {
		for _, one := range breaches {
			d.accepted[one] = append(d.accepted[one], fingerprint)
		}
	}

	// What breaks a rule that was added after the baseline is not accepted.
	for _, f := range slices.Concat(p.judgeEdges(then.Edges), p.judgePackages(then.ExternalImports)) {
		if d.fingerprints[f.Fingerprint] {
			accept(f.Fingerprint, f.breaches()...)
		}
	}

	edges, imports := b.unseen(m, changed)
	for _, f := range slices.Concat(p.judgeEdges(edges), p.judgePackages(imports)) {
		accept("", f.breaches()...)
	}

	for _, g := range findCycles(slices.Concat(then.Edges, edges), p.Rules.Cycles.IgnoreKinds) {
		f := g.finding(high)
		accept(f.Fingerprint, f.breaches()...)
	}

	for _, loop := range then.Cycles {
		if len(loop) > 1 {
			accept(loopFingerprint(loop), breach{cycleRule, loop[0], loop[1]})
		}
	}

	for _, name := range then.ExternalPackages {
		d.packages[name] = true
	}
	for _, i := range imports {
		d.packages[i.Package] = true
	}
	return d
}

// covers reports whether a finding is old. One that has only grown is made to point at its new part.
func (d *debt) covers(f *Finding) bool {
	breaches := f.breaches()
	firstNew := -1
	old := 0

	for i, one := range breaches {
		for _, fingerprint := range d.accepted[one] {
			d.open[fingerprint] = true
		}
		if d.accepted[one] != nil {
			old++
		} else if firstNew < 0 {
			firstNew = i
		}
	}

	known := false
	for _, fingerprint := range append(slices.Clip(f.aliases), f.Fingerprint) {
		d.open[fingerprint] = true
		known = known || d.fingerprints[fingerprint]
	}

	// A group's fingerprint does not show an import that was added within it.
	if (known && (f.Type != Cycle || !d.hasCode)) || (old > 0 && firstNew < 0) {
		return true
	}

	if old > 0 && f.Type == Cycle {
		f.pointAt(f.edges[firstNew])
	} else if old > 0 {
		f.Locations[0], f.Locations[firstNew] = f.Locations[firstNew], f.Locations[0]
	}
	return false
}

// resolved returns the baseline's fingerprints that no finding given to covers has a part in.
func (d *debt) resolved() (fingerprints []string) {
	for fingerprint := range d.fingerprints {
		if !d.open[fingerprint] {
			fingerprints = append(fingerprints, fingerprint)
		}
	}
	return sortedSet(fingerprints)
}
