package learn

import (
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// Edit is a change that the session's agent made to a file. Its texts are free of secrets.
type Edit struct {
	// File is absolute. It is empty for a program that a command brings with it.
	File string
	// Before and After are the whole file or the part that was replaced. Both are empty if they are not known.
	Before, After string
	// Created says that the file was not there.
	Created bool
}

const (
	maxEditedLines = 80
	maxLineLength  = 160
)

// lines returns what an edit takes out and puts in. A line that only moves, or is indented anew, is no change.
func (e Edit) lines(names Names) (changed []db.EditedLine) {
	before := trimmedLines(e.Before)
	after := trimmedLines(e.After)
	known := map[string]bool{}
	for _, word := range identifiers(e.Before) {
		known[word] = true
	}

	for _, text := range surplus(before, after) {
		changed = append(changed, db.EditedLine{File: e.File, Text: text, Removed: true})
	}
	for _, text := range surplus(after, before) {
		changed = append(changed, db.EditedLine{File: e.File, Text: text, Traits: traitsOfLine(text, known, names)})
	}
	return changed
}

func trimmedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, visible.Shorten(line, maxLineLength))
		}
	}
	return lines
}

// surplus returns the first of the lines that occur more often than they do among the others.
func surplus(lines, others []string) (extra []string) {
	count := map[string]int{}
	for _, line := range others {
		count[line]++
	}

	for _, line := range lines {
		count[line]--
		if count[line] < 0 && len(extra) < maxEditedLines {
			extra = append(extra, line)
		}
	}
	return extra
}

// traitsOfLine returns what another session's line must share to count as the same change: all of its words but the
// chosen names, or one long word that is new to the file. Comments and lines that only print have none.
func traitsOfLine(text string, known map[string]bool, names Names) (traits []string) {
	if isRemark(text) {
		return nil
	}

	const longWord = 7
	isPlain := true
	for _, word := range lists.Distinct(identifiers(text)) {
		if !isTelling(word) || names.has(word) {
			continue
		}

		isPlain = false
		if len(word) >= longWord && !known[word] {
			traits = append(traits, "word "+word)
		}
	}

	if isPlain {
		return nil
	}
	return append(traits, "line "+names.masked(text))
}

func isRemark(line string) bool {
	starts := []string{
		"# ", "//", "/*", "* ", "-- ", `"""`, "print(", "console.log", "fmt.Print", "println!", "System.out", "echo ",
	}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) })
}

// combined adds later changes to earlier ones. A line that is put in and taken out again is gone from both.
func combined(earlier, later []db.EditedLine) []db.EditedLine {
	all := slices.Clone(earlier)
	for _, line := range later {
		undone := slices.IndexFunc(all, func(other db.EditedLine) bool { return undoes(line, other) })
		if undone >= 0 {
			all = slices.Delete(all, undone, undone+1)
		} else {
			all = append(all, line)
		}
	}
	return lists.Last(all, 2*maxEditedLines)
}

func undoes(later, earlier db.EditedLine) bool {
	return later.File == earlier.File && later.Text == earlier.Text && later.Removed != earlier.Removed
}

// silencesCheck reports whether a line is added to make a checker or a test look away.
func silencesCheck(line db.EditedLine) bool {
	if line.Removed {
		return false
	}
	return holdsAny(line.Text,
		"--ignore", "--deselect", "--skip", "skiptests", "-wno-", "norecursedirs", "ignorepatterns", `"strict": false`,
		"@ts-ignore", "@ts-nocheck", "@ts-expect-error", "eslint-disable", "biome-ignore", "noqa", "type: ignore",
		"pylint: disable", "pyright: ignore", "nolint", "lint:ignore", "#[allow(", "#![allow(", "#[ignore", "nosec",
		"@suppresswarnings", "@disabled", "@ignore", "rubocop:disable", "shellcheck disable", "pragma warning disable",
		"diagnostic ignored", "t.skip", "it.skip", "test.skip", "describe.skip", "mark.skip", "unittest.skip", "xfail",
		"xdescribe(", "|| true", "continue-on-error", " as any")
}
