package kernel

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/host"
	"agent-kernel/internal/policy"
	"agent-kernel/internal/worktree"
)

// architectureModeVariable replaces the policy's mode, for the guard only.
const architectureModeVariable = "AGENT_KERNEL_ARCHITECTURE_MODE"

// writeLimits is what decides whether a project's files may be changed.
type writeLimits struct {
	policy   architecture.Policy
	contract architecture.Contract
	excuse   func(architecture.Finding) (architecture.Exception, bool)
	fault    error
}

func readLimits(project architecture.Project, now time.Time) *writeLimits {
	l := &writeLimits{policy: architecture.ReadPolicy(project.Path(architecture.PolicyFile)), contract: architecture.ReadContract(project.Path(architecture.ContractFile))}
	exceptions := architecture.ReadExceptions(project.Path(architecture.ExceptionsFile))
	if l.fault = cmp.Or(l.contract.Err(), l.policy.Err(), exceptions.Err()); exceptions.Err() != nil {
		exceptions.List = nil
	}
	l.excuse = exceptions.Excuser(now)
	return l
}

// contractJudge holds what a tool writes to the change contract of each project that it writes in.
type contractJudge struct {
	now time.Time
	// shell says that a command writes, and not a file tool.
	shell bool
}

func (h *hookRun) judgeContracts(p *policy.Policy, v *guard.Verdict) {
	paths := slices.Clone(v.Writes)
	for _, file := range h.event.Tool.Files {
		given := h.absolute(file.Path)
		paths = append(paths, filepath.Join(realPath(filepath.Dir(given)), filepath.Base(given)), realPath(given))
	}
	contractJudge{h.options.now(), h.event.Tool.Action == host.Shell}.judge(h.ctx, p, paths, v)
}

func (j contractJudge) judge(ctx context.Context, p *policy.Policy, paths []string, v *guard.Verdict) {
	var projects []architecture.Project
	written, projectOf := map[architecture.Project][]string{}, map[*policy.Policy]architecture.Project{}
	for _, path := range paths {
		owner := p.Of(path)
		project, known := projectOf[owner]
		if !known {
			s := &site{dir: owner.Root, git: owner.InRepository}
			s.checkout.Root = owner.Root
			if project = architectureOf(s); project.InUse() {
				projects = append(projects, project)
			}
			projectOf[owner] = project
		}
		if name, err := filepath.Rel(string(project), path); err == nil && filepath.IsLocal(name) && !within(".git", name) {
			written[project] = append(written[project], filepath.ToSlash(name))
		}
	}
	for _, project := range projects {
		if len(written[project]) > 0 {
			policy.Merge(v, j.judgeProject(ctx, project, union(written[project])))
		}
	}
}

func (j contractJudge) judgeProject(ctx context.Context, project architecture.Project, names []string) (v guard.Verdict) {
	l := readLimits(project, j.now)
	if mode := architecture.Mode(os.Getenv(architectureModeVariable)); mode == architecture.Review || mode == architecture.Strict {
		l.policy.Mode = mode
	}
	add := func(stops bool, f guard.Finding) {
		if f.Level = guard.Warn; stops && l.policy.Mode == architecture.Strict {
			f.Level = guard.Deny
		}
		policy.Merge(&v, guard.Verdict{Level: f.Level, Findings: []guard.Finding{f}})
	}
	if l.fault != nil {
		// A contract that cannot be read may forbid anything.
		add(l.contract.Err() != nil, guard.Finding{Rule: "architecture.invalid", Part: architecture.Folder, Reason: flat(l.fault.Error(), 600) + ".",
			Instead: "Tell the user to repair it; `agent-kernel architecture doctor` lists the faults."})
	}
	if l.contract.Status != architecture.Active && !l.policy.RequireContractForWrites {
		return v
	}
	const most = 8
	found := j.breaches(ctx, project, l, names)
	slices.SortStableFunc(found, architecture.BySeverity)
	for _, f := range found[:min(len(found), most)] {
		add(l.policy.WouldBlock(f), guard.Finding{Rule: "architecture." + f.RuleID, Part: someOf(f.Files, 3), Reason: flat(f.Message, 1000), Instead: f.Remediation})
	}
	return v
}

// breaches judges a folder by the files in it. A command may write what git ignores, as builds do, unless that is forbidden outright.
func (j contractJudge) breaches(ctx context.Context, project architecture.Project, l *writeLimits, names []string) []architecture.Finding {
	var files []string
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(string(project), name)); err == nil && info.IsDir() {
			below, err := project.FilesBelow(ctx, name)
			if files = append(files, below...); err != nil { // outside git
				files = append(files, name+"/")
			}
		} else if err == nil || !j.shell || len(l.contract.JudgeWrites(&l.policy, []string{name + "/"})) > 0 {
			files = append(files, name) // what is not there yet may become a folder that is allowed
		}
	}
	found := l.contract.JudgeWrites(&l.policy, files)
	if len(found) > 0 && j.shell {
		ignored := map[string]bool{}
		for _, name := range worktree.Ignored(ctx, string(project), files) {
			ignored[name] = true
		}
		files = slices.DeleteFunc(files, func(name string) bool { return ignored[name] && !l.contract.Forbids(name) })
		found = l.contract.JudgeWrites(&l.policy, files)
	}
	return slices.DeleteFunc(found, func(f architecture.Finding) bool { _, excused := l.excuse(f); return excused })
}
