package recall

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// Source is an agent or a file, with the proposals that came from it.
type Source struct {
	Name      string
	Proposals []*db.Proposal
}

// SourceOf names the agent or the file that a proposal came from.
func SourceOf(p *db.Proposal) string {
	return sourceOf(p, importReason())
}

// importReason finds the file or table in an imported proposal's reason, which is all that keeps its name.
func importReason() *regexp.Regexp {
	return regexp.MustCompile(`^Imported from \S+ \((.+?)(?::\d+|, row \d+)?\)\.(?: |$)`)
}

func sourceOf(p *db.Proposal, imported *regexp.Regexp) string {
	name := cmp.Or(p.Source.ProposedBy, p.Source.CreatedBy, "unknown")
	if file := imported.FindStringSubmatch(p.Reason); file != nil && p.Source.Channel == "import" {
		return name + " (" + file[1] + ")"
	}
	return name
}

// Waiting returns the pending proposals, oldest first, and the same by source, the largest first.
func Waiting(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]*db.Proposal, []Source, error) {
	which.Status = db.StatusPending
	proposals, err := listFresh[*db.Proposal](ctx, k, which)
	if err != nil {
		return nil, nil, err
	}

	imported := importReason()
	byName := map[string][]*db.Proposal{}
	for _, p := range proposals {
		name := sourceOf(p, imported)
		byName[name] = append(byName[name], p)
	}

	var sources []Source
	for name, own := range byName {
		sources = append(sources, Source{name, own})
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(len(b.Proposals), len(a.Proposals)), cmp.Compare(a.Name, b.Name))
	})
	return proposals, sources, nil
}
