package redact

import "strings"

const (
	// keywords are what code and settings put where a secret could stand.
	keywords = " true false null nil none undefined yes no on off empty unset required optional missing invalid incorrect expired" +
		" hidden masked redacted filtered removed omitted present provided enabled disabled default unknown auto todo tbd n/a" +
		" password passwd pass pwd secret token key value placeholder await new this self include inherit read write" +
		" string str text bytes int integer number float bool boolean any object char varchar error" +
		" int32 int64 uint8 uint32 uint64 i32 i64 u8 u32 u64 bytes32 uint8array secretstr secretstring securestring" +
		" base64 sha1 sha256 sha512 md5 argon2 argon2id bcrypt scrypt pbkdf2 utf-8 utf8 oauth2 "
	// proseWords follow the name of a flag or a header in a sentence.
	proseWords = " flag flags option options argument arguments parameter switch header and are was will can cannot must should" +
		" may not for with without when the that which from instead here only also requires takes has does via then but "
)

// isPlaceholder reports whether value stands for a secret without being one.
func isPlaceholder(value string) bool {
	if value == "" {
		return true
	}

	first := value[0]
	second := at(value, 1)
	last := value[len(value)-1]

	switch {
	case first == '$' && (oneOf(second, "{(") || isVariable(value[1:])),
		first == '%' && (last == '%' || oneOf(second, "({[") || (oneOf(second, "svq") && !alnum.has(at(value, 2)))),
		first == '<' && (last == '>' || second == '%'),
		first == '[' && last == ']',
		first == '{' && (last == '}' || second == '{'),
		first == '(' && last == ')',
		strings.HasPrefix(value, "__") && strings.HasSuffix(value, "__"),
		strings.Trim(value, "*xX.•…#_-?") == "":
		return true
	}

	for _, sign := range [...]string{SecretMarker, PrivateMarker, "${", "#{", "{{", "$(", "***", "...", "…"} {
		if strings.Contains(value, sign) {
			return true
		}
	}

	if !(letter | underscore | dash | blank).covers(value) {
		return false
	}

	return hasPrefixFold(value, "your") || (hasSuffixFold(value, "here") && isPhrase(value)) ||
		containsFold(value, "placeholder") || hasSuffixFold(value, "xxxx") ||
		(isEnvName(value) && strings.Contains(value, "_"))
}

// isVariable reports whether text, which followed a dollar sign, names a variable
// rather than continuing a password such as $up3rS3cret.
func isVariable(text string) bool {
	name := text[:word.skip(text, 0)]
	return name != "" && (isEnvName(name) || (len(name) == 1 && len(text) == 1) ||
		(kindsIn(strings.TrimRight(name, "0123456789"))&digit == 0 && !digit.has(name[0])))
}

// isPattern reports whether value is the source of a regular expression.
func isPattern(value string) bool {
	for _, sign := range [...]string{
		"[^", `\s*`, `\s+`, `\S+`, `\w+`, `\d+`, `\w{`, `\d{`, ".*", ".+", "(?", "a-z", "A-Z", "0-9]",
	} {
		if strings.Contains(value, sign) && (sign[1] != '-' || strings.Contains(value, "[")) {
			return true
		}
	}
	return false
}

// isLocation reports whether value says where a secret is kept.
func isLocation(value string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", "arn:", "env:", "file:"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	scheme := lower.skip(value, 0)
	return (scheme > 0 && strings.HasPrefix(value[scheme:], "://")) ||
		(letter.has(at(value, 0)) && strings.HasPrefix(value[1:], `:\`)) ||
		(at(value, 0) == '/' && !looksGenerated(value))
}

// isPhrase reports whether text is words and small numbers joined by punctuation,
// like learn-0-24-upgrade-notes.
func isPhrase(text string) bool {
	parts := 0
	for i := 0; i < len(text); i++ {
		end := alnum.skip(text, i)
		part := text[i:end]
		isWord := len(part) <= 15 && (upper.covers(part) || (letter.has(at(part, 0)) && lower.covers(part[1:])))
		if !isWord && (len(part) > 4 || !digit.covers(strings.TrimPrefix(part, "v"))) {
			return false
		}
		parts = parts + 1
		i = end
	}

	return parts > 1
}

// looksGenerated reports whether value has the length and the mix of a random key.
func looksGenerated(value string) bool {
	if len(value) < 16 || !(token68 | other).covers(value) {
		return false
	}

	// Words make long runs of one kind of character; random text keeps changing.
	changes := 0
	digits := 0
	previous := charset(0)

	for i := range len(value) {
		for _, kind := range [...]charset{digit, lower, upper} {
			if !kind.has(value[i]) {
				continue
			}
			if previous != 0 && previous != kind && (previous != upper || kind != lower) {
				changes++
			}

			previous = kind
			if kind == digit {
				digits++
			}
		}
	}

	return (digits > 0 && changes*5 >= len(value)) || changes*4 >= len(value) || isScrambled(value)
}

// isIdentifier reports whether value is a digest, a UUID or an id built on one.
func isIdentifier(value string) bool {
	tail := value[(hex|dash).skipBack(value, len(value)):]
	return len(tail) >= 12 || (hasPrefixFold(value, "sha") && strings.ContainsAny(value[:min(7, len(value))], "-:"))
}

// couldBeSecret makes the tests that hold wherever a value stands.
func couldBeSecret(value string) bool {
	return len(value) >= 3 && kindsIn(value)&(alnum|other) != 0 &&
		!isPlaceholder(value) && !listed(value, keywords) && !isPattern(value) && !isLocation(value)
}

// isSecretLiteral reports whether a value known to be data, not code or prose, is
// a secret when given to this name.
func isSecretLiteral(r role, name, value string) bool {
	value = clip(value, 0)
	if r == roleNone || !couldBeSecret(value) || sameWords(name, value) {
		return false
	}
	if kindsIn(value)&space != 0 {
		return r == rolePassword && !isMessage(value)
	}

	switch r {
	case rolePassword, roleSecret:
		return true
	case roleToken:
		return (len(value) >= 16 && !isPhrase(value)) ||
			(len(value) >= 6 && kindsIn(value)&digit != 0 && value[0] != '#')
	case roleMaybe:
		// A hex value under STRIPE_KEY is a secret; under "key" it is more often a digest.
		return len(value) >= 20 && looksGenerated(value) && (!isIdentifier(value) || isEnvName(name))
	}

	return false
}

// isMessage tells a label or an error about a password from a passphrase.
func isMessage(value string) bool {
	for w := range strings.FieldsSeq(value) {
		if containsFold(w, "password") ||
			listed(strings.TrimRight(w, ".!:"), " must should required invalid characters enter please cannot ") {
			return true
		}
	}
	return false
}
