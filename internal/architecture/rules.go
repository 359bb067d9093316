package architecture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/file/jsonfile"
)

// The ids of the built-in rules.
const (
	cycleRule         = "no-cycles"
	packageRule       = "denied-external-package"
	newDependencyRule = "contract-new-dependency"
	contractRule      = "active-change-contract"
	forbiddenFileRule = "contract-forbidden-file"
	allowedFilesRule  = "contract-allowed-files"
	sizeRule          = "change-size"
	expectedFilesRule = "contract-expected-files"
	testCompanionRule = "required-test-companion"
)

func (r Forbidden) ruleID() string { return cmp.Or(r.ID, string(ForbiddenDependency)) }

// judgeCode returns what is wrong with the code as it stands.
func (p *Policy) judgeCode(m *Map) []Finding {
	found := p.judgeEdges(m.Edges)
	for _, g := range m.groups {
		if p.Rules.Cycles.Enabled {
			found = append(found, g.finding(p.Rules.Cycles.Severity))
		}
	}
	return append(found, p.judgePackages(m.ExternalImports)...)
}

func (p *Policy) judgeEdges(edges []graph.Edge) (found []Finding) {
	edges = slices.DeleteFunc(slices.Clone(edges), func(e graph.Edge) bool { return !p.Rules.Dependencies.counts(e) })
	add := func(e graph.Edge, f Finding) {
		f.Files = []string{e.From, e.To}
		f.Evidence = edgeEvidence(e)
		f.Locations = []Location{edgeLocation(e)}
		f.edges = []graph.Edge{e}
		found = append(found, f.sealed())
	}

	for _, e := range edges {
		if e.FromLayer == e.ToLayer || e.ToLayer == "" || slices.Contains(e.Kinds, graph.Submodule) {
			continue
		}
		if l, known := p.layer(string(e.FromLayer)); known && !l.mayImport(string(e.ToLayer)) {
			add(e, Finding{
				RuleID:      "layer:" + l.Name,
				Type:        LayerDependency,
				Severity:    cmp.Or(l.Severity, high),
				Enforcement: cmp.Or(l.Enforcement, blocks),
				Title:       fmt.Sprintf("Layer %s may not import layer %s", l.Name, e.ToLayer),
				Message:     fmt.Sprintf("%s (layer %s) imports %s (layer %s).", e.From, l.Name, e.Target(), e.ToLayer),
				Remediation: fmt.Sprintf("Layer %s may import %s. Move the code that is needed, "+
					"or pass it in through an interface that %[1]s owns.",
					l.Name, cmp.Or(some(l.MayDependOn, 8), "no other layer")),
			})
		}
	}

	for _, r := range p.ForbiddenDependencies {
		from := compile(r.From)
		to := compile(r.To)
		for _, e := range edges {
			if from.match(e.From) && to.match(e.To) && !slices.Contains(e.Kinds, graph.Submodule) {
				add(e, Finding{
					RuleID:      r.ruleID(),
					Type:        ForbiddenDependency,
					Severity:    cmp.Or(r.Severity, critical),
					Enforcement: cmp.Or(r.Enforcement, blocks),
					Title:       cmp.Or(r.Title, "The policy forbids this import"),
					Message:     cmp.Or(r.Message, fmt.Sprintf("%s must not import %s.", e.From, e.Target())),
					Remediation: cmp.Or(r.Remediation,
						"Remove the import, and reach that code through a module that both may use."),
				})
			}
		}
	}

	return found
}

// packageList returns a test for the imports that a list of packages covers. An entry also covers what is below it,
// and may name a part of a package.
func packageList(entries []string) func(graph.ExternalImport) bool {
	patterns := compile(entries)
	return func(i graph.ExternalImport) bool {
		dotted := !slices.Contains([]string{"javascript", "typescript", "go"}, i.Language)
		return patterns.match(i.Package) || patterns.match(i.Specifier) ||
			(dotted && slices.ContainsFunc(entries, func(entry string) bool {
				return strings.HasPrefix(i.Specifier+".", entry+".")
			}))
	}
}

// byPackage groups the imports that are at fault.
func byPackage(
	imports []graph.ExternalImport,
	atFault func(graph.ExternalImport) bool,
) (groups [][]graph.ExternalImport) {
	at := map[string]int{}
	for _, i := range imports {
		if !atFault(i) {
			continue
		}
		if _, known := at[i.Package]; !known {
			at[i.Package] = len(groups)
			groups = append(groups, nil)
		}
		groups[at[i.Package]] = append(groups[at[i.Package]], i)
	}

	return groups
}

// about completes a finding about the imports of one package.
func (f Finding) about(imports []graph.ExternalImport, more ...jsonfile.Value) Finding {
	list := jsonfile.Value{Kind: jsonfile.Array, Key: "imports"}
	for _, i := range imports {
		f.Files = append(f.Files, i.From)
		f.Locations = append(f.Locations, Location{i.From, i.Line, i.Specifier})
		list.Items = append(list.Items, object(text("from", i.From), text("language", i.Language),
			text("package", i.Package), text("specifier", i.Specifier)))
	}

	f.Evidence = object(append([]jsonfile.Value{text("package", imports[0].Package), list}, more...)...)
	f.imports = imports
	return f.sealed()
}

func (p *Policy) refusesPackage() func(graph.ExternalImport) bool {
	denied := packageList(p.DeniedExternalPackages)
	allowed := packageList(p.AllowedExternalPackages)
	return func(i graph.ExternalImport) bool { return denied(i) || (p.EnforceExternalAllowlist && !allowed(i)) }
}

func (p *Policy) judgePackages(all []graph.ExternalImport) (found []Finding) {
	denied := packageList(p.DeniedExternalPackages)
	for _, imports := range byPackage(all, p.refusesPackage()) {
		name := imports[0].Package
		why := "is not among the policy's allowedExternalPackages."
		if denied(imports[0]) {
			why = "is among the policy's deniedExternalPackages."
			if !denied(graph.ExternalImport{Package: name}) {
				name = imports[0].Specifier
			}
		}

		found = append(found, Finding{
			RuleID:      packageRule,
			Type:        ExternalPackage,
			Severity:    critical,
			Enforcement: blocks,
			Title:       "The policy does not allow the package " + name,
			Message:     name + " " + why,
			Remediation: "Use a package that the project allows, or ask for an exception.",
		}.about(imports))
	}

	return found
}

// judgeDependencies objects to the packages that are neither known nor granted by the contract.
func (c *Contract) judgeDependencies(all []graph.ExternalImport, known map[string]bool) (found []Finding) {
	granted := packageList(c.AllowedNewDependencies)
	var listed []string
	for _, name := range c.AllowedNewDependencies {
		if !slices.Contains(listed, name) {
			listed = append(listed, name)
		}
	}

	for _, imports := range byPackage(all, func(i graph.ExternalImport) bool {
		return !known[i.Package] && !granted(i)
	}) {
		name := imports[0].Package
		found = append(found, Finding{
			RuleID:      newDependencyRule,
			Type:        NewDependency,
			Severity:    high,
			Enforcement: blocks,
			Title:       "The change contract does not grant the package " + name,
			Message:     name + " is new since the baseline, and is not among the contract's allowedNewDependencies.",
			Remediation: "Use a package that the project has already, or " + reviseContract,
		}.about(imports, texts("allowed", listed)))
	}

	return found
}
