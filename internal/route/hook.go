package route

import (
	"errors"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/route/classify"
	"agent-kernel/internal/session"
)

// AtPrompt is the step that cautions a model whose prompt asks for risky or long work, in at most 300 tokens.
// A model gets each caution once, and each domain's pack once.
func AtPrompt(call *session.Call) {
	if call.Verdict.Decision != host.NoObjection { // the prompt was for us alone
		return
	}

	route := classify.Prompt(call.Prompt())
	cautions := cautionsFor(route, call.Shown())
	if len(cautions) == 0 {
		return
	}

	k := call.Kernel()
	if k == nil {
		return
	}
	enabled, err := kernel.View(call.Ctx, k, isEnabled)
	if !call.OK(err) || !enabled {
		return
	}

	for _, c := range cautions {
		call.MarkShown(c.topic())
	}
	call.TellOf(db.AboutRoute, nil, line(route, cautions)+"\n"+unshownPack(call, k, route.Domain))
}

// unshownPack returns a domain's pack the first time that a model needs it, and "" after that.
func unshownPack(call *session.Call, k *kernel.Kernel, domain classify.Domain) string {
	topic := "pack " + string(domain)
	if slices.Contains(call.Shown(), topic) {
		return ""
	}
	call.MarkShown(topic)

	pack, problems := packFor(call.Ctx, k, domain)
	for _, problem := range problems {
		if !errors.Is(problem, errUntrusted) {
			call.OK(problem) // doctor reports the log
		}
	}
	return pack.text
}
