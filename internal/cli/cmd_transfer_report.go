package cli

import (
	"fmt"

	"agent-kernel/db"
	"agent-kernel/export"
	"agent-kernel/ingest"
)

// transferLinesShown bounds each list of warnings or conflicts. --json has more.
const transferLinesShown = 10

// transferTally words the four counts that every transfer has, and the others that are not zero.
func transferTally(added, updated, unchanged, skipped, conflicted, removed int) string {
	tally := fmt.Sprintf("%d added, %d updated, %d unchanged, %d skipped", added, updated, unchanged, skipped)
	if conflicted > 0 {
		tally += fmt.Sprintf(", %d in conflict", conflicted)
	}
	if removed > 0 {
		tally += fmt.Sprintf(", %d removed", removed)
	}
	return tally
}

func importSummary(n ingest.Counts) string {
	return transferTally(n.Added, n.Updated, n.Unchanged, n.Skipped, n.Conflicted, n.Removed)
}

func (c *call) printImport(result ingest.ImportResult) {
	if len(result.Kinds) == 0 && result.Skipped == 0 {
		c.printf("Nothing to import in %s: %s.\n", result.Path, importSummary(result.Counts))
		return
	}

	verb := "Imported"
	if result.DryRun {
		verb = "Would import"
	}

	c.printf("%s %s: %s.\n", verb, result.Path, importSummary(result.Counts))
	for _, kind := range db.Kinds() {
		if counts, ok := result.Kinds[kind]; ok {
			c.printf("  %-12s %s\n", kind, importSummary(counts))
		}
	}

	for _, note := range importNotes(result) {
		c.printf("%s\n", note)
	}
}

func importNotes(result ingest.ImportResult) (notes []string) {
	shown := 0
	for _, conflict := range result.Conflicts {
		note := fmt.Sprintf("Conflict: %s %s (%s) stays as it is here", conflict.Kind, conflict.ID, conflict.At)
		switch {
		case conflict.KeptAs == "" && conflict.Kind == db.KindMemory, shown == transferLinesShown:
			continue // a repeat of a known text, or one too many
		case conflict.KeptAs != "":
			note += "; the file's version is kept as " + conflict.KeptAs
		}
		notes = append(notes, note+".")
		shown++
	}

	if more := result.Conflicted - shown; more > 0 {
		notes = append(notes, fmt.Sprintf("There are %d more conflicts.", more))
	}
	if result.SecretsRemoved > 0 {
		notes = append(notes, fmt.Sprintf("Secrets or private spans removed: %d. The source still has them.",
			result.SecretsRemoved))
	}
	if result.Unbound > 0 {
		notes = append(notes, fmt.Sprintf("Records whose project is not known here, so any project can find them: %d. "+
			"Each joins its project once that is found on this machine.",
			result.Unbound))
	}

	return notes
}

// notifyOddities writes the faults that were passed over, and the warnings.
func (c *call) notifyOddities(report ingest.Report) {
	for _, fault := range report.Invalid {
		c.notify("Skipped " + fault)
	}
	for i, warning := range report.Warnings {
		if i == transferLinesShown {
			c.notify(fmt.Sprintf("There are %d more kinds of warning; --json lists them.", len(report.Warnings)-i))
			break
		}

		line := "Warning: "
		if warning.Kind != "" {
			line += string(warning.Kind) + ": "
		}

		line += warning.Message
		switch {
		case warning.First == "" && warning.Kind == "" && warning.Count == 1:
		case warning.First == "":
			line += fmt.Sprintf(" (%d in all)", warning.Count)
		case warning.Count > 1:
			line += fmt.Sprintf(" (%d times, first at %s)", warning.Count, warning.First)
		default:
			line += " (" + warning.First + ")"
		}

		c.notify(line)
	}
}

func (c *call) printExport(result export.Result) {
	verb := "Exported"
	if result.DryRun {
		verb = "Would export"
	}

	c.printf("%s to %s: %s.\n", verb, result.Path,
		transferTally(result.Added, result.Updated, result.Unchanged, result.Skipped, 0, result.Removed))
	for _, kind := range db.Kinds() {
		if n, ok := result.Kinds[kind]; ok {
			c.printf("  %-12s %s\n", kind, transferTally(n.Added, n.Updated, n.Unchanged, n.Skipped, 0, n.Removed))
		}
	}

	if result.Scope == "" {
		c.printf("Files: %d written, %d removed.\n", result.FilesWritten, result.FilesRemoved)
	}
}
