package scan

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// DefaultMaxFileBytes is the size past which a file is taken to be generated, and skipped.
const DefaultMaxFileBytes = 768 << 10

// Options says what to scan.
type Options struct {
	// Root is the project's folder.
	Root   string
	Parser Parser
	// Worker makes a command that runs ServeParser with the same Parser. With nil, a crash in a grammar ends this
	// process.
	Worker func(context.Context) *exec.Cmd
	// Include picks the source files of the graph; nil picks all. Imports still resolve to the others.
	Include func(file string) bool
	// Exclude names the files that are never read, not even to resolve an import; nil names none.
	// A manifest is left out only with its whole folder.
	Exclude func(file string) bool
	// CacheFile keeps what was parsed, for the next scan of this root. Its folder is made if need be.
	// It is disposable: one that is damaged or cannot be written costs only time. "" keeps nothing.
	CacheFile string
	// MaxFileBytes is DefaultMaxFileBytes if it is 0.
	MaxFileBytes int64
}

// Scan reads the import graph. A fault in a file is listed in the graph, and is not an error.
func Scan(ctx context.Context, options Options) (*graph.Graph, error) {
	if options.Parser == nil {
		return nil, errors.New("this program has no parsers: run agent-kernel itself")
	}
	options.MaxFileBytes = cmp.Or(options.MaxFileBytes, DefaultMaxFileBytes)
	var err error
	if options.Root, err = filepath.Abs(options.Root); err != nil {
		return nil, err
	}
	project, err := listTree(ctx, options.Root, options.Exclude)
	if err != nil {
		return nil, err
	}

	// Empty lists are [] in JSON, and never null.
	found := &graph.Graph{Nodes: []graph.Node{}, Edges: []graph.Edge{}, ExternalImports: []graph.ExternalImport{}}
	found.Unresolved = []graph.UnresolvedImport{}

	sources := project.choose(options.Include)
	found.FilesParsed, found.FilesCached, err = readAll(ctx, options, sources)
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(file *sourceFile) bool {
		if file.skip != "" && file.included {
			project.skip(file.Path, file.skip)
		}
		return file.skip != ""
	})
	resolvers := newResolvers(project, sources)
	for _, file := range sources {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !file.included {
			continue
		}
		if file.Fault != "" {
			project.problem(file.Path, file.FaultLine, file.Fault)
		}

		addFile(found, file, resolvers.links(file))
	}

	found.Skipped = append([]graph.Skip{}, project.skipped...)
	found.Problems = append([]graph.Problem{}, project.problems...)
	slices.SortFunc(found.Skipped, func(a, b graph.Skip) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(found.Problems, func(a, b graph.Problem) int { return strings.Compare(a.File, b.File) })
	return found, nil
}

// Scanner is Scan for package architecture, which must not link this one. Its fields are those of Options.
type Scanner struct {
	Parser Parser
	Worker func(context.Context) *exec.Cmd
}

// Scan reads the import graph.
func (s Scanner) Scan(ctx context.Context, r graph.Request) (*graph.Graph, error) {
	return Scan(ctx, Options{
		Root: r.Root, Include: r.Include, Exclude: r.Exclude, CacheFile: r.CacheFile,
		Parser: s.Parser, Worker: s.Worker,
	})
}

// IsTest reports whether a file holds tests.
func (Scanner) IsTest(file string) bool { return IsTest(file) }

// choose returns the files to parse: the included ones, and others whose declarations their imports may name.
func (t *tree) choose(include func(string) bool) (sources []*sourceFile) {
	needed := map[Language]bool{}
	for _, name := range t.sources {
		file := &sourceFile{Path: name, Language: LanguageOf(name), included: include == nil || include(name)}
		if file.Language == Go && t.hiddenFromGo(name) {
			t.skip(name, graph.NotBuilt)
			continue
		}

		if file.included {
			needed[family(file.Language)] = true
		} else {
			t.skip(name, graph.NotIncluded)
		}
		sources = append(sources, file)
	}

	return slices.DeleteFunc(sources, func(file *sourceFile) bool {
		return !file.included && (!needed[family(file.Language)] || resolvesByPath(file.Language))
	})
}
