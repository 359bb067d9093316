package classify

import (
	"slices"
	"strings"
)

// This file finds work that is long because of how the user wants it done. shape.go finds work on a measure.

// labour verbs ask for the agent's own effort. With others, "one by one" and "overnight" mostly say how a program
// should behave, as in "load the images one by one".
const labour phrases = "work|go through|go over|get through|grind|chip away|burn down|churn|plough|plow|tackle|fix|" +
	"resolve|address|clear|clean up|eliminate|migrate|port|convert|rewrite|refactor|upgrade|modernize|modernise|" +
	"translate|review|audit|triage|annotate|document|update|replace|add tests|add types|write tests|try|train|" +
	"tune|tweak|iterate|experiment|optimize|optimise|improve|refine|repeat|keep going|keep at|keep working|" +
	"keep trying|carry on|do it|do them|do this|do all|finish|investigate|debug|fuzz"

// largeCount finds twenty or more of something. Sentences have lost their figures, so it reads the prose.
var largeCount = lazily(`\b(?:[2-9]\d|\d{3,}|\d+k|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozens?|hundreds?|` +
	`thousands?)\b\S* (?:\S+ ){0,3}\w+s\b`)

// whyLong returns the reason why a prompt asks for long work, or "".
func whyLong(prose string, sentences []words, requests []request) string {
	if slices.ContainsFunc(sentences, liftsTimeLimit) {
		return "it allows as much time as the work needs"
	}

	all := slices.Concat(sentences...)
	for _, r := range requests {
		switch {
		case persists(r):
			return "it asks to go on until a goal is met"
		case runsUnattended(r):
			return "it asks for hours of work"
		case portsWholeSystem(r, prose):
			return "it asks to port a whole system"
		case !r.words.startsWith(labour):
		case allowsRounds(all):
			return "it allows a number of rounds"
		case goesItemByItem(r, all) && (largeCount().MatchString(prose) || all.has(wholeRepository)):
			return "it asks to work through many items in turn"
		}
	}
	return ""
}

// liftsTimeLimit finds "take as long as you need" and "don't stop until it works", which order nothing themselves.
func liftsTimeLimit(sentence words) bool {
	const licences phrases = "take as long as|take all the time|take as much time|take all night|take all day|" +
		"take hours|however long|no matter how long|as long as it takes|for as long as it takes|" +
		"spend as long|spend as much time|dont stop until|dont stop till|do not stop until|dont give up until|" +
		"do not give up until|dont come back until|dont quit until|only stop when|stop only when|" +
		"i dont care how long|you have all night|you have all day|you have all weekend"

	for i := range sentence {
		opensClause := i == 0 || sentence[i-1:].startsWith(joints)
		if opensClause && sentence[i:].without(fillers+"|"+leadIns).startsWith(licences) {
			return true
		}
	}
	return false
}

// persists tells "keep going until it builds" from "keep the spinner until the page loads".
func persists(r request) bool {
	const goingOn phrases = "keep going|keep on|keep at|keep working|keep trying|keep fixing|keep debugging|" +
		"keep digging|keep plugging|keep grinding|keep chipping|keep hammering|keep refactoring|keep migrating|" +
		"keep porting|keep rerunning|continue working|continue fixing|rinse"
	const bareVerbs phrases = "continue|carry on|repeat|loop|go on|work|persist"
	const nothingLeft phrases = "pass|green|clean|none|zero|no more|left|remain|gone"

	goal := r.sentence[len(r.sentence.before("until|till")):]
	if len(goal) == 0 {
		return false
	}

	_, object := r.words.cut(bareVerbs)
	isBare := r.words.startsWith(bareVerbs) && len(object.without("it|this|that|on")) == 0
	describesCode := r.words.has("that|so") || r.sentence.before("until|till").has("which|where")
	worksItOff := r.words.startsWith(labour) && goal.has(nothingLeft) && !describesCode
	return r.words.startsWith(goingOn) || isBare || worksItOff
}

// runsUnattended tells "clear the warnings overnight" from "fix the overnight job" and "fix what broke overnight".
func runsUnattended(r request) bool {
	const spans phrases = "overnight|all night|through the night|all weekend|over the weekend|all day|for hours|" +
		"for a few hours|for several hours|for NUMBER hours|for the next NUMBER hours|for the next few hours"
	const absences phrases = "while i sleep|while im asleep|while im away|while im gone|while im out|while i am away"

	if r.words.startsWith("spend") {
		return r.words.has("hour|night|day|weekend|afternoon")
	}
	if !r.words.startsWith(labour + "|let it run|leave it running|leave this running|run experiments") {
		return false
	}
	if r.sentence.has(absences) && r.words.has("all|every|backlog|through|keep") {
		return true
	}

	task := r.words.before(spans)
	span, after := r.words[len(task):].cut(spans)
	if span == "" || task.has("that|what|whatever|to run") {
		return false
	}

	last := task[len(task)-1:]
	qualifiesNoun := last.startsWith("the|an|our|from") || (len(after) > 0 && !after.startsWith(prepositions))
	return !qualifiesNoun && !strings.HasSuffix(last[0], "ed")
}

// allowsRounds tells "up to 30 rounds" of the agent's work from those of a retry or a password hash.
func allowsRounds(all words) bool {
	const caps phrases = "up to|at most|max|maximum of|no more than|stop after|give up after|for|budget of|you get"
	const counts phrases = "NUMBER|MANY|three|four|five|six|eight|ten|fifteen|twenty|thirty|fifty|a hundred"
	const rounds phrases = "rounds|iterations|attempts|tries|passes|trials|experiments|cycles"

	if all.has("retry|retries|backoff|bcrypt|hash|login|lockout|reconnect|game|player|the loop|allow") {
		return false
	}
	for i := range all {
		limit, afterLimit := all[i:].cut(caps)
		count, afterCount := afterLimit.cut(counts)
		if limit != "" && count != "" && afterCount.startsWith(rounds) {
			return true
		}
	}
	return false
}

// wholeRepository stands for a large count that the user has not given.
const wholeRepository phrases = "backlog|in the repo|in the repository|in the monorepo|in the codebase|" +
	"across the repo|across the codebase|whole codebase|entire codebase|whole repo|entire repo"

// goesItemByItem reports whether each item takes work of its own. One replacement in many places does not.
func goesItemByItem(r request, all words) bool {
	const inTurn phrases = "one by one|one at a time|one after another|one after the other|file by file|" +
		"module by module|package by package|batch by batch|batch at a time|file at a time|module at a time|" +
		"package at a time|each as you go|after each|testing each|verifying each|checking each|each in turn"

	worksThrough := r.words.startsWith("work through|get through|grind through|churn through|burn down|chip away")
	return all.has(inTurn) || worksThrough
}

// portsWholeSystem tells "port the service to Go" from "port this function to Go".
func portsWholeSystem(r request, prose string) bool {
	const systems phrases = "service|microservice|app|application|codebase|code base|backend|frontend|project|" +
		"monolith|monorepo|repo|system|platform|server|engine|compiler|library|sdk|cli|api|site|website|test suite"
	const languages phrases = "go|golang|rust|python|typescript|ts|java|kotlin|swift|c|ruby|elixir|scala|node|" +
		"react|vue|svelte|angular|django|rails|fastapi|flutter|swiftui"

	verb, object := r.words.cut("port|rewrite|reimplement|migrate|convert|translate|rearchitect")
	thing := object.without("all of").before(prepositions + "|off|away")
	if verb == "" || len(thing) == 0 {
		return false
	}

	changesLanguage := false
	for i := range object {
		preposition, target := object[i:].cut("to|in|into")
		changesLanguage = changesLanguage || (preposition != "" && target.startsWith(languages))
	}

	isSystem := thing[len(thing)-1:].has(systems) || thing.has("code base|test suite")
	if isSystem {
		return changesLanguage || thing.has("whole|entire")
	}
	return changesLanguage && thing.has("all|every") && largeCount().MatchString(prose)
}
