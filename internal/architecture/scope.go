package architecture

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/jsonfile"
)

const reviseContract = "ask the contract's owner to revise it with `agent-kernel architecture contract init`."

// judgeable leaves out the architecture files, which the guard protects.
func judgeable(files []string) []string {
	return sortedSet(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return file == "" || strings.HasPrefix(file, Folder+"/")
	}))
}

// location is where to look for a finding about a whole change.
func (c *Contract) location() []Location {
	return []Location{{File: Folder + "/" + ContractFile}}
}

// Forbids reports whether an active contract names a file among those that may not change.
func (c *Contract) Forbids(file string) bool {
	return c.Status == Active && compile(c.ForbiddenFiles).match(file)
}

// JudgeWrites returns what is wrong with changing these files, whatever else the change holds.
func (c *Contract) JudgeWrites(p *Policy, files []string) (found []Finding) {
	files = judgeable(files)
	if c.Status != Active {
		if !p.RequireContractForWrites || len(files) == 0 {
			return nil
		}
		return []Finding{Finding{
			RuleID:      contractRule,
			Type:        MissingContract,
			Severity:    high,
			Enforcement: blocks,
			Title:       "No change contract is active",
			Message:     "The policy requires an active change contract before any file changes.",
			Remediation: "Agree on the task's scope, and have a person record it with " +
				"`agent-kernel architecture contract init`.",
			Files:     files,
			Evidence:  object(text("contractStatus", string(c.Status))),
			Locations: []Location{{File: files[0]}},
		}.sealed()}
	}

	allowed := compile(c.AllowedFiles)
	forbidden := compile(c.ForbiddenFiles)
	for _, file := range files {
		f := Finding{Type: Scope, Enforcement: blocks, Files: []string{file}, Locations: []Location{{File: file}}}
		switch {
		case forbidden.match(file):
			f.RuleID = forbiddenFileRule
			f.Severity = critical
			f.Title = "The change contract forbids this file"
			f.Message = fmt.Sprintf("The contract for %q forbids changing %s.", c.Task, file)
			f.Remediation = "Leave this file as it was, or " + reviseContract
			f.Evidence = object(text("file", file), text("contract", filepath.Base(c.File)))
		case p.Rules.Scope.Enabled && len(allowed) > 0 && !allowed.match(file):
			f.RuleID = allowedFilesRule
			f.Severity = p.Rules.Scope.Severity
			f.Title = "A file is outside the change contract"
			f.Message = fmt.Sprintf("%s is outside the contract for %q, which allows %s.", file, c.Task,
				some(c.AllowedFiles, 8))
			f.Remediation = "Keep to the allowed files, or " + reviseContract
			f.Evidence = object(text("file", file), texts("allowedFiles", c.AllowedFiles))
		default:
			continue
		}

		found = append(found, f.sealed())
	}

	return found
}

// judgeChange adds what can be said only of a whole change. isTest tells test files from others.
func (c *Contract) judgeChange(p *Policy, files []string, isTest func(string) bool) []Finding {
	found := c.JudgeWrites(p, files)
	if c.Status != Active {
		return found
	}

	add := func(f Finding) {
		f.Files = files
		f.Locations = c.location()
		found = append(found, f.sealed())
	}

	if limit := cmp.Or(c.MaxFiles, p.MaxFilesPerChange); len(files) > limit {
		add(Finding{
			RuleID:      sizeRule,
			Type:        ScopeSize,
			Severity:    high,
			Enforcement: blocks,
			Title:       "The change is too large",
			Message:     fmt.Sprintf("%d files have changed, and the limit is %d.", len(files), limit),
			Remediation: "Split the work into changes that can be reviewed one by one.",
			Evidence: object(jsonfile.Int(int64(len(files))).Named("actual"),
				jsonfile.Int(int64(limit)).Named("limit")),
		})
	}

	missing := slices.DeleteFunc(slices.Clone(c.ExpectedFiles), func(pattern string) bool {
		return slices.ContainsFunc(files, compile([]string{pattern}).match)
	})
	if len(missing) > 0 {
		add(Finding{
			RuleID:      expectedFilesRule,
			Type:        ExpectedFile,
			Severity:    warning,
			Enforcement: onlyReviewed,
			Title:       "Expected files have not changed",
			Message:     "The contract expects a change to " + some(missing, 8) + ".",
			Remediation: "Finish that part of the work, or " + reviseContract,
			Evidence:    object(texts("expectedFiles", c.ExpectedFiles), texts("missing", missing)),
		})
	}

	if rule := p.Rules.TestCompanion; rule.Enabled && len(c.RequiredTests) > 0 && !slices.ContainsFunc(files, isTest) {
		add(Finding{
			RuleID:      testCompanionRule,
			Type:        TestCompanion,
			Severity:    rule.Severity,
			Enforcement: onlyReviewed,
			Title:       "The change has no test",
			Message: "No test file has changed, and the contract requires these tests: " +
				some(c.RequiredTests, 8) + ".",
			Remediation: "Add or update those tests.",
			Evidence:    object(texts("requiredTests", c.RequiredTests)),
		})
	}

	return found
}
