package guard

import (
	"errors"
	"slices"
	"strings"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
)

// BeforeTool judges a tool before it runs. The built-in rules decide whatever has become of the store.
func BeforeTool(call *session.Call) host.Verdict {
	tool := call.Event.Tool
	if tool.Action != host.Shell && tool.Action != host.Edit {
		return host.Verdict{}
	}

	checkout := call.CheckoutAt(call.Absolute(tool.Dir))
	setting := agentsSetting(call, checkout.Dir)
	builtIn := BuiltInVerdict(call)

	// A store so damaged that opening it panics must not take the guard with it. k then stays nil.
	var k *kernel.Kernel
	call.OK(fault.RecoverPanic(func() error {
		k = call.Kernel()
		return nil
	}))

	p := LoadPolicy(call.Ctx, k, checkout)
	if k != nil && len(p.Problems) == 0 {
		call.PackSecrets = session.PackSecrets{Known: true, Patterns: p.PackSecrets}
	}

	judgement := judgeTool(call, p, builtIn, setting)
	addGateObjections(call, k, &judgement.Verdict)
	addBlocks(&judgement.Verdict, breachesOf(call).blocking)

	// Where the host asks the user, no further event comes before the tool runs.
	mayRun := !judgement.Level.Stops() || (judgement.Level == rules.Ask && call.Event.CanAsk())
	if mayRun {
		if err := keepCopy(call, checkout, judgement.Discards); err != nil && judgement.DiscardsOwn {
			policy.Merge(&judgement.Verdict, rules.WithoutCopy(err))
		}
	}

	var remarks []string
	if len(judgement.Problems) > 0 {
		call.OK(errors.New(strings.Join(judgement.Problems, "; ")))
		remarks = append(remarks, "Tell the user that the guard's policy is broken, and partly not in force: "+
			visible.OneLine(judgement.Problems[0], 400))
	}
	if judgement.Level == rules.Allow {
		return host.Verdict{Context: strings.Join(remarks, "\n")}
	}

	id, allowed := usePermissionOrLog(call, k, checkout, p, judgement)
	if allowed {
		if !mayRun {
			call.OK(keepCopy(call, checkout, judgement.Discards))
		}
		return host.Verdict{}
	}
	return objectTo(judgement, id, remarks)
}

func addGateObjections(call *session.Call, k *kernel.Kernel, verdict *rules.Verdict) {
	for _, o := range gate.SessionRuleObjections(call, k, verdict.Commands, verdict.Writes) {
		finding := rules.Finding{Level: rules.Deny, Rule: o.Rule, Part: o.Part, Reason: o.Reason, Instead: o.Instead}
		if o.OnlyWarns {
			finding.Level = rules.Warn
		}
		policy.Merge(verdict, rules.Verdict{Level: finding.Level, Findings: []rules.Finding{finding}})
	}
}

// objectTo words a warning or a stop for the agent. requestID is what a person can allow, or "" if none was logged.
func objectTo(judgement Judgement, requestID string, remarks []string) host.Verdict {
	if judgement.Level == rules.Warn {
		remarks = append(remarks, "A warning from the guard. "+judgement.Message())
		return host.Verdict{Context: strings.Join(remarks, "\n")}
	}

	wayOut := "the user can do it themselves."
	if requestID != "" {
		wayOut = "ask the user to run `agent-kernel guard allow " + requestID + "` in their own terminal, " +
			"then repeat it unchanged."
	}
	remarks = append(remarks, adviceAfter(judgement.Findings)+" If it is needed, "+wayOut)

	decision := host.Deny
	if judgement.Level == rules.Ask {
		decision = host.Ask
	}
	return host.Verdict{
		Decision: decision,
		Reason:   "Stopped by the guard. " + judgement.Message() + "\n" + strings.Join(remarks, "\n"),
	}
}

// BuiltInVerdict judges the event's command by the rules that need no store.
func BuiltInVerdict(call *session.Call) rules.Verdict {
	return session.Once(call, "built-in verdict", func() rules.Verdict {
		tool := call.Event.Tool
		dir := call.CheckoutAt(call.Absolute(tool.Dir)).Dir
		if tool.Action != host.Shell {
			return rules.Verdict{}
		}
		return rules.Command(call.Ctx, tool.Command, agentsSetting(call, dir))
	})
}

// agentsSetting is the setting of the event's own tool, whose session may discard its own work.
func agentsSetting(call *session.Call, dir string) rules.Setting {
	setting := settingAt(call.Options.Options, dir, true)
	setting.IsOwn = ownership(call)
	return setting
}

func judgeTool(call *session.Call, p *policy.Policy, builtIn rules.Verdict, setting rules.Setting) (j Judgement) {
	tool := call.Event.Tool
	if tool.Action == host.Shell {
		j.Verdict = p.Apply(call.Ctx, builtIn, tool.Command, setting)
	}

	for _, file := range tool.Files {
		given := call.Absolute(file.Path)
		// A patch may delete a file and add it again, which is an edit.
		rewritten := slices.ContainsFunc(tool.Files, func(other host.File) bool {
			return other.Path == file.Path && !other.Wiped
		})
		text := addedLines(inWholeLines(given, file))

		for _, path := range ownAndTargetPaths(given) {
			if rewritten {
				policy.Merge(&j.Verdict, p.Of(path).Write(call.Ctx, path, text, setting))
			} else {
				policy.Merge(&j.Verdict, p.Of(path).Remove(call.Ctx, path, setting))
			}
		}
	}

	judgeContracts(call, p, &j.Verdict)
	j.Problems = p.Problems
	return j
}

// WouldStop reports whether the guard would stop a command in the event's folder. It logs nothing.
func WouldStop(call *session.Call, command string) bool {
	checkout := call.CheckoutAt(call.Absolute(call.Event.Tool.Dir))
	setting := settingAt(call.Options.Options, checkout.Dir, true)
	p := session.Once(call, "policy for remedies", func() *policy.Policy {
		return LoadPolicy(call.Ctx, call.Kernel(), checkout)
	})

	verdict := p.Apply(call.Ctx, rules.Command(call.Ctx, command, setting), command, setting)
	found, err := findBreaches(call.Ctx, call.Kernel(), checkout.Dir, deedsOfCommand(verdict))
	call.OK(err)
	return verdict.Level.Stops() || len(found.blocking) > 0
}
