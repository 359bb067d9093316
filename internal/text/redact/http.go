package redact

import "strings"

// urlPassword looks at the user:password@ of a URL whose authority starts at i.
func (s *scanner) urlPassword(i int) {
	text := s.text
	colon := -1
	host := -1
	inPassword := false

authority:
	for j := i; j < min(len(text), i+8*window); j++ {
		switch c := text[j]; {
		case c == '@':
			host = j
			inPassword = false // the last one, because people leave an @ in a password unescaped
		case c == ':' && strings.HasPrefix(text[j:], "://"), c <= ' ', isQuote(c), c == '\\':
			break authority
		case c == ':' && colon < 0:
			colon = j
		case oneOf(c, "/?#,"):
			// They leave these unescaped too, but after a host or a port the authority is over.
			// A fragment straight after a host is rarer than a password with both @ and #.
			inPassword = inPassword || c == '#'
			if (host >= 0 && !inPassword) || colon < 0 || text[i] == '[' || isPort(text[colon+1:j]) {
				break authority
			}
		}
	}

	switch {
	case host < 0:
	case colon < 0 || colon >= host-1:
		// Some services take a token in place of the user's name.
		if user := strings.TrimSuffix(text[i:host], ":"); len(user) >= 20 && base64URL.covers(user) &&
			looksGenerated(user) {
			s.addValue("url-password", i, i+len(user))
		}
	case isPassword(text[colon+1 : host]):
		s.addValue("url-password", colon+1, host)
	}
}

func isPort(text string) bool { return digit.covers(text) || isPlaceholder(text) }

// isPassword judges a value that stands where only a password can.
func isPassword(value string) bool {
	value = clip(value, 0)
	return !isPlaceholder(value) && !isPattern(value) && !listed(value, " password passwd pass pwd token ")
}

// authorization looks at the value of an Authorization header, which starts at i.
func (s *scanner) authorization(i int) {
	for stop := i + 4; i < stop && (isQuote(at(s.text, i)) || oneOf(at(s.text, i), `\[`)); {
		i++
	}
	if start, end, ok := credential(s.text, i); ok {
		s.addValue("authorization", start, end)
	}
}

// credential returns the secret part of a header value such as "Bearer abc" at i.
func credential(text string, i int) (start, end int, ok bool) {
	near := clip(text, i)
	scheme := letter.skip(near, i)
	hasScheme := blank.has(at(near, scheme)) &&
		listed(near[i:scheme], " bearer basic token bot apikey key negotiate ntlm ssws oauth ")
	if hasScheme {
		i = blank.skip(near, scheme)
	}

	end = credentialEnd(near, i)
	value := near[i:end]
	switch {
	case !couldBeSecret(value), oneOf(at(near, end), "([{*…"), strings.HasPrefix(near[end:], "..."):
		return 0, 0, false
	case looksGenerated(value):
	case !hasScheme, isField(value), listed(value, proseWords),
		strings.HasSuffix(value, "=") && lower.covers(value[:len(value)-1]), // a parameter, as in realm="…"
		lower.covers(value) && len(value) < 16 && !isQuote(at(near, end)):
		return 0, 0, false
	}

	return i, credentialEnd(text, i), true
}

func credentialEnd(text string, i int) int {
	end := i
	for token68.has(at(text, end)) || (end > i && oneOf(at(text, end), ":|%")) {
		end++
	}
	for end > i && oneOf(text[end-1], ".:") {
		end--
	}
	return end
}

// bearer looks for a token after the word Bearer at i, outside any header.
func (s *scanner) bearer(i int) {
	if start, end, ok := credential(clip(s.text, i), i); ok && start > i && looksGenerated(s.text[start:end]) {
		s.addValue("authorization", start, credentialEnd(s.text, start))
	}
}

// cookies looks at the name=value pairs of a Cookie or Set-Cookie header at i.
func (s *scanner) cookies(i int) {
	text := s.text
	if isQuote(at(text, i)) {
		i++
	}

	for i >= s.cookiesEnd {
		sign := nameChars.skip(clip(text, i), i)
		if sign == i || at(text, sign) != '=' {
			return
		}

		end := sign + 1
		for token68.has(at(text, end)) || at(text, end) == '%' {
			end++
		}

		s.cookiesEnd = end
		name := text[i:sign]
		value := clip(text[:end], sign+1)[sign+1:]
		if couldBeSecret(value) && (looksGenerated(value) || containsFold(name, "sess") || roleOf(name) >= roleToken) {
			s.addValue("cookie", sign+1, end)
		}
		if at(text, end) != ';' {
			return
		}

		i = blank.skip(text, end+1)
	}
}
