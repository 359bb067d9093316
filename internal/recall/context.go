package recall

import (
	"cmp"
	"context"
	"fmt"

	"agent-kernel/internal/audience"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/text/lists"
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
func Context(ctx context.Context, k *kernel.Kernel, r ContextRequest) (Briefing, error) {
	ref, err := k.LookUpCheckout(ctx, r.Project)
	if err != nil {
		return Briefing{}, err
	}
	if ref.Project == nil && ref.Folder == "" {
		k.Notify(fmt.Sprintf("No project is called %q, so this context holds only what applies everywhere. `agent-kernel project list` shows the projects.",
			r.Project))
	}

	here := kernel.Workspace{Project: ref.Project, Dir: cmp.Or(ref.Folder, fspath.Real(k.Options.Dir)), Root: ref.Root}
	here = knowledge.Refresh(ctx, k, here)
	b := Briefing{
		Budget:    cmp.Or(r.Budget, search.DefaultBudget),
		ProjectID: here.ProjectID(),
		Root:      here.Root,
		Files:     lists.Distinct(here.Paths(r.Files)),
	}

	parents, err := parentsOf(ctx, k, here)
	if err != nil {
		return Briefing{}, err
	}

	brief, used, omitted := architectureBrief(k, here, b.Files, b.Budget)
	ref.Project = here.Project
	packed, err := k.Engine.Context(ctx, search.ContextQuery{
		Audience:       ref.Audience(audience.Agent),
		Text:           r.Text,
		Files:          b.Files,
		Project:        b.ProjectID,
		Root:           b.Root,
		Parents:        parents,
		Budget:         b.Budget - used,
		Limit:          r.Limit,
		ByMeaning:      true,
		IncludePending: r.IncludePending,
		Explain:        r.Explain,
	})
	if err != nil {
		return Briefing{}, err
	}

	if packed.IsTooCrowded {
		k.Notify(fmt.Sprintf("No memory matches the query. More than %d are in scope, too many to give them unasked: "+
			"name a tool, a file or a subject, or try `agent-kernel memory search`.", search.MaxRuleBook))
	}

	b.Text = packed.Text + brief
	b.Tokens = packed.Tokens + used
	b.Omitted = packed.Omitted + omitted
	b.Explanation = packed.Explanation
	b.Rules = hitsOf(packed.Rules)
	b.Lessons = hitsOf(packed.Lessons)
	b.Episodes = hitsOf(packed.Episodes)
	b.Pending = hitsOf(packed.Pending)
	return b, nil
}

// parentsOf returns the projects that a workspace is a submodule of.
func parentsOf(ctx context.Context, k *kernel.Kernel, here kernel.Workspace) ([]search.Parent, error) {
	around, err := k.ParentWorkspaces(ctx, here)

	var parents []search.Parent
	for _, parent := range around {
		parents = append(parents, search.Parent{Project: parent.ProjectID(), Root: parent.Root})
	}
	return parents, err
}
