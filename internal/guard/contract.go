package guard

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// ArchitectureModeVariable replaces the policy's mode, for the guard only.
const ArchitectureModeVariable = "AGENT_KERNEL_ARCHITECTURE_MODE"

// WriteLimits is what decides whether a project's files may be changed.
type WriteLimits struct {
	Policy   architecture.Policy
	Contract architecture.Contract
	// Excuse returns the exception that covers a finding, if one does.
	Excuse func(architecture.Finding) (architecture.Exception, bool)
	// Fault is why one of the files could not be read.
	Fault error
}

// ReadLimits reads a project's architecture policy, its change contract, and the exceptions in force at a time.
func ReadLimits(project architecture.Project, now time.Time) *WriteLimits {
	limits := &WriteLimits{
		Policy:   architecture.ReadPolicy(project.Path(architecture.PolicyFile)),
		Contract: architecture.ReadContract(project.Path(architecture.ContractFile)),
	}
	exceptions := architecture.ReadExceptions(project.Path(architecture.ExceptionsFile))
	limits.Fault = cmp.Or(limits.Contract.Err(), limits.Policy.Err(), exceptions.Err())
	if exceptions.Err() != nil {
		exceptions.List = nil
	}

	limits.Excuse = exceptions.Excuser(now)
	return limits
}

func (l *WriteLimits) allowsFolder(name string) bool {
	return len(l.Contract.JudgeWrites(&l.Policy, []string{name + "/"})) == 0
}

// contractJudge holds what a tool writes to the change contract of each project that it writes in.
type contractJudge struct {
	now time.Time
	// shell says that a command writes, and not a file tool.
	shell bool
}

func judgeContracts(call *session.Call, p *policy.Policy, v *rules.Verdict) {
	paths := slices.Clone(v.Writes)
	for _, file := range call.Event.Tool.Files {
		paths = append(paths, ownAndTargetPaths(call.Absolute(file.Path))...)
	}

	contracts := contractJudge{now: call.Options.Clock(), shell: call.Event.Tool.Action == host.Shell}
	contracts.judge(call.Ctx, p, paths, v)
}

func (j contractJudge) judge(ctx context.Context, p *policy.Policy, paths []string, v *rules.Verdict) {
	var projects []architecture.Project
	written := map[architecture.Project][]string{}
	projectOf := map[*policy.Policy]architecture.Project{}

	for _, path := range paths {
		owner := p.Of(path)
		project, known := projectOf[owner]
		if !known {
			checkout := &kernel.Checkout{Dir: owner.Root, HasGit: owner.InRepository}
			checkout.Repository.Root = owner.Root
			project = architecture.ProjectAt(checkout)
			if project.InUse() {
				projects = append(projects, project)
			}
			projectOf[owner] = project
		}

		name, err := filepath.Rel(string(project), path)
		if err == nil && filepath.IsLocal(name) && !fspath.Within(".git", name) {
			written[project] = append(written[project], filepath.ToSlash(name))
		}
	}

	for _, project := range projects {
		if len(written[project]) > 0 {
			policy.Merge(v, j.judgeProject(ctx, project, lists.Distinct(written[project])))
		}
	}
}

func (j contractJudge) judgeProject(
	ctx context.Context,
	project architecture.Project,
	names []string,
) (v rules.Verdict) {
	limits := ReadLimits(project, j.now)
	mode := architecture.Mode(os.Getenv(ArchitectureModeVariable))
	if mode == architecture.Review || mode == architecture.Strict {
		limits.Policy.Mode = mode
	}

	add := func(stops bool, f rules.Finding) {
		f.Level = rules.Warn
		if stops && limits.Policy.Mode == architecture.Strict {
			f.Level = rules.Deny
		}
		policy.Merge(&v, rules.Verdict{Level: f.Level, Findings: []rules.Finding{f}})
	}

	if limits.Fault != nil {
		// A contract that cannot be read may forbid anything.
		add(limits.Contract.Err() != nil, rules.Finding{
			Rule:    "architecture.invalid",
			Part:    architecture.Folder,
			Reason:  visible.OneLine(limits.Fault.Error(), 600) + ".",
			Instead: "Tell the user to repair it; `agent-kernel architecture doctor` lists the faults.",
		})
	}

	if limits.Contract.Status != architecture.Active && !limits.Policy.RequireContractForWrites {
		return v
	}

	const most = 8

	found := j.breaches(ctx, project, limits, names)
	slices.SortStableFunc(found, architecture.BySeverity)
	for _, f := range found[:min(len(found), most)] {
		add(limits.Policy.WouldBlock(f), rules.Finding{
			Rule:    "architecture." + f.RuleID,
			Part:    visible.SomeOf(f.Files, 3),
			Reason:  visible.OneLine(f.Message, 1000),
			Instead: f.Remediation,
		})
	}

	return v
}

// breaches judges a folder by the files in it. A command may write what git ignores, as builds do, unless that is
// forbidden outright.
func (j contractJudge) breaches(
	ctx context.Context,
	project architecture.Project,
	limits *WriteLimits,
	names []string,
) []architecture.Finding {
	var files []string
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(string(project), name)); err == nil && info.IsDir() {
			below, err := project.FilesBelow(ctx, name)
			files = append(files, below...)
			if err != nil { // outside git
				files = append(files, name+"/")
			}
		} else if err == nil || !j.shell || !limits.allowsFolder(name) { // what a command creates may be a folder
			files = append(files, name)
		}
	}

	found := limits.Contract.JudgeWrites(&limits.Policy, files)
	if len(found) > 0 && j.shell {
		ignored := map[string]bool{}
		for _, name := range worktree.Ignored(ctx, string(project), files) {
			ignored[name] = true
		}
		files = slices.DeleteFunc(files, func(name string) bool {
			return ignored[name] && !limits.Contract.Forbids(name)
		})
		found = limits.Contract.JudgeWrites(&limits.Policy, files)
	}

	return slices.DeleteFunc(found, func(f architecture.Finding) bool {
		_, excused := limits.Excuse(f)
		return excused
	})
}
