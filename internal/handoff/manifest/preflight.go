package manifest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"agent-kernel/internal/git/gitcmd"
)

// Preflight is the outcome of a handoff's checks.
type Preflight struct {
	Passed bool          `json:"passed"`
	Checks []CheckResult `json:"checks"`
}

// CheckResult is the outcome of one.
type CheckResult struct {
	Check
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

func mayRun(argv []string) bool {
	return slices.Equal(argv, []string{"git", "status", "--short"}) ||
		slices.Equal(argv, []string{"git", "diff", "--check"})
}

// Preflight runs every check that a manifest declares. A checkpoint has none.
func (r Repo) Preflight(ctx context.Context, m *Manifest) Preflight {
	p := Preflight{Passed: true, Checks: []CheckResult{}}
	if m.Handoff == nil {
		return p
	}

	for _, check := range m.Handoff.Runtime.Preflight {
		result := CheckResult{Check: check}
		result.Passed, result.Detail = r.run(ctx, check)
		p.Passed = p.Passed && result.Passed
		p.Checks = append(p.Checks, result)
	}
	return p
}

func (r Repo) run(ctx context.Context, c Check) (passed bool, detail string) {
	switch c.Check {
	case "current_branch":
		branch, err := r.Branch(ctx)
		if err != nil {
			return false, err.Error()
		}
		if branch != c.Expected {
			return false, fmt.Sprintf("the branch is %q, not %q", branch, c.Expected)
		}
		return true, fmt.Sprintf("the branch is %q", branch)
	case "path_exists":
		full, err := r.Resolve(c.Path)
		if err == nil {
			_, err = os.Stat(full)
		}
		if err != nil {
			return false, c.Path + " does not exist"
		}
		return true, c.Path + " exists"
	}

	command := "`" + strings.Join(c.Argv, " ") + "`"
	if !mayRun(c.Argv) {
		return false, command + " may not be run"
	}

	output, err := gitcmd.Command(ctx, r.Root, c.Argv[1:]...).CombinedOutput()
	if err != nil {
		first, _, _ := strings.Cut(string(output), "\n") // the lines after it quote the files
		return false, fmt.Sprintf("%s failed: %.200s", command, first)
	}
	return true, command + " passed"
}
