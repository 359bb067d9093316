package classify

import "slices"

// Shape is how the work proceeds.
type Shape string

// The shapes.
const (
	// Direct work has a known solution, and takes one pass.
	Direct Shape = "direct"
	// Gated work is a bounded change, with a check that can fail.
	Gated Shape = "gated"
	// Trajectory is long work, in many rounds or steps. Size alone does not make one.
	Trajectory Shape = "trajectory"
)

const (
	measures phrases = "latency|p50|p90|p95|p99|throughput|accuracy|recall|precision|f1|auc|loss|score|coverage|" +
		"size|memory|rss|cpu|fps|frame rate|rate|speed|performance|benchmark|eval|metric|lighthouse|lcp|conversion|" +
		"perplexity|qps|rps|allocation|faster|slow|flaky|flakiness|bottleneck|hot spot|hotspot|cold start|startup|" +
		"bill|spend|false positive|wer|runtime|build time|load time|response time"
	// units count only in a target: "back in ten minutes" measures nothing.
	units  phrases = "time|ms|second|minute|kb|mb|gb|number"
	tuning phrases = "optimize|optimise|tune|improve|reduce|cut|lower|shrink|raise|increase|speed|get|bring|drive|" +
		"push|make|profile|benchmark|measure|tweak|iterate|keep|continue|experiment|try|halve|boost|work|trim|" +
		"squeeze|hunt|chase|refine|adjust|train|retrain|repeat|loop|rerun|run|shave|minimize|maximize"
	loops phrases = "iterate|iteratively|iterating|repeat|each change|every change|each round|each iteration|" +
		"each attempt|each run|each step|go again|measure again|re measure|remeasure|profile again|benchmark again|" +
		"one at a time|keep going|keep trying|keep tuning|keep tweaking|keep the best|keep whatever|keep what|" +
		"as far as|as low as|as fast as|as high as|plateau|stops improving|try different|try several|try a few|" +
		"try various|experiment with|round after"
	bounds  phrases = "under|below|above|over|less than|at least|down to|up to|by|past|beyond|to"
	figures phrases = "NUMBER|VERSION|MANY|AMOUNT|zero|half|a second|a minute"
	// searches are loops by their nature.
	searches phrases = "bisect|git bisect|hill climb|hillclimb|grid search|sweep over|sweep the|ablate|" +
		"run a sweep|run an ablation|run ablations|run a hyperparameter|run a grid search|do a hyperparameter|" +
		"tune the hyperparameters|tune hyperparameters|keep iterating|keep optimizing|keep optimising|keep tuning|" +
		"keep experimenting|keep profiling|iterate until|a b test"
	// openEnded verbs name no end of their own.
	openEnded phrases = "tweak|tune|iterate|refine|experiment|optimize|optimise|polish|adjust|keep at|keep refining|" +
		"keep tweaking|keep improving|keep adjusting|keep polishing"
	smallEdits phrases = "typo|spelling|rename|reword|comment|whitespace|formatting|indentation|wording|bump|readme"
	lookUps    phrases = "show|list|print|read|open|find|look|summarize|summarise|commit"
	faults     phrases = "bug|error|fail|failing|crash|broken|wrong|incorrect|exception|regression|traceback"
)

func shapeOf(prose string, sentences []words, requests []request, risks []Risk) (shape Shape, because string) {
	all := slices.Concat(sentences...)
	if because := whyTrajectory(all, requests); because != "" {
		return Trajectory, because
	}
	if because := whyLong(prose, sentences, requests); because != "" {
		return Trajectory, because
	}

	isChange := func(r request) bool {
		return len(r.words) > 1 && !r.words.startsWith(lookUps) && !r.words.has(smallEdits)
	}
	switch {
	case len(risks) > 0:
		return Gated, "a risky action needs a check before and after it"
	case slices.ContainsFunc(requests, isChange):
		return Gated, "it asks for a change that can be checked"
	case all.has(faults) && !all.has(smallEdits):
		return Gated, "it reports a fault"
	}
	return Direct, "it asks for an answer or a small edit at most"
}

// whyTrajectory looks for a request to move a measure, either in rounds or to a target. It returns "" without one.
func whyTrajectory(all words, requests []request) string {
	isLoop := func(r request) bool { return r.sentence.has(loops) && r.words.startsWith(tuning) }
	asksForRounds := slices.ContainsFunc(requests, isLoop)

	for _, r := range requests {
		if search, _ := r.words.cut(searches); search != "" {
			return "it asks to " + search
		}
		if r.sentence.has("bisect|bisecting") && r.words.startsWith("find|track|figure|hunt|use") {
			return "it asks to bisect"
		}
		if !r.words.startsWith(tuning) {
			continue
		}

		subject := r.sentence
		if len(r.words) > 1 && refersBack(r.words[1:].without("on|at")) {
			subject = slices.Concat(subject, r.earlier)
		}

		measure := subject.find(measures + "|" + units)
		afterUntil := r.sentence[len(r.sentence.before("until|till")):]
		switch {
		case asksForRounds && all.has(measures):
			return "it asks for rounds of work on a measure (" + all.find(measures) + ")"
		case afterUntil.has(measures + "|" + units):
			return "it asks to go on until a measure is met (" + afterUntil.find(measures+"|"+units) + ")"
		case len(afterUntil) > 0 && r.words.startsWith(openEnded) && !afterUntil.has("pass|green|compile|work|done|build"):
			return "it asks for rounds of work until a goal is met"
		case setsTarget(r) && r.words.has("down|up|under|below|above") && r.words.startsWith("bring|drive|get|cut|push"):
			return "it sets a figure to reach"
		case measure != "" && (setsTarget(r) || afterUntil.has(figures)):
			return "it sets a target for a measure (" + measure + ")"
		}
	}
	return ""
}

// setsTarget tells "get the build under 2 minutes" from "raise the timeout to 30 seconds", which is one edit.
func setsTarget(r request) bool {
	const settings phrases = "timeout|limit|interval|ttl|delay|font|default|max|maximum|threshold|pool|batch|page|" +
		"buffer|expiry|padding|margin|icon|button|retry|window|sleep|duration"
	if r.words.has(settings) || r.words.startsWith("run|rerun|try|keep") {
		return false
	}

	for i := range r.words {
		if bound, rest := r.words[i:].cut(bounds); bound != "" && rest.without("about|around").startsWith(figures) {
			return true
		}
	}
	return r.words.has("NUMBER faster|twice as fast|in half|halve")
}
