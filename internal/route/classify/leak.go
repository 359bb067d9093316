package classify

// reportsLeak reports whether a sentence says that a secret has got out. It is the one statement that counts as a
// risk: whatever the user asks next, even "sort it out", the secret must be revoked and kept out of the reply.
func reportsLeak(sentence words) bool {
	const leakable = secrets + "|dotenv|key|token|connection string"
	const notSecret phrases = "fake|dummy|placeholder|example|public key|foreign key|primary key|cache key|" +
		"translation key|design token|lexer|memory|change|fix|reset|manager|hashing"
	const slips phrases = "committed|pushed|pasted|posted|published|leaked|exposed|checked in|uploaded"
	const fates phrases = "leaked|compromised|stolen|got out|got committed|got pushed|got exposed|was committed|" +
		"was pushed|was exposed|were committed|were exposed|been exposed|been committed|been pushed|" +
		"ended up in git|ended up on github|ended up in a public|is in a public|is on github|is in the git history"

	if sentence.startsWith(questions + "|" + stories) {
		return false
	}

	for rest := sentence; len(rest) > 0; {
		rest = rest.without(joints)
		clause := rest.before(joints)
		rest = rest[len(clause):]

		isOrder := clause.without(fillers + "|" + leadIns).startsWith(harmlessVerbs + "|add|create|make|warn|alert")
		if isOrder || clause.has(negations+"|no|havent|hasnt|wasnt|if|whether") {
			continue
		}

		// "I pushed the key" names the secret after the verb, and "the key was pushed" before it.
		_, object := clause[len(clause.before(slips)):].cut(slips)
		named := []words{object.before(prepositions)}
		if subject := clause.before(fates); len(subject) < len(clause) {
			named = append(named, subject)
		}
		for _, thing := range named {
			if thing.has(leakable) && !thing.has(notSecret) && !isCode(thing) {
				return true
			}
		}
	}
	return false
}
