package architecture

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// IdleRules names the layers and the forbidden dependencies that no file can break. A misspelt pattern would
// otherwise pass every check.
func (p *Policy) IdleRules(m *Map) (idle []Issue) {
	if m.FileCount == 0 || !p.Rules.Dependencies.Enabled {
		return nil
	}

	var files []string
	held := map[graph.Layer]bool{}
	for _, n := range m.Nodes {
		files = append(files, n.File)
		held[n.Layer] = true
	}

	for _, e := range m.Edges { // a target need not be scanned
		files = append(files, e.To)
		held[e.ToLayer] = true
	}

	for _, skip := range m.Skipped {
		files = append(files, skip.Path)
	}

	layerOf := p.layering()
	for i, l := range p.Layers {
		if held[graph.Layer(l.Name)] {
			continue
		}

		key := fmt.Sprintf("layers[%d].include", i)
		if at := slices.IndexFunc(files, compile(l.Include).match); at < 0 {
			idle = append(idle, Issue{key, matchesNothing(l.Include)})
		} else if earlier := layerOf(files[at]); earlier != l.Name {
			idle = append(idle, Issue{
				key,
				fmt.Sprintf("has no file, since the layer %s comes first: move %s before it", earlier, l.Name),
			})
		}
	}

	for i, r := range p.ForbiddenDependencies {
		look := func(key string, patterns []string) {
			if !slices.ContainsFunc(files, compile(patterns).match) {
				idle = append(idle, Issue{
					fmt.Sprintf("forbiddenDependencies[%d].%s", i, key),
					matchesNothing(patterns),
				})
			}
		}
		look("from", r.From)
		look("to", r.To)
	}

	return idle
}

func matchesNothing(patterns []string) string {
	return fmt.Sprintf("no source file matches %s. Patterns count from the project's root, and only ** crosses folders",
		some(patterns, 3))
}

// HasRule reports whether a finding can have this rule id.
func (p *Policy) HasRule(id string) bool {
	if name, isLayer := strings.CutPrefix(id, "layer:"); isLayer {
		if _, known := p.layer(name); known {
			return true
		}
	}

	builtIn := []string{
		cycleRule, packageRule, newDependencyRule, contractRule, forbiddenFileRule, allowedFilesRule,
		sizeRule, expectedFilesRule, testCompanionRule,
	}
	return slices.Contains(builtIn, id) || slices.ContainsFunc(p.ForbiddenDependencies, func(r Forbidden) bool {
		return r.ruleID() == id
	})
}
