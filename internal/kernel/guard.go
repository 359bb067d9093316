package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/githook"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/install"
	"agent-kernel/internal/policy"
	"agent-kernel/internal/visible"
)

// Judgement is the guard's verdict, and what was wrong with the policy that it used.
type Judgement struct {
	guard.Verdict
	Problems []string
}

// Message words the findings for whoever gave the command.
func (j Judgement) Message() string {
	var lines []string
	for _, f := range j.Findings {
		finding := fmt.Sprintf("%s (%s): %s", flat(f.Rule, 300), f.Level, flat(f.Part, 300))
		advice := visible.MarkdownLine(flat(f.Reason, 1000) + " " + flat(f.Instead, 1000))
		lines = append(lines, strings.TrimSpace(visible.MarkdownLine(finding)+"\n  "+advice))
	}
	message, _ := clean(strings.Join(lines, "\n"))
	return message
}

func guardSetting(options Options, dir string, agent bool) guard.Setting {
	home, _ := os.UserHomeDir() // without one, paths outside the project are still guarded
	return guard.Setting{Dir: dir, Home: home, StoreHome: options.Home, Getenv: os.Getenv, Agent: agent, Sealed: shelfOf(options).sealed}
}

// policyFor opens the store just for its rules, until done is called. The guard decides without them if it does not open.
func policyFor(ctx context.Context, options Options, s *site) (_ *policy.Policy, done func()) {
	k, err := Open(ctx, options)
	if err != nil {
		p := loadPolicy(ctx, nil, s)
		p.Problems = append(p.Problems, unreadPolicy(err))
		return p, func() {}
	}
	p := loadPolicy(ctx, k, s)
	if pending, _ := k.ImportPending(ctx); pending {
		k.notify("The npm tool's store has not been imported, so its policy pack does not apply yet. Run `agent-kernel migrate json`.")
	}
	return p, func() { k.Close() }
}

// GuardCommand judges a command line without running it. agent adds the rules that protect the guard and the memory, and the change contract.
func GuardCommand(ctx context.Context, options Options, command string, agent bool) Judgement {
	s := siteOf(options.Dir)
	p, done := policyFor(ctx, options, s)
	defer done()
	return judgeCommand(ctx, options, p, command, guardSetting(options, s.dir, agent))
}

// judgeCommand answers as the hook would, so it holds an agent to the change contract too.
func judgeCommand(ctx context.Context, options Options, p *policy.Policy, command string, setting guard.Setting) Judgement {
	verdict := p.Command(ctx, command, setting)
	if setting.Agent {
		contractJudge{now: options.now(), shell: true}.judge(ctx, p, verdict.Writes, &verdict)
	}
	return Judgement{verdict, p.Problems}
}

// GuardCommand judges an agent's command line in a folder, by default the working one.
func (k *Kernel) GuardCommand(ctx context.Context, command, dir string) Judgement {
	s := siteOf(k.options.absolute(dir))
	return judgeCommand(ctx, k.options, loadPolicy(ctx, k, s), command, guardSetting(k.options, s.dir, true))
}

// Scanned is the result of looking through files.
type Scanned struct {
	policy.Report
	Problems []string
}

// GuardFiles scans for secrets and forbidden content: the given files, or the staged ones, or else the whole project.
func GuardFiles(ctx context.Context, options Options, files []string, staged bool) (scanned Scanned, err error) {
	s := siteOf(options.Dir)
	if staged && !s.git {
		return scanned, fmt.Errorf("%s is not in a git repository, so nothing is staged", s.dir)
	} else if len(files) == 0 && !s.git && tooWide(s.dir) {
		return scanned, fmt.Errorf("%s is not a project: run this in the project's folder, or name files", s.dir)
	}
	p, done := policyFor(ctx, options, s)
	defer done()
	switch {
	case staged:
		scanned.Report, err = p.ScanStaged(ctx)
	case len(files) > 0:
		paths := make([]string, len(files))
		for i, file := range files {
			if paths[i] = file; !filepath.IsAbs(file) {
				paths[i] = filepath.Join(s.dir, file)
			}
		}
		scanned.Report, err = p.ScanFiles(paths)
	default:
		scanned.Report, err = p.ScanTree(ctx, s.git)
	}
	scanned.Problems = p.Problems
	return scanned, err
}

// GitHook installs the scan of staged files as a project's pre-commit hook, or with Undo takes it out. Repair is its --force.
func GitHook(ctx context.Context, options Options, s Setup, also ...githook.Check) (SetupReport, error) {
	root, err := projectTop(options, s.Project)
	if err != nil {
		return SetupReport{}, err
	}
	at := siteOf(root)
	machine, err := install.ThisMachine(options.Home)
	if err != nil || !at.git {
		return SetupReport{}, errors.Join(err, fmt.Errorf("%s is not in a git repository", root))
	}
	change := githook.Install
	if s.Undo {
		change = githook.Uninstall
	}
	result, err := change(ctx, githook.Request{Checkout: at.checkout, StoreHome: options.Home, ProgramDir: filepath.Dir(machine.Program), Force: s.Repair, DryRun: s.DryRun, Also: also})
	report := newSetupReport(s, root)
	report.Changes, report.Notes = append(report.Changes, result.Changes...), append(report.Notes, result.Notes...)
	if slices.Contains(also, githook.Architecture) {
		report.Notes = append(report.Notes, reviewModeNote(architectureOf(at), "the hook reports findings and lets the commit through")...)
	}
	return report, err
}

// checkPolicy is the doctor's look at the rules for the working folder.
func (k *Kernel) checkPolicy(ctx context.Context) Check {
	s := siteOf(k.options.Dir)
	p := loadPolicy(ctx, k, s)
	if len(p.Problems) > 0 {
		return Check{Label: "guard policy", Detail: strings.Join(p.Problems, "; "), Advice: "Repair it. Until then the built-in rules and the sound ones apply."}
	}
	own := p.ReadProject()
	if trusted, _ := view(ctx, k, func(r *db.Reader) (bool, error) { return trusts(r, s, own.Loosening) }); own.Digest() != "" && !trusted {
		return Check{Label: "guard policy", OK: true, Detail: "this project's exemptions are new or changed, and do not apply",
			Advice: "Read " + policy.ProjectFile + ", then run `agent-kernel project trust`."}
	}
	return Check{Label: "guard policy", OK: true, Detail: "every rule is sound"}
}
