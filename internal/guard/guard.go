package guard

import (
	"context"
	"fmt"
	"os"
	"strings"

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

// settingAt describes this machine to the built-in rules, for a command that starts in dir.
func settingAt(options kernel.Options, dir string, agent bool) rules.Setting {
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

// Command judges a command line without running it. agent adds the rules that protect the guard and the memory, and
// the change contract.
func Command(ctx context.Context, options kernel.Options, command string, agent bool) Judgement {
	checkout := kernel.CheckoutAt(options.Dir)
	p, k, done := openPolicy(ctx, options, checkout)
	defer done()
	return judgeCommand(ctx, options, k, p, command, settingAt(options, checkout.Dir, agent))
}

// judgeCommand answers as the hook would, so it holds an agent to the change contract too. k may be nil.
func judgeCommand(
	ctx context.Context,
	options kernel.Options,
	k *kernel.Kernel,
	p *policy.Policy,
	command string,
	setting rules.Setting,
) Judgement {
	verdict := p.Command(ctx, command, setting)
	if setting.Agent {
		contracts := contractJudge{now: options.Clock(), shell: true}
		contracts.judge(ctx, p, verdict.Writes, &verdict)
	}

	found, err := findBreaches(ctx, k, setting.Dir, deedsOfCommand(verdict))
	if err != nil {
		p.Problems = append(p.Problems, fmt.Sprintf("the rules that block cannot be read: %v", err))
	}
	addBlocks(&verdict, found.blocking)
	return Judgement{verdict, p.Problems}
}

// JudgeCommand judges an agent's command line in a folder, by default the working one.
func JudgeCommand(ctx context.Context, k *kernel.Kernel, command, dir string) Judgement {
	checkout := kernel.CheckoutAt(k.Options.Absolute(dir))
	return judgeCommand(ctx, k.Options, k, LoadPolicy(ctx, k, checkout), command, settingAt(k.Options, checkout.Dir, true))
}

// Rules lists the built-in rules, and then those that a gate adds.
func Rules() []rules.Rule {
	return append(rules.Rules(),
		rules.Rule{
			ID:    gate.RuleReadFirst,
			Level: rules.Deny,
			Description: "Changes the project before its required reading, or from solo-strict a file that " +
				"was not read.",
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
