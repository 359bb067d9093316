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

// writeLimits is what decides whether a project's files may be changed.
type writeLimits struct {
	Policy   architecture.Policy
	Contract architecture.Contract
	Excuse   func(architecture.Finding) (architecture.Exception, bool)
	Fault    error
}

func ReadLimits(project architecture.Project, now time.Time) *writeLimits {
	l := &writeLimits{
		Policy:   architecture.ReadPolicy(project.Path(architecture.PolicyFile)),
		Contract: architecture.ReadContract(project.Path(architecture.ContractFile)),
	}
	exceptions := architecture.ReadExceptions(project.Path(architecture.ExceptionsFile))
	l.Fault = cmp.Or(l.Contract.Err(), l.Policy.Err(), exceptions.Err())
	if exceptions.Err() != nil {
		exceptions.List = nil
	}

	l.Excuse = exceptions.Excuser(now)
	return l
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
		given := call.Absolute(file.Path)
		paths = append(paths, filepath.Join(fspath.Real(filepath.Dir(given)), filepath.Base(given)), fspath.Real(given))
	}
	contractJudge{call.Options.Clock(), call.Event.Tool.Action == host.Shell}.judge(call.Ctx, p, paths, v)
}

func (j contractJudge) judge(ctx context.Context, p *policy.Policy, paths []string, v *rules.Verdict) {
	var projects []architecture.Project
	written := map[architecture.Project][]string{}
	projectOf := map[*policy.Policy]architecture.Project{}

	for _, path := range paths {
		owner := p.Of(path)
		project, known := projectOf[owner]
		if !known {
			s := &kernel.Checkout{Dir: owner.Root, HasGit: owner.InRepository}
			s.Repository.Root = owner.Root
			project = architecture.ProjectAt(s)
			if project.InUse() {
				projects = append(projects, project)
			}
			projectOf[owner] = project
		}

		if name, err := filepath.Rel(string(project), path); err == nil && filepath.IsLocal(name) &&
			!fspath.Within(".git", name) {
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
	l := ReadLimits(project, j.now)
	if mode := architecture.Mode(os.Getenv(ArchitectureModeVariable)); mode == architecture.Review ||
		mode == architecture.Strict {
		l.Policy.Mode = mode
	}

	add := func(stops bool, f rules.Finding) {
		f.Level = rules.Warn
		if stops && l.Policy.Mode == architecture.Strict {
			f.Level = rules.Deny
		}
		policy.Merge(&v, rules.Verdict{Level: f.Level, Findings: []rules.Finding{f}})
	}

	if l.Fault != nil {
		// A contract that cannot be read may forbid anything.
		add(l.Contract.Err() != nil, rules.Finding{
			Rule:    "architecture.invalid",
			Part:    architecture.Folder,
			Reason:  visible.OneLine(l.Fault.Error(), 600) + ".",
			Instead: "Tell the user to repair it; `agent-kernel architecture doctor` lists the faults.",
		})
	}

	if l.Contract.Status != architecture.Active && !l.Policy.RequireContractForWrites {
		return v
	}

	const most = 8

	found := j.breaches(ctx, project, l, names)
	slices.SortStableFunc(found, architecture.BySeverity)
	for _, f := range found[:min(len(found), most)] {
		add(l.Policy.WouldBlock(f), rules.Finding{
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
	l *writeLimits,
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
		} else if err == nil || !j.shell || len(l.Contract.JudgeWrites(&l.Policy, []string{name + "/"})) > 0 {
			files = append(files, name) // what is not there yet may become a folder that is allowed
		}
	}

	found := l.Contract.JudgeWrites(&l.Policy, files)
	if len(found) > 0 && j.shell {
		ignored := map[string]bool{}
		for _, name := range worktree.Ignored(ctx, string(project), files) {
			ignored[name] = true
		}
		files = slices.DeleteFunc(files, func(name string) bool { return ignored[name] && !l.Contract.Forbids(name) })
		found = l.Contract.JudgeWrites(&l.Policy, files)
	}

	return slices.DeleteFunc(found, func(f architecture.Finding) bool {
		_, excused := l.Excuse(f)
		return excused
	})
}
