package architecture

import (
	"context"
	"fmt"
	"path/filepath"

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

// ProjectAt returns a folder's checkout, or outside git the nearest folder that has architecture files.
func ProjectAt(checkout *kernel.Checkout) Project {
	for dir := checkout.Dir; !checkout.HasGit && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if Project(dir).InUse() {
			return Project(dir)
		}
	}
	return Project(checkout.Repository.Root)
}

// NewChecker finds the project of a folder, by default the working one.
func NewChecker(options kernel.Options, scanner Scanner, folder string) (*Checker, error) {
	top, err := kernel.ProjectTop(options, folder)
	if err != nil {
		return nil, err
	}

	checkout := kernel.CheckoutAt(top)
	if checkout.Repository.Root != top { // a checkout as wide as the home is not the project
		checkout.HasGit = false
		checkout.Repository.Root = top
	}

	checker := &Checker{options: options, scanner: scanner, project: ProjectAt(checkout), git: checkout.HasGit}
	checker.here = kernel.Workspace{Dir: fspath.Real(options.Dir), Root: string(checker.project)}
	if !fspath.Within(checker.here.Root, checker.here.Dir) {
		checker.here.Dir = checker.here.Root
	}
	return checker, nil
}

// storeless returns a kernel without a store, for its methods that need only the options.
func (checker *Checker) storeless() *kernel.Kernel { return &kernel.Kernel{Options: checker.options} }

func (checker *Checker) notify(messages ...string) {
	for _, message := range messages {
		checker.storeless().Notify(message)
	}
}

// usable passes on a file's warnings, and returns its error.
func (checker *Checker) usable(s Source) error {
	for _, issue := range s.Warnings {
		checker.notify(fmt.Sprintf("%s: %s", s.File, issue))
	}
	return s.Err()
}

func (checker *Checker) readPolicy() Policy {
	return ReadPolicy(checker.project.Path(PolicyFile))
}

// scan reads the policy, and maps the code under root: the project, or a copy of it.
func (checker *Checker) scan(ctx context.Context, root string) (*Policy, *Map, error) {
	p := checker.readPolicy()
	if err := checker.usable(p.Source); err != nil {
		return nil, nil, err
	}
	m, err := checker.discover(ctx, root, &p)
	if err != nil {
		return nil, nil, err
	}
	return &p, m, checker.usable(Source{File: p.File, Warnings: p.IdleRules(m)})
}

func (checker *Checker) discover(ctx context.Context, root string, p *Policy) (*Map, error) {
	cache := filepath.Join(checker.options.Home, "cache", "imports", kernel.Digest(string(checker.project))[:16])
	m, err := Discover(ctx, checker.scanner, root, cache, p, checker.options.Clock())
	if err == nil {
		checker.notify(m.Warnings()...)
	}
	return m, err
}

// Discover maps the code, and with save keeps the map in the project.
func (checker *Checker) Discover(ctx context.Context, save bool) (*Map, error) {
	_, m, err := checker.scan(ctx, string(checker.project))
	if err != nil {
		return nil, err
	}
	m = m.Published()
	if !save {
		return m, nil
	}
	return m, checker.project.SaveGenerated(MapFile, m)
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
func (checker *Checker) Init(ctx context.Context, force, dryRun bool) (Setup, error) {
	exceptions := ReadExceptions(checker.project.Path(ExceptionsFile))
	s := Setup{Policy: checker.readPolicy(), ExceptionsFile: exceptions.File, DryRun: dryRun}
	s.File = s.Policy.File
	s.Created = s.Policy.Missing || force
	if err := s.Policy.Err(); err != nil && !force {
		return s, fmt.Errorf("%w\nRepair it, or replace it with --force", err)
	}
	if exceptions.Err() != nil {
		return s, exceptions.Err()
	}

	if s.Created {
		m, err := checker.discover(ctx, string(checker.project), new(DefaultPolicy()))
		if err != nil {
			return s, err
		}
		s.Policy = Propose(m)
		for _, names := range s.Policy.TangledLayers(m) {
			checker.notify("These layers import each other today: " + visible.SomeOf(names, 12) +
				". Take the wrong directions out of mayDependOn, and record a baseline.")
		}
	}

	if s.Created && !dryRun {
		if err := checker.project.Save(PolicyFile, s.Policy); err != nil {
			return s, err
		}
	}

	if exceptions.Missing && !dryRun {
		return s, checker.project.Save(ExceptionsFile, exceptions)
	}
	return s, nil
}

// Draw returns the imports between the policy's layers, or with byFolder or without layers, between folders.
func (checker *Checker) Draw(ctx context.Context, byFolder bool, depth int) (Drawing, error) {
	p, m, err := checker.scan(ctx, string(checker.project))
	if err != nil {
		return Drawing{}, err
	}
	if byFolder || len(p.Layers) == 0 {
		return DrawFolders(m, p, depth), nil
	}
	return DrawLayers(m, p), nil
}

// ValidatePolicy demands a complete and sound policy.
func (checker *Checker) ValidatePolicy() Validation { return checker.readPolicy().Validate() }
