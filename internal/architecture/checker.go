package architecture

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/visible"
)

// Checker holds one project to its architecture. Its files are in the project, so it needs no store.
type Checker struct {
	options kernel.Options
	scanner Scanner
	project Project
	here    kernel.Workspace
	git     bool
}

// ProjectAt returns a folder's checkout, or outside git the nearest folder that has the guardian's files.
func ProjectAt(s *kernel.Checkout) Project {
	for dir := s.Dir; !s.HasGit && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if Project(dir).InUse() {
			return Project(dir)
		}
	}
	return Project(s.Repository.Root)
}

// NewChecker finds the project of a folder, by default the working one.
func NewChecker(options kernel.Options, scanner Scanner, folder string) (*Checker, error) {
	top, err := kernel.ProjectTop(options, folder)
	if err != nil {
		return nil, err
	}

	s := kernel.CheckoutAt(top)
	if s.Repository.Root != top { // a checkout as wide as the home is not the project
		s.HasGit = false
		s.Repository.Root = top
	}

	g := &Checker{options: options, scanner: scanner, project: ProjectAt(s), git: s.HasGit}
	g.here = (kernel.Workspace{Dir: fspath.Real(options.Dir), Root: string(g.project)})
	if !fspath.Within(g.here.Root, g.here.Dir) {
		g.here.Dir = g.here.Root
	}
	return g, nil
}

// storeless serves for the helpers that only use the options.
func (g *Checker) storeless() *kernel.Kernel { return &kernel.Kernel{Options: g.options} }

func (g *Checker) notify(messages ...string) {
	for _, message := range messages {
		g.storeless().Notify(message)
	}
}

// usable passes on a file's warnings, and returns its error.
func (g *Checker) usable(s Source) error {
	for _, issue := range s.Warnings {
		g.notify(fmt.Sprintf("%s: %s", s.File, issue))
	}
	return s.Err()
}

func (g *Checker) readPolicy() Policy {
	return ReadPolicy(g.project.Path(PolicyFile))
}

// scan reads the policy, and maps the code under root: the project, or a copy of it.
func (g *Checker) scan(ctx context.Context, root string) (*Policy, *Map, error) {
	p := g.readPolicy()
	if err := g.usable(p.Source); err != nil {
		return nil, nil, err
	}
	m, err := g.discover(ctx, root, &p)
	if err != nil {
		return nil, nil, err
	}
	return &p, m, g.usable(Source{File: p.File, Warnings: p.IdleRules(m)})
}

func (g *Checker) discover(ctx context.Context, root string, p *Policy) (*Map, error) {
	cache := filepath.Join(g.options.Home, "cache", "imports", kernel.Digest(string(g.project))[:16])
	m, err := Discover(ctx, g.scanner, root, cache, p, g.options.Clock())
	if err == nil {
		g.notify(m.Warnings()...)
	}
	return m, err
}

// Discover maps the code, and with save keeps the map in the project.
func (g *Checker) Discover(ctx context.Context, save bool) (*Map, error) {
	_, m, err := g.scan(ctx, string(g.project))
	if err != nil {
		return nil, err
	}
	m = m.Published()
	if !save {
		return m, nil
	}
	return m, g.project.SaveGenerated(MapFile, m)
}

// Setup is what Init made or found.
type Setup struct {
	File           string `json:"file"`
	Created        bool   `json:"created"`
	Policy         Policy `json:"policy"`
	ExceptionsFile string `json:"exceptionsFile"`
	DryRun         bool   `json:"dryRun"`
}

// Init writes a policy that describes the code as it is. One that is there stays, unless force is set.
func (g *Checker) Init(ctx context.Context, force, dryRun bool) (Setup, error) {
	exceptions := ReadExceptions(g.project.Path(ExceptionsFile))
	s := Setup{Policy: g.readPolicy(), ExceptionsFile: exceptions.File, DryRun: dryRun}
	s.File = s.Policy.File
	s.Created = s.Policy.Missing || force
	if err := s.Policy.Err(); err != nil && !force {
		return s, fmt.Errorf("%w\nRepair it, or replace it with --force", err)
	}
	if exceptions.Err() != nil {
		return s, exceptions.Err()
	}

	if s.Created {
		m, err := g.discover(ctx, string(g.project), new(DefaultPolicy()))
		if err != nil {
			return s, err
		}
		s.Policy = Propose(m)
		for _, names := range s.Policy.TangledLayers(m) {
			g.notify("These layers import each other today: " + visible.SomeOf(names, 12) +
				". Take the wrong directions out of mayDependOn, and record a baseline.")
		}
	}

	if s.Created && !dryRun {
		if err := g.project.Save(PolicyFile, s.Policy); err != nil {
			return s, err
		}
	}

	if exceptions.Missing && !dryRun {
		return s, g.project.Save(ExceptionsFile, exceptions)
	}
	return s, nil
}

// Draw returns the imports between the policy's layers, or with byFolder or without layers, between folders.
func (g *Checker) Draw(ctx context.Context, byFolder bool, depth int) (Drawing, error) {
	p, m, err := g.scan(ctx, string(g.project))
	if err != nil {
		return Drawing{}, err
	}
	if byFolder || len(p.Layers) == 0 {
		return DrawFolders(m, p, depth), nil
	}
	return DrawLayers(m, p), nil
}

// ValidatePolicy demands a complete and sound policy.
func (g *Checker) ValidatePolicy() Validation { return g.readPolicy().Validate() }

// Health is the state of the guardian's files.
type Health struct {
	OK     bool          `json:"ok"`
	Checks []HealthCheck `json:"checks"`
}

// HealthCheck is one look at them. Detail is a path for policy-present, and otherwise a list of issues.
type HealthCheck struct {
	ID       string  `json:"id"`
	OK       bool    `json:"ok"`
	Detail   any     `json:"detail"`
	Warnings []Issue `json:"warnings,omitempty"`
}

// Doctor validates the files. Only the policy has to be there.
func (g *Checker) Doctor() Health {
	p := g.readPolicy()
	exceptions := ReadExceptions(g.project.Path(ExceptionsFile))
	for i, e := range exceptions.List {
		if e.Expired(g.options.Clock()) && exceptions.Err() == nil {
			exceptions.Warnings = append(exceptions.Warnings, Issue{
				Path:    fmt.Sprintf("exceptions[%d]", i),
				Message: e.ID + " expired on " + e.ExpiresAt,
			})
		}
	}

	var baseline Source
	if b, err := ReadBaseline(g.project.Path(BaselineFile)); err != nil {
		baseline.Issues = []Issue{{Path: "$", Message: err.Error()}}
	} else if b != nil && !b.AllImports {
		baseline.Warnings = []Issue{{Path: "$", Message: partialBaseline}}
	}

	check := func(id string, s Source, optional bool) HealthCheck {
		s.Missing = s.Missing && !optional
		v := s.Validate()
		return HealthCheck{id, v.OK, v.Issues, v.Warnings}
	}

	checks := []HealthCheck{
		{ID: "policy-present", OK: !p.Missing, Detail: p.File}, check("policy-valid", p.Source, false),
		check("contract-valid", g.readContract().Source, true), check("exceptions-valid", exceptions.Source, true),
		check("baseline-valid", baseline, true),
	}
	return Health{!slices.ContainsFunc(checks, func(c HealthCheck) bool { return !c.OK }), checks}
}
