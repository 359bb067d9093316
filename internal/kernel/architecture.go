package kernel

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/internal/architecture"
)

// Guardian holds one project to its architecture. Its files are in the project, so it needs no store.
type Guardian struct {
	options Options
	scanner architecture.Scanner
	project architecture.Project
	here    Workspace
	git     bool
}

// architectureOf returns a folder's checkout, or outside git the nearest folder that has the guardian's files.
func architectureOf(s *site) architecture.Project {
	for dir := s.dir; !s.git && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if architecture.Project(dir).InUse() {
			return architecture.Project(dir)
		}
	}
	return architecture.Project(s.checkout.Root)
}

// NewGuardian finds the project of a folder, by default the working one.
func NewGuardian(options Options, scanner architecture.Scanner, folder string) (*Guardian, error) {
	top, err := projectTop(options, folder)
	if err != nil {
		return nil, err
	}
	s := siteOf(top)
	if s.checkout.Root != top { // a checkout as wide as the home is not the project
		s.git, s.checkout.Root = false, top
	}
	g := &Guardian{options: options, scanner: scanner, project: architectureOf(s), git: s.git}
	if g.here = (Workspace{Dir: realPath(options.Dir), Root: string(g.project)}); !within(g.here.Root, g.here.Dir) {
		g.here.Dir = g.here.Root
	}
	return g, nil
}

// storeless serves for the helpers that only use the options.
func (g *Guardian) storeless() *Kernel { return &Kernel{options: g.options} }

func (g *Guardian) notify(messages ...string) {
	for _, message := range messages {
		g.storeless().notify(message)
	}
}

// usable passes on a file's warnings, and returns its error.
func (g *Guardian) usable(s architecture.Source) error {
	for _, issue := range s.Warnings {
		g.notify(fmt.Sprintf("%s: %s", s.File, issue))
	}
	return s.Err()
}

func (g *Guardian) readPolicy() architecture.Policy {
	return architecture.ReadPolicy(g.project.Path(architecture.PolicyFile))
}

// scan reads the policy, and maps the code under root: the project, or a copy of it.
func (g *Guardian) scan(ctx context.Context, root string) (*architecture.Policy, *architecture.Map, error) {
	p := g.readPolicy()
	if err := g.usable(p.Source); err != nil {
		return nil, nil, err
	}
	m, err := g.discover(ctx, root, &p)
	if err != nil {
		return nil, nil, err
	}
	return &p, m, g.usable(architecture.Source{File: p.File, Warnings: p.IdleRules(m)})
}

func (g *Guardian) discover(ctx context.Context, root string, p *architecture.Policy) (*architecture.Map, error) {
	cache := filepath.Join(g.options.Home, "cache", "imports", digest(string(g.project))[:16])
	m, err := architecture.Discover(ctx, g.scanner, root, cache, p, g.options.now())
	if err == nil {
		g.notify(m.Warnings()...)
	}
	return m, err
}

// Discover maps the code, and with save keeps the map in the project.
func (g *Guardian) Discover(ctx context.Context, save bool) (*architecture.Map, error) {
	_, m, err := g.scan(ctx, string(g.project))
	if err != nil {
		return nil, err
	} else if m = m.Published(); !save {
		return m, nil
	}
	return m, g.project.SaveGenerated(architecture.MapFile, m)
}

// ArchitectureSetup is what Init made or found.
type ArchitectureSetup struct {
	File           string              `json:"file"`
	Created        bool                `json:"created"`
	Policy         architecture.Policy `json:"policy"`
	ExceptionsFile string              `json:"exceptionsFile"`
	DryRun         bool                `json:"dryRun"`
}

// Init writes a policy that describes the code as it is. One that is there stays, unless force is set.
func (g *Guardian) Init(ctx context.Context, force, dryRun bool) (ArchitectureSetup, error) {
	exceptions := architecture.ReadExceptions(g.project.Path(architecture.ExceptionsFile))
	s := ArchitectureSetup{Policy: g.readPolicy(), ExceptionsFile: exceptions.File, DryRun: dryRun}
	s.File, s.Created = s.Policy.File, s.Policy.Missing || force
	if err := s.Policy.Err(); err != nil && !force {
		return s, fmt.Errorf("%w\nRepair it, or replace it with --force", err)
	} else if exceptions.Err() != nil {
		return s, exceptions.Err()
	}
	if s.Created {
		m, err := g.discover(ctx, string(g.project), new(architecture.DefaultPolicy()))
		if err != nil {
			return s, err
		}
		s.Policy = architecture.Propose(m)
		for _, names := range s.Policy.TangledLayers(m) {
			g.notify("These layers import each other today: " + someOf(names, 12) + ". Take the wrong directions out of mayDependOn, and record a baseline.")
		}
	}
	if s.Created && !dryRun {
		if err := g.project.Save(architecture.PolicyFile, s.Policy); err != nil {
			return s, err
		}
	}
	if exceptions.Missing && !dryRun {
		return s, g.project.Save(architecture.ExceptionsFile, exceptions)
	}
	return s, nil
}

// Draw returns the imports between the policy's layers, or with byFolder or without layers, between folders.
func (g *Guardian) Draw(ctx context.Context, byFolder bool, depth int) (architecture.Drawing, error) {
	p, m, err := g.scan(ctx, string(g.project))
	if err != nil {
		return architecture.Drawing{}, err
	} else if byFolder || len(p.Layers) == 0 {
		return architecture.DrawFolders(m, p, depth), nil
	}
	return architecture.DrawLayers(m, p), nil
}

// ValidatePolicy demands a complete and sound policy.
func (g *Guardian) ValidatePolicy() architecture.Validation { return g.readPolicy().Validate() }

// ArchitectureHealth is the state of the guardian's files.
type ArchitectureHealth struct {
	OK     bool                `json:"ok"`
	Checks []ArchitectureCheck `json:"checks"`
}

// ArchitectureCheck is one look at them. Detail is a path for policy-present, and otherwise a list of issues.
type ArchitectureCheck struct {
	ID       string               `json:"id"`
	OK       bool                 `json:"ok"`
	Detail   any                  `json:"detail"`
	Warnings []architecture.Issue `json:"warnings,omitempty"`
}

// Doctor validates the files. Only the policy has to be there.
func (g *Guardian) Doctor() ArchitectureHealth {
	p, exceptions := g.readPolicy(), architecture.ReadExceptions(g.project.Path(architecture.ExceptionsFile))
	for i, e := range exceptions.List {
		if e.Expired(g.options.now()) && exceptions.Err() == nil {
			exceptions.Warnings = append(exceptions.Warnings, architecture.Issue{Path: fmt.Sprintf("exceptions[%d]", i), Message: e.ID + " expired on " + e.ExpiresAt})
		}
	}
	var baseline architecture.Source
	if b, err := architecture.ReadBaseline(g.project.Path(architecture.BaselineFile)); err != nil {
		baseline.Issues = []architecture.Issue{{Path: "$", Message: err.Error()}}
	} else if b != nil && !b.AllImports {
		baseline.Warnings = []architecture.Issue{{Path: "$", Message: partialBaseline}}
	}
	check := func(id string, s architecture.Source, optional bool) ArchitectureCheck {
		s.Missing = s.Missing && !optional
		v := s.Validate()
		return ArchitectureCheck{id, v.OK, v.Issues, v.Warnings}
	}
	checks := []ArchitectureCheck{
		{ID: "policy-present", OK: !p.Missing, Detail: p.File}, check("policy-valid", p.Source, false),
		check("contract-valid", g.readContract().Source, true), check("exceptions-valid", exceptions.Source, true), check("baseline-valid", baseline, true),
	}
	return ArchitectureHealth{!slices.ContainsFunc(checks, func(c ArchitectureCheck) bool { return !c.OK }), checks}
}
