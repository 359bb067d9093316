package guard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/handoff"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// Judgement is the guard's verdict, and what was wrong with the policy that it used.
type Judgement struct {
	rules.Verdict
	Problems []string
}

// Message words the findings for whoever gave the command.
func (j Judgement) Message() string {
	var lines []string
	for _, f := range j.Findings {
		finding := fmt.Sprintf("%s (%s): %s", visible.OneLine(f.Rule, 300), f.Level, visible.OneLine(f.Part, 300))
		advice := visible.MarkdownLine(visible.OneLine(f.Reason, 1000) + " " + visible.OneLine(f.Instead, 1000))
		lines = append(lines, strings.TrimSpace(visible.MarkdownLine(finding)+"\n  "+advice))
	}
	message, _ := redact.Storable(strings.Join(lines, "\n"))
	return message
}

func guardSetting(options kernel.Options, dir string, agent bool) rules.Setting {
	home, _ := os.UserHomeDir() // without one, paths outside the project are still guarded
	return rules.Setting{
		Dir:       dir,
		Home:      home,
		StoreHome: options.Home,
		Getenv:    os.Getenv,
		Agent:     agent,
		Sealed:    handoff.StateDirOf(options).Sealed,
	}
}

// policyFor opens the store just for its rules, until done is called. The guard decides without them if it does not
// open.
func policyFor(ctx context.Context, options kernel.Options, s *kernel.Checkout) (_ *policy.Policy, done func()) {
	k, err := kernel.Open(ctx, options)
	if err != nil {
		p := LoadPolicy(ctx, nil, s)
		p.Problems = append(p.Problems, unreadPolicy(err))
		return p, func() {}
	}

	p := LoadPolicy(ctx, k, s)
	if pending, _ := k.ImportPending(ctx); pending {
		k.Notify("The npm tool's store has not been imported, so its policy pack does not apply yet. Run `agent-kernel migrate json`.")
	}
	return p, func() { k.Close() }
}

// Command judges a command line without running it. agent adds the rules that protect the guard and the memory, and
// the change contract.
func Command(ctx context.Context, options kernel.Options, command string, agent bool) Judgement {
	s := kernel.CheckoutAt(options.Dir)
	p, done := policyFor(ctx, options, s)
	defer done()
	return judgeCommand(ctx, options, p, command, guardSetting(options, s.Dir, agent))
}

// judgeCommand answers as the hook would, so it holds an agent to the change contract too.
func judgeCommand(
	ctx context.Context,
	options kernel.Options,
	p *policy.Policy,
	command string,
	setting rules.Setting,
) Judgement {
	verdict := p.Command(ctx, command, setting)
	if setting.Agent {
		contractJudge{now: options.Clock(), shell: true}.judge(ctx, p, verdict.Writes, &verdict)
	}
	return Judgement{verdict, p.Problems}
}

// JudgeCommand judges an agent's command line in a folder, by default the working one.
func JudgeCommand(ctx context.Context, k *kernel.Kernel, command, dir string) Judgement {
	s := kernel.CheckoutAt(k.Options.Absolute(dir))
	return judgeCommand(ctx, k.Options, LoadPolicy(ctx, k, s), command, guardSetting(k.Options, s.Dir, true))
}

// Scanned is the result of looking through files.
type Scanned struct {
	policy.Report
	Problems []string
}

// ScanFiles scans for secrets and forbidden content: the given files, or the staged ones, or else the whole project.
func ScanFiles(ctx context.Context, options kernel.Options, files []string, staged bool) (scanned Scanned, err error) {
	s := kernel.CheckoutAt(options.Dir)
	if staged && !s.HasGit {
		return scanned, fault.Invalidf("%s is not in a git repository, so nothing is staged", s.Dir)
	}
	if len(files) == 0 && !s.HasGit && fspath.TooWide(s.Dir) {
		return scanned, fault.Invalidf("%s is not a project: run this in the project's folder, or name files", s.Dir)
	}

	p, done := policyFor(ctx, options, s)
	defer done()

	switch {
	case staged:
		scanned.Report, err = p.ScanStaged(ctx)
	case len(files) > 0:
		paths := make([]string, len(files))
		for i, file := range files {
			paths[i] = file
			if !filepath.IsAbs(file) {
				paths[i] = filepath.Join(s.Dir, file)
			}
		}
		scanned.Report, err = p.ScanFiles(paths)
	default:
		scanned.Report, err = p.ScanTree(ctx, s.HasGit)
	}

	scanned.Problems = p.Problems
	return scanned, err
}

// Rules lists the built-in rules, and then those that a gate adds.
func Rules() []rules.Rule {
	return append(rules.Rules(),
		rules.Rule{
			ID:          gate.RuleReadFirst,
			Level:       rules.Deny,
			Description: "Changes the project before its required reading, or from solo-strict a file that was not read.",
		},
		rules.Rule{
			ID:          gate.RuleNoProgress,
			Level:       rules.Deny,
			Description: "Repeats an edit or a call that has led nowhere. Under the profile solo it only warns.",
		},
		rules.Rule{
			ID:          gate.RuleState,
			Level:       rules.Deny,
			Description: "Calls work verified or accepted in a state file, without evidence.",
		},
		rules.Rule{
			ID:          gate.RuleDispatcher,
			Level:       rules.Deny,
			Description: "Calls another agent directly, in a project that has a dispatcher.",
		})
}
