package learn

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/lists"
)

const (
	// SharedBy is how many sessions must have recovered alike for a remedy to be proven.
	SharedBy = 2
	// A remedy is shown in a few lines. Evidence that is only searched for may have more.
	maxRemedyLines, maxEvidenceLines = 4, 30
	// maxSmallEdit is the most changed lines that can be told whole.
	maxSmallEdit = 6
)

// traitsOf returns all that a recovery may have in common with another.
func traitsOf(recovery *db.Recovery) []string {
	traits := []string{recovery.InsteadTrait}
	for _, step := range recovery.Steps {
		traits = append(traits, step.Trait)
	}
	for _, line := range recovery.Lines {
		traits = append(traits, line.Traits...)
	}
	return lists.Distinct(traits)
}

// RemedyOf returns what ended a mistake, given its latest encounters with the newest first. That is what most recoveries
// share, or else the best single one. It is nil if no session has recovered by a change, or that change keeps failing.
func RemedyOf(encounters []db.Encounter) *db.Repair {
	var recoveries []*db.Recovery
	worked := map[string]int{}
	failed := map[string]int{}
	for _, encounter := range encounters {
		for _, trait := range encounter.Futile {
			failed[trait]++
		}
		if recovery := encounter.Recovery; recovery != nil && !recovery.Retry {
			recoveries = append(recoveries, recovery)
			for _, trait := range traitsOf(recovery) {
				worked[trait]++
			}
		}
	}

	// What has been tried in vain as often as it has helped has lost its place.
	maps.DeleteFunc(worked, func(trait string, times int) bool { return failed[trait] >= max(times, SharedBy) })

	if lead := commonest(recoveries, worked); lead != "" {
		return sharedRemedy(recoveries, lead, worked)
	}

	var evidence *db.Repair
	for _, recovery := range recoveries {
		isSpent := slices.ContainsFunc(traitsOf(recovery), func(trait string) bool { return worked[trait] == 0 })
		repair := singleRemedy(recovery)
		repair.OneOff = repair.OneOff || isSpent
		if !repair.OneOff {
			return repair
		}
		evidence = cmp.Or(evidence, repair)
	}
	return evidence
}

// commonest returns the trait that most recoveries have, or "" if too few share any.
func commonest(recoveries []*db.Recovery, worked map[string]int) (lead string) {
	// Among many recoveries, two share something by chance.
	least := max(SharedBy, (len(recoveries)+3)/4)

	// The newer a recovery, the more it counts, so that a remedy gives way to the one that has replaced it.
	const fading = 0.85
	weights := map[string]float64{}
	weight := 1.0
	for _, recovery := range recoveries {
		for _, trait := range traitsOf(recovery) {
			weights[trait] += weight
		}
		weight *= fading
	}

	for _, trait := range slices.Sorted(maps.Keys(worked)) {
		if worked[trait] >= least && weights[trait] > weights[lead] {
			lead = trait
		}
	}
	return lead
}

// sharedRemedy shows one of the recoveries that have the leading trait, without what the others did not need.
func sharedRemedy(recoveries []*db.Recovery, lead string, worked map[string]int) *db.Repair {
	alike := slices.DeleteFunc(slices.Clone(recoveries), func(recovery *db.Recovery) bool {
		return !slices.Contains(traitsOf(recovery), lead)
	})
	together := map[string]int{}
	for _, recovery := range alike {
		for _, trait := range traitsOf(recovery) {
			together[trait]++
		}
	}
	isShared := func(trait string) bool { return worked[trait] > 0 && 2*together[trait] > len(alike) }

	// The example is the one that has most of what is shared, and then the plainest. Of equals it is the oldest, so
	// that the remedy's words stay the same.
	sharedCount := func(recovery *db.Recovery) int {
		return len(slices.DeleteFunc(traitsOf(recovery), func(trait string) bool { return !isShared(trait) }))
	}
	slices.Reverse(alike)
	example := slices.MinFunc(alike, func(a, b *db.Recovery) int {
		return cmp.Or(sharedCount(b)-sharedCount(a), len(a.Instead)-len(b.Instead))
	})

	repair := newRepair(example, len(alike))
	if isShared(example.InsteadTrait) {
		repair.Instead = example.Instead
	}
	for _, step := range distinctSteps(example.Steps) {
		if isShared(step.Trait) {
			repair.Commands = append(repair.Commands, step.Command)
		}
	}

	// Rewritten scripts share lines by chance, so a line must be in nearly all.
	lines := addedLines(example.Lines, func(line db.EditedLine) bool {
		return slices.ContainsFunc(line.Traits, func(trait string) bool {
			return isShared(trait) && 5*together[trait] >= 4*len(alike)
		})
	})

	// A line that was changed is clearer beside what it replaced.
	removed := slices.DeleteFunc(slices.Clone(example.Lines), func(line db.EditedLine) bool { return !line.Removed })
	if len(lines) == 1 && len(example.Lines) == 2 {
		lines = append(removed, lines...)
	}
	setLines(repair, lines, maxRemedyLines)

	repair.AcrossFiles = slices.ContainsFunc(alike, func(recovery *db.Recovery) bool {
		return len(missingFrom(recovery.Files, repair.Files)) > 0
	})
	return repair
}

// singleRemedy shows one recovery. It is marked as one-off unless there is reason to think that it would help again.
func singleRemedy(recovery *db.Recovery) *db.Repair {
	repair := newRepair(recovery, 1)
	repair.Instead = recovery.Instead
	for _, step := range distinctSteps(recovery.Steps) {
		repair.Commands = append(repair.Commands, step.Command)
	}

	hasEdits := len(recovery.Files)+len(recovery.Lines) > 0
	tied := addedLines(recovery.Lines, func(line db.EditedLine) bool { return line.NamesError })
	isAtTheError := len(tied) > 0 && (tied[0].IsInErrorsFile || tied[0].IsInOwnFile)
	isSmall := len(recovery.Lines) > 0 && len(recovery.Lines) <= maxSmallEdit
	switch {
	case !hasEdits:
		repair.OneOff = recovery.IsPartial || recovery.IsSlip || (recovery.IsOrdinary && !recovery.Passed)
		return repair
	case recovery.IsOrdinary:
	case isSmall && (isAtTheError || !slices.ContainsFunc(recovery.Files, isSource)):
		setLines(repair, recovery.Lines, maxSmallEdit)
		repair.Files = lists.Distinct(repair.Files, recovery.Files)
		return repair
	case len(recovery.Lines) == 0 && len(recovery.Files) == 1 && !isSource(recovery.Files[0]):
		repair.Files = recovery.Files // such as .env, which is named and never read
		return repair
	case len(tied) > 0 && tied[0].IsInOwnFile: // a large change to the project's code is the task itself
		setLines(repair, tied, maxRemedyLines)
		return repair
	}

	repair.OneOff = true
	setLines(repair, errorsFileFirst(recovery.Lines), maxEvidenceLines)
	repair.Files = lists.Distinct(repair.Files, recovery.Files)
	return repair
}

// isSource tells code from a project's settings. A change of settings is often worded quite unlike its error.
func isSource(file string) bool {
	return listed(".go .py .js .jsx .mjs .cjs .ts .tsx .rs .java .kt .scala .c .h .cc .cpp .hpp .cs .rb .php .swift .sh "+
		".ex .exs .vue .svelte .sql .html .css .md .rst", filepath.Ext(file))
}

func newRepair(example *db.Recovery, sessions int) *db.Repair {
	return &db.Repair{
		Error:      example.Error,
		Failed:     example.Failed,
		Files:      []string{},
		Commands:   []string{},
		Worked:     sessions,
		Attributed: true,
	}
}

func distinctSteps(steps []db.RecoveryStep) (distinct []db.RecoveryStep) {
	for _, step := range steps {
		if !slices.ContainsFunc(distinct, func(other db.RecoveryStep) bool { return other.Trait == step.Trait }) {
			distinct = append(distinct, step)
		}
	}
	return distinct
}

func addedLines(lines []db.EditedLine, keep func(db.EditedLine) bool) []db.EditedLine {
	var kept []db.EditedLine
	for _, line := range lines {
		isRepeat := slices.ContainsFunc(kept, func(other db.EditedLine) bool {
			return slices.Equal(lists.Last(other.Traits, 1), lists.Last(line.Traits, 1))
		})
		if !line.Removed && keep(line) && !isRepeat {
			kept = append(kept, line)
		}
	}
	return kept
}

func errorsFileFirst(lines []db.EditedLine) []db.EditedLine {
	var first, rest []db.EditedLine
	for _, line := range lines {
		if line.IsInErrorsFile {
			first = append(first, line)
		} else {
			rest = append(rest, line)
		}
	}
	return append(first, rest...)
}

// setLines writes the first of some changed lines into a repair, as a diff.
func setLines(repair *db.Repair, lines []db.EditedLine, most int) {
	var diff []string
	for i, line := range lines[:min(len(lines), most)] {
		if line.File != "" && (i == 0 || line.File != lines[i-1].File) {
			diff = append(diff, "@@ "+line.File)
			repair.Files = lists.Distinct(repair.Files, []string{line.File})
		}

		sign := "+"
		if line.Removed {
			sign = "-"
		}
		diff = append(diff, sign+line.Text)
	}
	repair.Diff = strings.Join(diff, "\n")
}
