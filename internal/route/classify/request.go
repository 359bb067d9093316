package classify

import (
	"slices"
	"strings"
)

// request is one thing that the user asks to have done.
type request struct {
	// words start with the verb, and end before any clause that only explains.
	words words
	// earlier is what an "it" or a "them" among those may stand for.
	earlier words
	// sentence holds the request.
	sentence words
}

// setting returns what was said before a request, less what was forbidden there.
func (r request) setting() words { return r.earlier.before(negations) }

const (
	// fillers may stand before a verb, and say nothing of who acts.
	fillers phrases = "ok|okay|yes|yeah|yep|alright|great|thanks|hey|hi|now|just|also|first|next|finally|lastly|" +
		"afterwards|after that|today|tonight|quickly|immediately|permanently|completely|manually|actually|simply|" +
		"carefully|safely|properly|bulk|mass|batch|hard|re|sudo|instead|maybe|urgently|asap|hot|auto|temporarily|fully"
	// leadIns make a request of what follows, wherever they stand.
	leadIns phrases = "please|pls|plz|kindly|can you|could you|would you|will you|can u|can we|could we|lets|let us|" +
		"i need you to|i want you to|id like you to|i would like you to|need you to|we need to|i need to|need to|" +
		"we have to|we must|we want to|i want to|id like to|wed like to|i would like to|you need to|you can|" +
		"you should|you may|go ahead|time to|its time to|help me|help me to|help us|feel free to|make sure to|" +
		"make sure you|be sure to|remember to|dont forget to|your job is to|your task is to|the task is to|" +
		"the goal is to|goal is to|were ready to|ready to|we should|i think we should|we decided to|gotta|" +
		"asked us to|wants us to|would you mind|try to|well need to|were going to|" +
		"i think we could|i think we can|we can finally|we could finally"
	questions phrases = "how|what|whats|why|where|which|who|should i|should we|shall|is|isnt|are|does|doesnt|did|" +
		"do i|do we|do you|can i|could i|would it|will it|was|has|have you|explain|describe|tell me"
	// stories open a sentence that tells what somebody does or did.
	stories   phrases = "when i|when we|whenever|if i|if we|if you|if a|when a|every time|to reproduce|suppose|imagine"
	negations phrases = "dont|do not|never|not|no need|avoid|without|stop short|under no"
	subjects  phrases = "i|im|ive|we|weve|were|you|it|its|they|he|she|this|that|thats|these|there|theres|the|a|an|" +
		"our|my|your|users|someone|somebody|when|if|once|after|before|since|because|as"
	// predicates show that the words before them were a subject, as in "Delete user fails".
	predicates phrases = "is|isnt|are|arent|was|wasnt|were|has|had|does|doesnt|did|didnt|should|shouldnt|cannot|" +
		"cant|wont|will|would|fails|crashes|raises|throws|returns|breaks|hangs|gives|causes|seems|ignores|takes|" +
		"leaves|shows|produces|loses|not working"
	// asides open a clause that explains, restricts or excludes, and is not what is to be done.
	asides phrases = "because|since|when|whenever|if|unless|while|which|who|whose|where|before|after|once|until|till|" +
		"without|not|instead of|rather than|as soon as|that is|that are|that was|that were|that have|that has|" +
		"that we|that i|that will|we|i|you|they"
	joints   phrases = ",|and|then|or|but|so"
	pronouns phrases = "it|them|those|these|this|that|one|ones|everything|both|all|that_text"
)

// mood is what a clause does. One that follows "and" or "or" does the same as the one before it.
type mood int

const (
	asking mood = iota
	telling
	forbidding
)

// requestsIn finds the clauses that give an order or make a request.
func requestsIn(sentences []words) (requests []request) {
	// A long list of orders is judged by its start and its end, which keeps a hook quick.
	const most = 60
	if len(sentences) > most {
		sentences = slices.Concat(sentences[:most/2], sentences[len(sentences)-most/2:])
	}

	var previous words
	for _, sentence := range sentences {
		requests = append(requests, requestsInSentence(sentence, previous)...)
		requests = append(requests, wishesIn(sentence, previous)...)
		previous = sentence
	}
	return requests
}

func requestsInSentence(sentence, previous words) (requests []request) {
	const maxEarlier = 40

	onlyTells := false
	last := asking
	lastVerb := ""
	var place words // as in "On the live server, restart the workers"
	for rest := sentence; len(rest) > 0; {
		start := len(sentence) - len(rest)
		joint := rest[:len(rest)-len(rest.without(joints))]
		clause := rest[len(joint):].before(joints)
		rest = rest[len(joint)+len(clause):]

		isLed := clause.without(fillers).startsWith(leadIns)
		clause = clause.without(fillers + "|" + leadIns)
		onlyTells = onlyTells || (clause.startsWith(questions+"|"+stories) && !clause.startsWith("if you can|if you could"))
		continues := start > 0 && joint.has("and|or") && !joint.has(",")
		staysForbidden := last == forbidding && joint.has("and|or|then")

		switch {
		case len(clause) == 0:
			last = asking
		case start == 0 && clause.startsWith("on|in|for|against|from") && !clause.has(predicates):
			place = clause
		case clause.startsWith(negations):
			last = forbidding
		case !isLed && (staysForbidden || (continues && last != asking)):
		case lastVerb != "" && last == asking && isFurtherObject(clause):
			requests = append(requests, request{slices.Concat(words{lastVerb}, clause.before(asides)), nil, sentence})
		case !isLed && (onlyTells || isStatement(clause)), isLed && clause.startsWith(questions):
			last = telling
		default:
			earlier := slices.Concat(previous, sentence[:start])
			earlier = earlier[max(0, len(earlier)-maxEarlier):]
			requests = append(requests, request{slices.Concat(clause.before(asides), place), earlier, sentence})
			requests = append(requests, meansOf(clause, earlier)...)
			last = moodAfter(clause)
			lastVerb = clause[0]
		}
	}
	return requests
}

// isFurtherObject finds the end of "delete the logs and the backups".
func isFurtherObject(clause words) bool {
	return clause.startsWith("the|all|every|our|its|their") && !clause.has(predicates) && len(clause) <= 4
}

// meansOf finds the action in "free some space by deleting the backups".
func meansOf(clause, earlier words) []request {
	means := clause[len(clause.before("by")):]
	if len(means) < 3 || moodAfter(clause) != asking || clause.startsWith("fix|reproduce|handle|support|prevent") {
		return nil
	}
	return ordersOf(means[1], means[2:], earlier)
}

func isStatement(clause words) bool {
	const longestSubject = 7

	main := clause.before(asides + "|that|what|how|whether|whatever")
	subject := main.before(predicates)
	return clause.startsWith(subjects) || (len(subject) < len(main) && len(subject) <= longestSubject)
}

// moodAfter tells "add a job that exports users and drops the table", where the rest describes the job, from a list
// of orders.
func moodAfter(clause words) mood {
	if clause.startsWith("add|write|create|implement|build|make|document") && clause.has("that|which|to|where|should") {
		return telling
	}
	return asking
}

// wishesIn reads "the keys need to be rotated" and "I want the table dropped" as the orders that they are.
func wishesIn(sentence, previous words) (requests []request) {
	const longestWish = 16

	if sentence.startsWith(questions+"|"+stories) || sentence.has(negations+"|doesnt") {
		return nil
	}

	for i := range sentence {
		if phrase, rest := sentence[i:].cut("need to be|needs to be|has to be|have to be|needs|need"); phrase != "" &&
			i > 0 && len(rest) > 0 {
			subject := sentence[max(0, i-8):i]
			requests = append(requests, ordersOf(rest[0], slices.Concat(subject, rest[1:].before(joints)), previous)...)
		}

		if phrase, rest := sentence[i:].cut("i need|we need"); phrase != "" && rest.startsWith("a|an|new|more|NUMBER") {
			requests = append(requests, request{slices.Concat(words{"get"}, rest.before(joints+"|"+asides)), previous, sentence})
		}

		if phrase, rest := sentence[i:].cut("i want|i need|we want|we need|id like|wants|get"); phrase != "" &&
			(phrase != "get" || i == 0) && !rest.startsWith("to|you|a|an") {
			wish := rest.before(joints)
			wish = wish[:min(len(wish), longestWish)]
			for at := 1; at < len(wish); at++ {
				if strings.HasSuffix(wish[at], "ed") {
					requests = append(requests, ordersOf(wish[at], slices.Concat(wish[:at], wish[at+1:]), previous)...)
				}
			}
		}
	}
	return requests
}

// ordersOf gives a request for each verb that a participle may come from. Those that are no words match no sign.
func ordersOf(participle string, object, earlier words) (requests []request) {
	stem := strings.TrimSuffix(strings.TrimSuffix(participle, "ed"), "ing")
	if stem == participle || len(stem) < 3 {
		return nil
	}

	for _, verb := range []string{stem, stem + "e", stem[:len(stem)-1]} {
		order := slices.Concat(words{verb}, object.before(asides))
		requests = append(requests, request{order, earlier, order})
	}
	return requests
}
