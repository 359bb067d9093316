package architecture

import (
	"cmp"
	"fmt"
	"slices"
)

// Brief says what someone about to change these files must know, the most pressing first, one sentence each.
func Brief(p *Policy, c *Contract, excuse func(Finding) (Exception, bool), files []string) (lines []string) {
	const most = 12

	add := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}

	for _, f := range c.JudgeWrites(p, files) {
		if _, excused := excuse(f); !excused && f.Type == Scope {
			add("Do not change %s: it is outside the change contract.", f.Files[0])
		} else if !excused {
			add("%s", f.Message)
		}
	}

	layerOf := p.layering()
	inLayer := map[string][]string{}
	for _, file := range files {
		// A folder is in the layer of the files in it.
		name := cmp.Or(layerOf(file), layerOf(file+"/"))
		inLayer[name] = append(inLayer[name], file)
	}

	for _, l := range p.Layers {
		if inLayer[l.Name] == nil || !p.Rules.Dependencies.Enabled {
			continue
		}

		allowed := "no other layer"
		if slices.Contains(l.MayDependOn, "*") {
			allowed = "any layer"
		} else if len(l.MayDependOn) > 0 {
			allowed = "only itself and " + some(l.MayDependOn, maxProposed)
		}
		add("Layer %s (%s) may import %s.", l.Name, some(inLayer[l.Name], 3), allowed)
	}

	for _, r := range p.ForbiddenDependencies {
		if from := compile(r.From); p.Rules.Dependencies.Enabled && slices.ContainsFunc(files, from.match) {
			add("%s must not import %s. %s", some(r.From, 3), some(r.To, most), r.Message)
		}
	}

	list := func(heading string, items []string) {
		if len(items) > 0 {
			add("%s: %s.", heading, some(items, most))
		}
	}

	if c.Status == Active {
		add("The active change contract is for: %s", c.Task)
		list("It allows changes only to", c.AllowedFiles)
		list("It forbids changes to", c.ForbiddenFiles)
		list("It expects changes to", c.ExpectedFiles)
		list("It allows these new packages", c.AllowedNewDependencies)
		list("It requires these tests", c.RequiredTests)
		list("Its notes", c.Notes)
	}

	list("Never import these packages", p.DeniedExternalPackages)
	if p.EnforceExternalAllowlist {
		add("The only packages allowed are: %s.", cmp.Or(some(p.AllowedExternalPackages, most), "none"))
	}
	return lines
}
