package redact

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

// Credentials is Find for stopping a commit, where a false alarm costs more than a removed word does: it keeps only
// what is very likely a live secret. Nothing that it decides has a say in what Find removes.
func Credentials(text string) []Finding {
	// Each finding is judged before any are joined, so that a harmless one cannot hide a secret that it overlaps.
	s := scanner{text: text}
	s.secrets()
	found := slices.Concat(s.found, Patterns(nil).scanUncoloured("", text))

	return merge(slices.DeleteFunc(found, func(f Finding) bool { return !candidateAt(text, f).isLive() }))
}

// A candidate is a finding with the text around it.
type candidate struct {
	rule, value   string
	before, after string
}

func candidateAt(text string, f Finding) candidate {
	const reach = 2 * window
	return candidate{
		rule:   f.Rule,
		value:  text[f.Start:f.End],
		before: text[max(0, f.Start-reach):f.Start],
		after:  text[f.End:min(len(text), f.End+reach)],
	}
}

func (c candidate) isLive() bool {
	switch c.rule {
	case RulePrivate, "cookie":
		return false
	case rulePrivateKey:
		return c.hasKeyMaterial()
	case ruleAssignment, ruleFlag, rulePhrase, ruleStdin, "authorization", "url-password":
		return c.isRandom() && !isStandIn(c.value) && !c.isPublicValue() && !c.isSealed()
	case "jwt":
		return !isExample(c.value) && isLiveJWT(c.value)
	case "google-api-key":
		return !isExample(c.value) && !c.isGoogleClientKey()
	}
	return !isExample(c.value)
}

// name returns the name that the value is given to, also across the markup of a property list or a manifest.
func (c candidate) name() string {
	before := c.before
	for _, markup := range [...]string{"<string>", "</key>", " android:value", " value"} {
		before = strings.TrimSuffix(strings.TrimRight(before, " \t\r\n\"'`\\=:|?"), markup)
	}

	end := (^nameChars).skipBack(before, len(before))
	return strings.TrimPrefix(before[nameChars.skipBack(before, end):end], "process.env.")
}

// isRandom reports whether a value that is known just by its position is long, and made by a generator.
func (c candidate) isRandom() bool {
	if !looksGenerated(c.value) || isPhrase(c.value) || isEscapedText(c.value) || hasFileExtension(c.value) {
		return false
	}

	// Passwords are made of small letters alone, but a token like that comes from a hand on the keyboard.
	if c.rule == ruleAssignment && lower.covers(c.value) && roleOf(c.name()) != rolePassword {
		return false
	}

	// A name with a number in it, as in toUint8Array(bytes), changes its kind of character as often as a key does.
	nameEnd := (word | dot).skip(c.value, 1)
	if !isQuote(at(c.before, len(c.before)-1)) && oneOf(at(c.value, nameEnd), "({[") {
		return oddShare(c.value) >= 0.4
	}
	return oddShare(c.value) >= 0.25 || (hex | dash).covers(c.value)
}

// isEscapedText reports whether a value is mostly \u escapes, as translations are in JSON and in properties files.
func isEscapedText(value string) bool { return 2*len(`\u0000`)*strings.Count(value, `\u`) > len(value) }

func hasFileExtension(value string) bool {
	extension := strings.TrimPrefix(path.Ext(value), ".")
	return listed(extension, " json yaml yml xml txt csv pdf png jpg jpeg gif svg webp zip gz pem crt key p12 jks ")
}

// hasKeyMaterial tells a private key from a manual's stand-in, which has no line of a key's length, or trails off
// within its first line.
func (c candidate) hasKeyMaterial() bool {
	const armourAndOneLine = 100
	if len(c.value) < armourAndOneLine && hasAnyPrefix(c.after, "...", "…") {
		return false
	}

	runs := strings.FieldsFunc(c.value, func(r rune) bool { return r > 127 || !base64Std.has(byte(r)) })
	return slices.ContainsFunc(runs, func(run string) bool { return len(run) >= keyLineMin })
}

// isExample reports whether a value says so, or has had a part taken out.
func isExample(value string) bool { return containsAny(value, "example", "xxxxxx", "...") }

// isStandIn reports whether a value says that it is made up, or counts up as no generator does.
// Base64 is read too, since that is how Kubernetes has every value written.
func isStandIn(value string) bool {
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err == nil && (nameChars | space).covers(string(decoded)) {
		value = string(decoded)
	}

	firstWord := value[:alnum.skip(value, 0)]
	return isExample(value) || listed(firstWord, " fake mock my your ") ||
		(listed(firstWord, " test ") && isPhrase(strings.TrimSpace(value))) ||
		containsAny(value, "sample", "dummy", "changeme", "change-me", "change_me", "placeholder", "testtest") ||
		containsAny(value, "12345678", "abcdefgh", "abcd1234", "abc123")
}

// containsAny reports whether text holds any of the parts, in any letter case.
func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return containsFold(text, part) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
