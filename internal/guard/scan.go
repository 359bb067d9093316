package guard

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
)

// Scanned is the result of looking through files.
type Scanned struct {
	policy.Report
	Problems []string
}

// ScanFiles scans for secrets and forbidden content: the given files, or the staged ones, or else the whole project.
func ScanFiles(ctx context.Context, options kernel.Options, files []string, staged bool) (scanned Scanned, err error) {
	checkout := kernel.CheckoutAt(options.Dir)
	if staged && !checkout.HasGit {
		return scanned, fault.Invalidf("%s is not in a git repository, so nothing is staged", checkout.Dir)
	}
	if len(files) == 0 && !checkout.HasGit && fspath.TooWide(checkout.Dir) {
		return scanned, fault.Invalidf("%s is not a project: run this in the project's folder, "+
			"or name files", checkout.Dir)
	}

	p, _, done := openPolicy(ctx, options, checkout)
	defer done()

	switch {
	case staged:
		scanned.Report, err = p.ScanStaged(ctx, isAgentsShell())
	case len(files) > 0:
		paths := make([]string, len(files))
		for i, file := range files {
			paths[i] = file
			if !filepath.IsAbs(file) {
				paths[i] = filepath.Join(checkout.Dir, file)
			}
		}
		scanned.Report, err = p.ScanFiles(paths)
	default:
		scanned.Report, err = p.ScanTree(ctx, checkout.HasGit)
	}

	scanned.Problems = p.Problems
	return scanned, err
}

// isAgentsShell reports whether an agent started this process. Besides the hosts that name a caller, it knows those
// that only leave a sign.
func isAgentsShell() bool {
	signs := []string{"AI_AGENT", "ANTIGRAVITY_AGENT", "COPILOT_AGENT", "COPILOT_CLI", "CURSOR_AGENT"}
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	return kernel.WhoCalls("").Name != "" || slices.ContainsFunc(signs, isSet)
}
