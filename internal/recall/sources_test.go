package recall

import (
	"testing"

	"agent-kernel/db"
)

func TestTheProposalsOfOneFileOrTableShareASource(t *testing.T) {
	for reason, want := range map[string]string{
		"Imported from tool (RULES.md:12).":             "tool (RULES.md)",
		"Imported from tool (notes (old).md). (Or so).": "tool (notes (old).md)",
		"Imported from tool (memories, row 7). A note.": "tool (memories)",
		"It failed twice.":                              "tool",
	} {
		p := &db.Proposal{}
		p.Reason = reason
		p.Source = db.Source{ProposedBy: "tool", Channel: "import"}
		if got := SourceOf(p); got != want {
			t.Errorf("%q comes from %q, want %q", reason, got, want)
		}
	}
}
