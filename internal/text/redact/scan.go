package redact

import (
	"math/bits"
	"strings"
	"sync"
)

// window is how much of a candidate is read before it is accepted or dropped.
// Only accepted ones are read to their end, and never twice, so a scan is linear.
const window = 256

// A scanner collects the findings of one pass over a text.
type scanner struct {
	text  string
	found []Finding
	// How far vendor tokens, secrets known by their position and cookies have been read.
	tokenEnd, valueEnd, cookiesEnd int
}

func (p Patterns) scan(key, text string) []Finding {
	s := scanner{text: text}
	s.privateSpans()
	s.secrets()
	for _, pattern := range p {
		s.matches(pattern)
	}
	if key != "" {
		s.valueOf(key)
	}

	return merge(s.found)
}

// secrets runs every built-in detector of secrets.
func (s *scanner) secrets() {
	s.privateKeys()
	s.dispatch()
	s.phrases()
	s.toldSecrets()
	s.stdinSecrets()
}

func (s *scanner) add(rule string, start, end int) {
	s.found = append(s.found, Finding{rule, start, end})
}

// addValue records a secret known by its position, under its vendor's name if it has one.
func (s *scanner) addValue(rule string, start, end int) {
	if vendor := vendorOf(s.text[start:end]); vendor != "" {
		rule = vendor
	}
	s.add(rule, start, end)
	s.valueEnd = end
}

// A prefixFilter tells from three bytes what could start there. Each bit stands
// for a few vendor formats, except the last two.
type prefixFilter [3][256]uint64

const (
	formatBits = 62
	signBit    = uint64(1) << formatBits // punctuation that introduces a value
	cueBit     = signBit << 1            // letters that do
)

var filter = sync.OnceValue(func() *prefixFilter {
	var f prefixFilter
	allow := func(prefix string, bit uint64) {
		for i := range f {
			if i < len(prefix) {
				f[i][prefix[i]] |= bit
				continue
			}
			for c := range f[i] {
				f[i][c] |= bit
			}
		}
	}

	for i := range formats {
		allow(formats[i].prefix, 1<<(i%formatBits))
	}
	for _, sign := range []string{"=", ":", "-", "<", ",", "||", "??"} {
		allow(sign, signBit)
	}
	for _, cue := range []string{"Bearer", "ENV", "7Q~", "8Q~"} {
		allow(cue, cueBit)
	}

	return &f
})

func (f *prefixFilter) candidates(text string, i int) uint64 {
	return f[0][text[i]] & f[1][text[i+1]] & f[2][text[i+2]]
}

// dispatch walks the text once, and hands the few promising places to a detector.
func (s *scanner) dispatch() {
	f := filter()
	text := s.text
	for i := 0; i < len(text)-2; i++ {
		hits := f.candidates(text, i)
		if hits == 0 {
			continue
		}
		if hits&(signBit|cueBit) != 0 && i >= s.valueEnd {
			s.position(i)
		}

		if hits&^(signBit|cueBit) != 0 && i >= s.tokenEnd && startsWord(text, i) {
			if format, start, end := matchFormat(text, i, hits); format != nil {
				s.add(format.rule, start, end)
				s.tokenEnd = end
			}
		}
	}
}

// position looks for a secret that the sign or cue at i points to.
func (s *scanner) position(i int) {
	switch rest := s.text[i:]; {
	case rest[0] == ',':
		s.setterCall(i)
	case rest[0] == '|', rest[0] == '?':
		s.fallback(i)
	case rest[0] == '-':
		s.flag(i)
	case rest[0] == '<':
		s.element(i)
	case strings.HasPrefix(rest, "://"):
		s.urlPassword(i + len("://"))
	case strings.HasPrefix(rest, `:\/\/`):
		s.urlPassword(i + len(`:\/\/`))
	case strings.HasPrefix(rest, ":AA") && digit.has(at(s.text, i-1)):
		s.telegramToken(i)
	case rest[0] == ':', rest[0] == '=':
		s.assignment(i)
	case strings.HasPrefix(rest, "Bearer "):
		s.bearer(i)
	case strings.HasPrefix(rest, "ENV "):
		s.dockerEnv(i + len("ENV "))
	case rest[1:3] == "Q~":
		s.azureSecret(i)
	}
}

// matchFormat tries the formats that the filter left as candidates at i.
func matchFormat(text string, i int, hits uint64) (f *format, start, end int) {
	for hits &^= signBit | cueBit; hits != 0; hits &= hits - 1 {
		for n := bits.TrailingZeros64(hits); n < len(formats); n += formatBits {
			if start, end, ok := formats[n].match(text, i); ok {
				return &formats[n], start, end
			}
		}
	}
	return nil, 0, 0
}

// vendorOf returns the rule of the token that value starts with, or "".
func vendorOf(value string) string {
	if len(value) < 3 {
		return ""
	}
	if f, _, _ := matchFormat(value, 0, filter().candidates(value, 0)); f != nil {
		return f.rule
	}
	return ""
}

// startsWord reports whether a word can start at i. The last letter of an escape
// (\n, \u0022, %3D, a colour code) does not belong to the word after it.
func startsWord(text string, i int) bool {
	if !alnum.has(at(text, i-1)) || at(text, i-2) == '\\' || at(text, i-3) == '%' {
		return true
	}
	if at(text, i-6) == '\\' && text[i-5] == 'u' {
		return true
	}
	if text[i-1] != 'm' {
		return false
	}

	j := i - 2
	for j > i-16 && (digit.has(at(text, j)) || at(text, j) == ';') {
		j--
	}
	return at(text, j) == '['
}
