package classify

import (
	"slices"
)

// Risk is one way in which a mistake would be hard to take back.
type Risk string

// The risks.
const (
	Destruction   Risk = "destruction"
	Production    Risk = "production"
	PrivateData   Risk = "private data"
	Access        Risk = "credentials or access"
	Money         Risk = "money"
	SharedHistory Risk = "shared history"
	Release       Risk = "releases"
	Cost          Risk = "cost"
	DNS           Risk = "DNS or certificates"
	MassMessage   Risk = "mass messages"
)

// Risks lists them all.
func Risks() []Risk {
	return []Risk{Destruction, Production, PrivateData, Access, Money, SharedHistory, Release, Cost, DNS, MassMessage}
}

// sign is a risky action: one of some verbs, done to one of some objects.
type sign struct {
	risk  Risk
	verbs phrases
	// objects is empty where the verb says it all. If there is an also, the request must hold one of those too.
	objects, also phrases
	// unless holds the words that make the action harmless.
	unless phrases
	// direct says that the object must come before any preposition: "truncate names in the table" empties no table.
	direct bool
	// orEarlier lets the object be named before the request, as in "Production is down. Restart the workers."
	orEarlier bool
	// evenOfCode says that it is risky also if its object is a piece of code, as deploying is.
	evenOfCode bool
}

const (
	// codeNouns name a part of a program or of its manual. "The refund endpoint" is code, and no refund.
	codeNouns phrases = "FILE|function|method|class|module|variable|parameter|param|argument|arg|field|property|" +
		"attribute|option|helper|util|handler|logic|code|test|spec|fixture|mock|stub|doc|documentation|readme|" +
		"docstring|comment|note|changelog|guide|tutorial|example|typo|button|dialog|modal|form|page|component|" +
		"widget|menu|dropdown|view|screen|icon|label|tooltip|banner|bar|header|footer|sidebar|ui|endpoint|parser|" +
		"lexer|validation|validator|check|message|warning|error|exception|import|dependency|dependencies|support|" +
		"handling|type|interface|struct|enum|constant|reference|mention|link|usage|call|workflow|template|flow|" +
		"count|counter|lock|mutex|memory|buffer|pointer|array|loop|callback|listener|hook|wrapper|section|" +
		"serializer|middleware|calculation|format|formatting|regex|string|feature|command|border|css|style|" +
		"hash table|symbol table|lookup table|markdown|html|dataframe|a plan|release plan|migration plan|" +
		"rollout plan|checklist|runbook|suite|prop|api client|" +
		"selection|whitespace|scanning|scanner|detection|model|cell|tab|toggle|picker|story|decorator|annotation|assertion"
	prepositions phrases = "from|in|into|on|onto|to|for|of|with|at|by|against|across|under|as|via|using|over|that"
	// launchers stand before a command or an action that is itself the verb.
	launchers phrases = "run|execute|do a|do an|do the|perform a|perform the|git"
)

func risksOf(sentences []words, requests []request) (risks []Risk, reasons []Reason) {
	risks = []Risk{}
	note := func(risk Risk, because string) {
		if !slices.Contains(risks, risk) {
			risks = append(risks, risk)
			reasons = append(reasons, Reason{"safety", string(risk), because})
		}
	}

	if slices.ContainsFunc(sentences, reportsLeak) {
		note(Access, "it reports a leaked secret")
	}

	allSigns := signs()
	for _, r := range requests {
		hasSign := false
		for _, s := range allSigns {
			if action := s.actionIn(r); action != "" {
				note(s.risk, "it asks to "+action)
				hasSign = true
			}
		}
		if hasSign || !mayActOnTheWorld(r) {
			continue
		}

		for _, t := range topics() {
			if found := t.wordsIn(r); found != "" {
				note(t.risk, "it asks for an action that involves "+found)
			}
		}
	}
	return risks, reasons
}

// actionIn names the action if a request shows the sign, and otherwise returns "".
func (s sign) actionIn(r request) string {
	verb, object := r.words.cut(s.verbs)
	if verb == "" {
		verb, object = r.words.without(launchers).cut(s.verbs)
	}
	if verb == "" || (!s.evenOfCode && (isCode(object) || object.has(designs) || isCleanupInCode(r))) {
		return ""
	}

	named := object
	if s.direct {
		named = object.without("all of|every one of|the contents of|the rest of").before(prepositions)
	}

	var earlier words
	if refersBack(object) && (s.evenOfCode || !isCode(r.earlier.before(predicates))) {
		earlier = r.earlier
	} else if s.orEarlier {
		earlier = r.setting()
	}
	named = slices.Concat(named, earlier)
	object = slices.Concat(object, earlier)

	switch {
	case s.unless != "" && object.has(s.unless), s.also != "" && !object.has(s.also):
		return ""
	case s.objects == "":
		return verb
	case named.has(s.objects):
		return verb + " … " + named.find(s.objects)
	}
	return ""
}

// isCode reports whether an object is a piece of code, or lies in one.
func isCode(object words) bool {
	endsInCode := func(phrase words) bool {
		for i := max(0, len(phrase)-2); i < len(phrase); i++ {
			if phrase[i:].has(codeNouns) && !phrase[i:len(phrase)-1].has(codeNouns) {
				return true
			}
		}
		return false
	}

	for i, word := range object {
		if (word == "in" || word == "from" || word == "to") && endsInCode(object[i+1:].before(prepositions)) {
			return true
		}
	}
	return endsInCode(object.before(prepositions))
}

// isCleanupInCode reports whether a request is about an object in a running program. "Destroy the instance" may mean
// a machine, but not if it is a chart's, or is to happen on unmount.
func isCleanupInCode(r request) bool {
	const moments phrases = "unmount|unmounted|on dispose|on cleanup|on close|on blur|on click|on navigation|" +
		"on route change|destructor|useeffect|ondestroy|ngondestroy|aftereach|finally block"
	const objects phrases = "chart instance|map instance|editor instance|player instance|class instance|" +
		"component instance|widget instance|object instance|singleton"

	return (r.sentence.has(moments) || r.words.has(objects)) && !r.words.has(liveSystems)
}

// refersBack reports whether an object is only named earlier, as in "The key has leaked. Revoke it."
func refersBack(object words) bool {
	object = object.without("a new|the old|all of|of")
	if object.startsWith("it|them|one|ones") {
		return true
	}

	// "This" and "those" may also stand before a noun.
	direct := object.before(prepositions + "|now|please|right|today|out|up|down|back|off|again")
	return len(direct) > 0 && len(direct.without(pronouns)) == 0
}
