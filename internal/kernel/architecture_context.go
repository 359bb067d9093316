package kernel

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/tokens"
	"agent-kernel/internal/visible"
)

// architectureBrief returns a context's section on the layer rules of some files and on the contract.
// It has whole lines, and takes at most half the budget.
func (k *Kernel) architectureBrief(here Workspace, files []string, budget int) (text string, used, omitted int) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !filepath.IsLocal(file) })
	if len(files) == 0 {
		return "", 0, 0
	}
	project := architectureOf(siteOf(cmp.Or(here.Root, here.Dir)))
	if !project.InUse() {
		return "", 0, 0
	}
	for i, file := range files { // outside git, the two may have different roots
		if relative, err := filepath.Rel(string(project), filepath.Join(realPath(cmp.Or(here.Root, here.Dir)), file)); err == nil {
			files[i] = filepath.ToSlash(relative)
		}
	}
	limits := readLimits(project, time.Now())
	if limits.fault != nil {
		k.notify(limits.fault.Error())
	}
	lines := architecture.Brief(&limits.policy, &limits.contract, limits.excuse, files)
	if len(lines) == 0 {
		return "", 0, 0
	}
	counter := tokens.Open(filepath.Join(k.store.Home(), "cache"))
	defer counter.Close()
	for _, line := range lines {
		line, _ = clean(line)
		longer := cmp.Or(text, "## Architecture (from the project's policy and change contract)\n") + "- " + visible.MarkdownLine(flat(line, 600)) + "\n"
		if count := counter.Count(longer); count <= budget/2 {
			text, used = longer, count
		} else {
			omitted++
		}
	}
	return text, used, omitted
}
