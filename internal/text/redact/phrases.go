package redact

import "strings"

const rulePhrase = "password-phrase"

// phrases finds the secrets that follow fixed words, with no sign between: in
// SQL, in a .netrc file, after `aws configure set`, and in a Go MySQL address.
func (s *scanner) phrases() {
	for _, words := range [...]string{"PASSWORD '", "password '", "IDENTIFIED BY '", "identified by '"} {
		s.eachPlace(words, func(start, end int) {
			from, to, ok := quoted(s.text, end-1)
			if (ok && words[0]|0x20 == 'i') || (ok && lineHasAny(s.text, start, "USER ", "ROLE ", "user ", "role ")) {
				s.addPassword(from, to)
			}
		})
	}

	for _, words := range [...]string{" aws_secret_access_key ", " aws_session_token ", " password "} {
		s.eachPlace(words, func(start, end int) {
			to := bareEnd(clip(s.text, end), end)
			inNetrc := lineHasAny(s.text, start, "machine ", "default ") && lineHasAny(s.text, start, " login ")
			if (words[1] == 'a' && looksGenerated(s.text[end:to])) || (inNetrc && newline.has(at(s.text, to))) {
				s.addPassword(end, bareEnd(s.text, end))
			}
		})
	}

	for _, words := range [...]string{"@tcp(", "@unix("} {
		s.eachPlace(words, func(start, _ int) {
			before := s.text[max(start-window, 0):start]
			credentials := before[strings.LastIndexAny(before, " \t\n\"'`=")+1:]
			if _, password, ok := strings.Cut(credentials[strings.LastIndex(credentials, "//")+1:], ":"); ok {
				s.addPassword(start-len(password), start)
			}
		})
	}
}

func (s *scanner) eachPlace(words string, visit func(start, end int)) {
	for from := 0; ; {
		i := strings.Index(s.text[from:], words)
		if i < 0 {
			return
		}
		visit(from+i, from+i+len(words))
		from += i + len(words)
	}
}

func (s *scanner) addPassword(start, end int) {
	if value := s.text[start:end]; value != "" && isPassword(value) &&
		(!oneOf(value[0], "$%<[{") || mayStartPassword(value)) {
		s.add(rulePhrase, start, end)
	}
}

// lineHasAny looks at the line before i.
func lineHasAny(text string, i int, words ...string) bool {
	line := text[max(i-window, 0) : i+1]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	for _, word := range words {
		if strings.Contains(line, word) {
			return true
		}
	}
	return false
}
