package route

import (
	"slices"
	"strings"

	"agent-kernel/internal/route/classify"
)

// maxCautions keeps the line within 100 tokens.
const maxCautions = 3

// caution is what to do about one risk, or about long work.
type caution struct{ about, advice string }

// topic names it among what a model has been shown.
func (c caution) topic() string { return "route " + c.about }

func adviceOn(risk classify.Risk) string {
	switch risk {
	case classify.Destruction:
		return "list exactly what will be lost, and see that a backup exists or the user accepts the loss"
	case classify.Production:
		return "confirm the target, have the rollback ready, and check its health afterwards"
	case classify.PrivateData:
		return "take only the fields needed, and keep them out of replies, logs, commits and services that the user did not name"
	case classify.Access:
		return "print or commit no secret, grant the least that works, and find who uses a key before you revoke it"
	case classify.Money:
		return "have the user confirm the amounts and recipients, and make sure that a retry cannot pay twice"
	case classify.SharedHistory:
		return "fetch, keep a backup ref, see whose commits would be lost, and force only with --force-with-lease"
	case classify.Release:
		return "a published version is final, so check its number, commit, tests and contents first"
	case classify.Cost:
		return "tell the user the estimated bill first, try a small run, and stop what you started"
	case classify.DNS:
		return "save the present records or certificate, allow for the TTL, and verify from outside"
	case classify.MassMessage:
		return "a sent message is final, so have the user approve the text and the recipients, and send a test first"
	}
	return ""
}

// cautionsFor returns the first few cautions of a route whose topics have not been shown.
func cautionsFor(route classify.Route, shown []string) (cautions []caution) {
	for _, risk := range route.Risks {
		cautions = append(cautions, caution{string(risk), adviceOn(risk)})
	}
	if route.Shape == classify.Trajectory {
		cautions = append(cautions, caution{
			"long work", "measure a baseline, set a target and a point to stop, check each step, and keep only the changes that help",
		})
	}

	cautions = slices.DeleteFunc(cautions, func(c caution) bool { return slices.Contains(shown, c.topic()) })
	return cautions[:min(len(cautions), maxCautions)]
}

// line announces a route with its cautions.
func line(route classify.Route, cautions []caution) string {
	text := "Route: " + route.String() + "."
	for _, c := range cautions {
		text += " " + strings.ToUpper(c.about[:1]) + c.about[1:] + ": " + c.advice + "."
	}
	return text
}
