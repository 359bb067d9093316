package recall

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/tokens"
	"agent-kernel/internal/text/visible"
)

// architectureBrief returns a context's section on the layer rules of some files and on the contract.
// It has whole lines, and takes at most half the budget.
func architectureBrief(
	k *kernel.Kernel,
	here kernel.Workspace,
	files []string,
	budget int,
) (text string, used, omitted int) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !filepath.IsLocal(file) })
	if len(files) == 0 {
		return "", 0, 0
	}

	project := architecture.ProjectAt(kernel.CheckoutAt(cmp.Or(here.Root, here.Dir)))
	if !project.InUse() {
		return "", 0, 0
	}

	for i, file := range files { // outside git, the two may have different roots
		if relative, err := filepath.Rel(string(project),
			filepath.Join(fspath.Real(cmp.Or(here.Root, here.Dir)), file)); err == nil {
			files[i] = filepath.ToSlash(relative)
		}
	}

	limits := guard.ReadLimits(project, time.Now())
	if limits.Fault != nil {
		k.Notify(limits.Fault.Error())
	}

	lines := architecture.Brief(&limits.Policy, &limits.Contract, limits.Excuse, files)
	if len(lines) == 0 {
		return "", 0, 0
	}

	counter := tokens.Open(filepath.Join(k.Store.Home(), "cache"))
	defer counter.Close()

	for _, line := range lines {
		line, _ = redact.Storable(line)
		longer := cmp.Or(text, "## Architecture (from the project's policy and change contract)\n") + "- " +
			visible.MarkdownLine(visible.OneLine(line, 600)) + "\n"
		if count := counter.Count(longer); count <= budget/2 {
			text = longer
			used = count
		} else {
			omitted++
		}
	}

	return text, used, omitted
}
