package redact

import "strings"

// A role is what a name says about the value given to it.
type role uint8

const (
	roleNone     role = iota
	roleMaybe         // key, sig, auth: secret if the value looks generated
	roleToken         // a bare "token", which parsers have too
	roleSecret        // api_key, client_secret, access_token
	rolePassword      // chosen by a person, so it can look like anything
	roleAuthorization
	roleCookie
)

const (
	// nameSuffixes say which copy of a secret a name means, as in API_KEY_PROD.
	nameSuffixes = " prod production dev development staging test live local old new value b64 base64 "
	// secretKeys are the words that make the "key" after them a secret.
	secretKeys = " api access secret private priv signing encryption master account role auth app client license subscription admin service deploy "
	// plainKeys and plainTokens are the words that make it harmless.
	plainKeys   = " cache primary foreign public pub publishable partition sort idempotency object row unique dedupe dedup lookup hash host gpg "
	plainTokens = " page next prev continuation cursor sync cancel cancellation pad eos bos unk sep cls mask start end stop last first current unexpected invalid unknown expected illegal design per max "
	// switches turn a name into a yes-or-no setting, as in --no-password.
	switches = " no ask prompt has is use show hide forgot with without require "
)

// roleOf judges a name in any convention: DB_PASSWORD, apiKey, x-api-key, db.pass.
func roleOf(name string) role {
	rest, last := cutLastWord(name)
	if rest != "" && listed(last, nameSuffixes) {
		rest, last = cutLastWord(rest)
	}

	// Nearly every name is ruled out by its last two letters.
	if len(last) < 2 || !listed(last[len(last)-2:], " rd wd se de ss pw en ey et ta th al ls ig re at on ie ") {
		return roleNone
	}

	_, before := cutLastWord(rest)
	switch {
	case hasSuffixFold(last, "password"), hasSuffixFold(last, "passwd"), listed(last, " passphrase passcode pwd "):
		if listed(before, switches) {
			return roleNone
		}
		return rolePassword
	case listed(last, " pass pw "):
		if before != "" && (isEnvName(name) || listed(before, " db database smtp mail admin user root auth proxy ")) {
			return rolePassword
		}
		return roleMaybe
	case strings.EqualFold(last, "token"):
		switch {
		case listed(before, plainTokens):
			return roleNone
		case before == "" && !isEnvName(name):
			return roleToken
		}
		return roleSecret
	case strings.EqualFold(last, "key"):
		switch {
		case listed(before, plainKeys):
			return roleNone
		case listed(before, secretKeys):
			return roleSecret
		}
		return roleMaybe
	case hasSuffixFold(last, "secret"), hasSuffixFold(last, "token"), hasSuffixFold(last, "apikey"),
		listed(last, " accesskey secretkey privatekey authkey appkey "),
		hasSuffixFold(name, "secret_key_base"), hasSuffixFold(name, "client-key-data"):
		return roleSecret
	case listed(last, " auth credential credentials sig signature pat "):
		return roleMaybe
	case strings.EqualFold(last, "authorization"):
		return roleAuthorization
	case strings.EqualFold(last, "cookie"):
		return roleCookie
	}

	return roleNone
}

// cutLastWord splits off the last word of a name, ignoring a number after it.
func cutLastWord(name string) (rest, last string) {
	if hasSuffixFold(name, "_b64") || hasSuffixFold(name, "_base64") {
		i := strings.LastIndexByte(name, '_')
		return name[:i], name[i+1:]
	}

	end := (^letter).skipBack(name, len(name))
	start := lower.skipBack(name, end)
	if start == end {
		start = upper.skipBack(name, end)
	} else if upper.has(at(name, start-1)) {
		start--
	}
	return name[:start], name[start:end]
}

// isEnvName reports whether name is spelled like an environment variable.
func isEnvName(name string) bool {
	return upper.has(at(name, 0)) && (upper | digit | underscore).covers(name)
}

// sameWords reports whether two names differ only in convention, as apiKey and API_KEY do.
func sameWords(a, b string) bool {
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		i = (nameChars &^ alnum).skip(a, i)
		j = (nameChars &^ alnum).skip(b, j)
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if a[i]|0x20 != b[j]|0x20 {
			return false
		}
	}
}
