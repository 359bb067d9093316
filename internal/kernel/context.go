package kernel

import (
	"cmp"
	"context"
	"fmt"

	"agent-kernel/internal/audience"
	"agent-kernel/search"
)

// ContextRequest asks for what an agent should know about a piece of work.
type ContextRequest struct {
	Text  string
	Files []string
	// Project is an id, name or folder. The default is the working folder.
	Project string
	// Budget is in o200k_base tokens, and Limit in records per section. Zero leaves the defaults.
	Budget, Limit           int
	IncludePending, Explain bool
}

// Briefing is a context, and how its request was understood.
type Briefing struct {
	Text                              string
	Budget, Tokens, Omitted           int
	ProjectID, Root                   string
	Files                             []string
	Rules, Lessons, Episodes, Pending []Hit
	Explanation                       *search.Explanation
}

// Context packs the relevant rules, lessons and episodes into a token budget.
func (k *Kernel) Context(ctx context.Context, r ContextRequest) (Briefing, error) {
	ref, err := k.lookUpProject(ctx, r.Project)
	if err != nil {
		return Briefing{}, err
	}
	if ref.project == nil && ref.folder == "" {
		k.notify(fmt.Sprintf("No project is called %q, so this context holds only what applies everywhere. `agent-kernel project list` shows the projects.", r.Project))
	}
	here := Workspace{Project: ref.project, Dir: cmp.Or(ref.folder, realPath(k.options.Dir)), Root: ref.root}
	here = k.following(ctx, here)
	b := Briefing{Budget: cmp.Or(r.Budget, search.DefaultBudget), ProjectID: here.ProjectID(), Root: here.Root, Files: union(here.Paths(r.Files))}
	brief, used, omitted := k.architectureBrief(here, b.Files, b.Budget)
	ref.project = here.Project
	packed, err := k.engine.Context(ctx, search.ContextQuery{Audience: ref.audience(audience.Agent), Text: r.Text, Files: b.Files, Project: b.ProjectID, Root: b.Root,
		Budget: b.Budget - used, Limit: r.Limit, IncludePending: r.IncludePending, Explain: r.Explain})
	if err != nil {
		return Briefing{}, err
	}
	b.Text, b.Tokens, b.Omitted, b.Explanation = packed.Text+brief, packed.Tokens+used, packed.Omitted+omitted, packed.Explanation
	b.Rules, b.Lessons, b.Episodes, b.Pending = hitsOf(packed.Rules), hitsOf(packed.Lessons), hitsOf(packed.Episodes), hitsOf(packed.Pending)
	return b, nil
}
