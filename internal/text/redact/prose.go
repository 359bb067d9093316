package redact

import "strings"

// secretNouns are what people call a secret when they tell it in a sentence.
var secretNouns = [...]struct {
	noun string
	role role
}{
	{"password", rolePassword}, {"passwd", rolePassword}, {"passphrase", rolePassword}, {"passcode", rolePassword},
	{"pass", rolePassword}, {"pwd", rolePassword}, {"pw", rolePassword}, {"pin", rolePassword},
	{"token", roleSecret}, {"secret", roleSecret}, {"key", roleMaybe}, {"apikey", roleSecret},
}

const (
	// tellingVerbs stand between a secret's noun and its value.
	tellingVerbs = " is was to be as "
	// tellingAdverbs may follow the verb, as in "is now" and "is set to".
	tellingAdverbs = " now still just actually currently simply always literally set reset changed to "
	// nounQualifiers start the words that say whose secret it is: "the password for the staging database is".
	nounQualifiers = " for of on to at in i we you should will would must has "
	// maxQualifierWords is how many such words may stand before the verb.
	maxQualifierWords = 6

	// passwordStates is what is said about a password, rather than told as one. Endings such as -ed cover many more.
	passwordStates = " wrong right correct bad good fine okay weak strong long short blank same different safe unsafe secure insecure" +
		" gone lost old stale valid sent kept shown known written stolen forgotten hidden broken chosen given taken" +
		" mandatory necessary unnecessary private public plain plaintext cleartext simple easy hard complex random unique mine yours" +
		" there elsewhere somewhere below above inside ready available unavailable visible invisible sensitive temporary permanent" +
		" different identical equal similar incomplete absent nothing something whatever what where important case-sensitive "
)

// toldSecrets finds the secrets that a sentence tells: "my password is X", "the token for staging is X".
func (s *scanner) toldSecrets() {
	text := s.text
	for i := 0; i < len(text)-1; i++ {
		// Two letters rule out nearly every place, which keeps this quick on long logs.
		first := text[i] | 0x20
		second := text[i+1] | 0x20
		mayBeNoun := (first == 'p' && oneOf(second, "awi")) || (first == 't' && second == 'o') ||
			((first == 's' || first == 'k') && second == 'e') || (first == 'a' && second == 'p')
		if !mayBeNoun || (alnum.has(at(text, i-1)) && !startsWord(text, i)) {
			continue
		}

		end := letter.skip(clip(text, i), i)
		for _, known := range &secretNouns {
			if end-i == len(known.noun) && strings.EqualFold(text[i:end], known.noun) {
				s.toldSecret(known.role, i, end)
			}
		}
	}
}

// toldSecret reads on from the noun at text[nounStart:nounEnd].
func (s *scanner) toldSecret(r role, nounStart, nounEnd int) {
	text := clip(s.text, nounEnd)
	noun := text[nounStart:nounEnd]
	owner := wordBefore(text, nounStart)
	if r == roleMaybe && listed(owner, secretKeys) {
		r = roleSecret
	}
	if listed(owner, plainKeys) || (listed(owner, plainTokens) && r != rolePassword) {
		return
	}

	from, verb := valueAfterNoun(text, nounEnd)
	isFlag := at(text, nounStart-1) == '-' && verb != "is" // flags have their own reading
	if from == 0 || isFlag {
		return
	}

	// These words have other meanings ("the second pass is 3x slower"), unless somebody owns them.
	personal := listed(owner, " my our ") || listed(wordBefore(text, nounStart-len(owner)-1), " my our ")
	if listed(noun, " pass pin pwd ") && !personal && noun != "PIN" &&
		!listed(owner, " db admin root sudo wifi user ") {
		return
	}

	start, end, isQuoted := toldValue(text, from)
	if r == rolePassword && verb == "is" && !isQuoted && (personal || listed(noun, " passphrase ")) {
		if phraseEnd := passphraseEnd(text, start); phraseEnd > end {
			s.add(rulePhrase, start, phraseEnd)
			return
		}
	}

	value := text[start:end]
	if !couldBeSecret(value) || sameWords(noun, value) {
		return
	}

	var secret bool
	switch {
	case r == roleMaybe:
		secret = personal && looksGenerated(value)
	case r == roleSecret:
		secret = (looksGenerated(value) && !isPhrase(value)) || (personal && verb == "is" && looksChosen(value))
	case verb == "is" && isQuoted && text[start-1] != '`':
		secret = !isMessage(value) && !describesPassword(value)
	case verb == "is" && personal:
		secret = looksChosen(value) || (endsClause(text, end) && len(value) >= 6 && !describesPassword(value))
	case verb == "is":
		secret = looksChosen(value)
	default:
		// Without "is", what follows is often a name from the code: "pass the password to sha256sum".
		secret = looksChosen(value) && (isQuoted || kindsIn(value)&(upper|other) != 0 || endsInNumber(value)) &&
			kindsIn(value)&digit != 0
	}

	if secret {
		if end == len(text) { // the window cut it short
			_, end, _ = toldValue(s.text, from)
		}
		s.add(rulePhrase, start, end)
	}
}

// valueAfterNoun returns where the value starts, or 0 if the sentence tells none. verb is "is" if the sentence
// says outright what the secret is, and otherwise the word before the value, which may be none.
func valueAfterNoun(text string, i int) (start int, verb string) {
	for _, contraction := range [...]string{"'s ", "’s "} {
		if strings.HasPrefix(text[i:], contraction) {
			return skipAdverbs(text, i+len(contraction)), "is"
		}
	}
	if !blank.has(at(text, i)) {
		return 0, ""
	}

	next := blank.skip(text, i)
	for count := 0; count <= maxQualifierWords; count++ {
		i = blank.skip(text, i)
		end := (^space).skip(text, i)
		word := strings.TrimRight(text[i:end], ":,")

		switch {
		case listed(word, " is was "):
			return space.skip(text, skipAdverbs(text, end)), "is" // the value may be on the next line
		case listed(word, tellingVerbs) && !isPlainWord(text, end):
			return skipAdverbs(text, end), word
		case count == 0 && !listed(word, nounQualifiers):
			return next, ""
		case count > 0 && strings.HasSuffix(text[i:end], ":"):
			return skipAdverbs(text, end), ":"
		case word == "" || oneOf(text[end-1], ".,;!?"):
			return 0, ""
		}
		i = end
	}
	return 0, ""
}

// skipAdverbs returns where the value after a verb starts. After a colon that may be on the next line.
func skipAdverbs(text string, i int) int {
	for {
		gap := blank
		if at(text, i-1) == ':' {
			gap = space
		}
		i = gap.skip(text, i)

		end := (^space).skip(text, i)
		word := text[i:end]
		if word != ":" && word != "-" && word != "=" && !listed(strings.TrimRight(word, ":"), tellingAdverbs) {
			return i
		}
		i = end
	}
}

// toldValue returns the value at i, without its quotes or the sentence's punctuation.
func toldValue(text string, i int) (start, end int, isQuoted bool) {
	for _, pair := range [...][2]string{{"“", "”"}, {"‘", "’"}, {"**", "**"}} {
		rest, opened := strings.CutPrefix(clip(text, i)[i:], pair[0])
		if inside, _, closed := strings.Cut(rest, pair[1]); opened && closed && kindsIn(inside)&newline == 0 {
			start = i + len(pair[0])
			return start, start + len(inside), pair[0] != "**"
		}
	}
	if isQuote(at(text, i)) || at(text, i) == '\\' {
		if start, end, ok := quoted(text, i); ok {
			return start, end, true
		}
	}

	// A person's password may hold any sign, so only a gap or the end of the quoted text around it ends it.
	end = i
	for end < len(text) && text[end] > ' ' && !oneOf(text[end], "\"`") && !strings.HasPrefix(text[end:], `\n`) &&
		!strings.HasPrefix(text[end:], `\"`) {
		end++
	}
	trimmed := strings.TrimRight(text[i:end], ".,;:?)'")
	return i, i + len(trimmed), false
}

// looksChosen reports whether value has the digits or signs that tell a password from a word, a number or a name in
// code.
func looksChosen(value string) bool {
	bare := strings.TrimRight(value, "!")
	kinds := kindsIn(bare)

	switch {
	case len(bare) < 4, kinds&space != 0, isCall(value), oneOf(bare[0], `-\`), strings.Contains(bare, "://"):
		return false
	case digit.covers(bare):
		return true
	case kinds&letter == 0, isMeasure(bare), isEnvName(bare) && kinds&underscore != 0, isFileName(bare):
		return false
	case kinds&digit != 0:
		return !hasKeyword(bare)
	}
	return strings.ContainsAny(bare, "!@#$%^&*+") || looksGenerated(bare)
}

// isMeasure reports whether value is a number with its unit, such as 32-byte or 8chars.
func isMeasure(value string) bool {
	end := (digit | dash | plus).skip(value, 0)
	return end > 0 && listed(strings.TrimSuffix(value[end:], "s"),
		" bit byte char character digit letter word day hour min minute m ")
}

// isFileName reports whether value reads as a path or a place in one, such as auth/login.go:12.
func isFileName(value string) bool {
	name, _, _ := strings.Cut(value, ":")
	extension := name[strings.LastIndexByte(name, '.')+1:]
	return extension != name && listed(extension,
		" go py js ts tsx rs rb java md txt json yaml yml toml env sh conf cfg ini html ")
}

// hasKeyword reports whether value is built on a technical word, as base64-encoded and SHA-256 are.
func hasKeyword(value string) bool {
	const names = " 1password 2fa auth0 k8s s3 ec2 ipv4 ipv6 utf-16 sha-1 sha-256 sha-512 aes-256 aes256 x509 scram-sha-256 "
	head, _, _ := strings.Cut(value, "-")
	if kindsIn(head)&digit != 0 && (listed(head, keywords) || listed(head, names)) {
		return true
	}
	return listed(value, names) || (strings.HasSuffix(value, "ed") &&
		listed(value[:max(strings.LastIndexByte(value, '-'), 0)], names))
}

// describesPassword reports whether words say something about a password: "expired", "not working", "too short".
func describesPassword(words string) bool {
	first, _, _ := strings.Cut(strings.TrimRight(words, "!"), " ")
	if listed(first, passwordStates) || listed(first, keywords) || listed(first, " not too in ") {
		return true
	}
	if !(letter | dash).covers(first) {
		return false
	}

	//nolint:misspell // these are the ends of words
	for _, ending := range [...]string{"ed", "ing", "ble", "ly", "ive", "ful", "less", "ous", "ent", "ect"} {
		if hasSuffixFold(first, ending) {
			return true
		}
	}
	return false
}

// endsClause reports whether the sentence pauses at i, as it does after a password but not inside "is stored in".
func endsClause(text string, i int) bool {
	next := blank.skip(text, i)
	return next == i || !letter.has(at(text, next)) ||
		listed(text[next:letter.skip(text, next)], " and so but if then please ")
}

func endsInNumber(value string) bool { return digit.has(value[len(value)-1]) }

// isPlainWord reports whether the word after i has only letters.
func isPlainWord(text string, i int) bool {
	start := blank.skip(text, i)
	return letter.covers(text[start:(^space).skip(text, start)])
}

// wordBefore returns the word that ends one blank before i.
func wordBefore(text string, i int) string {
	if !blank.has(at(text, i-1)) {
		return ""
	}
	return text[(alnum|dash).skipBack(text, i-1) : i-1]
}
