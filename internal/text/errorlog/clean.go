package errorlog

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
	del    = 0x7f

	// maxRemnant bounds the look back for the "[" of a colour code such as "[38;2;255;255;255m".
	maxRemnant = 40
)

// StripANSI returns the log as a person would have read it on a terminal: without escape sequences (including those
// that lost their ESC byte on the way), overwritten progress output or control characters. Lines and tabs are kept,
// and the result is valid UTF-8.
func StripANSI(log string) string {
	if !utf8.ValidString(log) {
		log = strings.ToValidUTF8(log, "\uFFFD")
	}
	if hasControls(log) {
		log = stripControls(log)
	}
	if hasRemnants(log) {
		log = stripRemnants(log)
	}

	return log
}

// controlLen returns the size of the control character at s[i], or 0. Tab and newline do not count.
func controlLen(s string, i int) int {
	switch c := s[i]; {
	case c < ' ' && c != '\n' && c != '\t', c == del:
		return 1
	case c == 0xc2 && s[i+1] < 0xa0: // U+0080 to U+009F
		return 2
	}
	return 0
}

func hasControls(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c < ' ' || c >= del) && controlLen(s, i) > 0 {
			return true
		}
	}
	return false
}

func stripControls(s string) string {
	out := make([]byte, 0, len(s))
	lineStart := 0
	returned := false // the cursor went back, so the next visible text replaces the line

	for i := 0; i < len(s); {
		c := s[i]
		switch size := controlLen(s, i); {
		case c == escape:
			i = skipEscape(s, i)
		case c == '\b':
			_, last := utf8.DecodeLastRune(out[lineStart:])
			out = out[:len(out)-last]
			i++
		case size > 0:
			returned = returned || c == '\r'
			i += size
		case c == '\n':
			out = append(out, c)
			lineStart = len(out)
			returned = false
			i++
		default:
			if returned {
				if hasErrorLabel(out[lineStart:]) {
					out = append(out, '\n')
					lineStart = len(out)
				}
				out = out[:lineStart]
				returned = false
			}
			out = append(out, c)
			i++
		}
	}

	return string(out)
}

// hasErrorLabel spots an error that a progress bar was about to overwrite.
func hasErrorLabel(line []byte) bool {
	for _, label := range [...]string{"rror:", "ERROR", "fatal:"} {
		if bytes.Contains(line, []byte(label)) {
			return true
		}
	}
	return false
}

// skipEscape returns the position after the escape sequence at s[i]. A sequence never swallows a newline.
func skipEscape(s string, i int) int {
	i++
	if i == len(s) {
		return i
	}

	lastPrefix := byte('/')
	switch s[i] {
	case ']': // a title or a hyperlink, ended by BEL or by another sequence
		for i < len(s) && s[i] != bell && s[i] != escape && s[i] != '\n' {
			i++
		}
		return i
	case '[':
		lastPrefix = '?'
		i++
	}

	for i < len(s) && s[i] >= ' ' && s[i] <= lastPrefix {
		i++
	}
	if i < len(s) && s[i] > ' ' && s[i] < del {
		i++
	}
	return i
}

// hasRemnants looks for a colour code that cannot be ordinary text. Only then are doubtful ones, such as the "[5m"
// of "rate(x[5m])", taken for colour too.
func hasRemnants(s string) bool {
	for {
		at := strings.IndexByte(s, '[')
		if at < 0 {
			return false
		}

		s = s[at+1:]
		n := 0
		for n < len(s) && (isDigit(s[n]) || s[n] == ';') {
			n++
		}

		params := s[:n]
		rest := s[n:]
		switch {
		case hasAnyPrefix(s, "m[", "?25l", "?25h", "?1h", "?1l"):
			return true
		case strings.HasPrefix(rest, "K") && (params == "0" || params == "2"):
			return !strings.HasPrefix(rest, "KB")
		case strings.HasPrefix(rest, "m") && !continuesDuration(rest[1:]):
			if strings.Contains(params, ";") || params == "0" || params == "00" {
				return true
			}
			colour := n == 2 && (params[0] == '3' || params[0] == '9' || params[0] == '2')
			if colour && !strings.HasPrefix(rest, "m]") {
				return true
			}
		}
	}
}

// continuesDuration reports whether rest finishes a bracketed time after its "m", as in "[31ms]" or "[2m30s]".
func continuesDuration(rest string) bool {
	n := 0
	for n < len(rest) && n < 8 && (isDigit(rest[n]) || rest[n] == '.' || rest[n] == ' ') {
		n++
	}
	return strings.HasPrefix(rest[n:], "s]") || strings.HasPrefix(rest, "in]")
}

func stripRemnants(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if start := remnantStart(out, s[i], s[i+1:]); start >= 0 {
			if hasAnyPrefix(s[i:], "h=", "l>") { // the keypad mode is switched along with the cursor keys
				i++
			}
			out = trimSpelledEscape(out[:start])
		} else {
			out = append(out, s[i])
		}
	}

	return string(out)
}

// remnantStart returns where the sequence that final completes begins in out, or -1.
func remnantStart(out []byte, final byte, rest string) int {
	switch final {
	case 'm', 'K', 'G', 'A', 'J', 'h', 'l':
	default:
		return -1
	}

	at := len(out) - 1
	for at >= 0 && len(out)-at < maxRemnant && (isDigit(out[at]) || out[at] == ';' || out[at] == '?') {
		at--
	}
	if at < 0 || out[at] != '[' {
		return -1
	}

	params := out[at+1:]
	var ok bool
	switch {
	case final == 'h' || final == 'l':
		ok = len(params) > 1 && params[0] == '?'
	case len(params) > 0:
		ok = !continuesDuration(rest) && (final == 'm' || (len(params) == 1 && !strings.HasPrefix(rest, "B")))
	case final == 'm' || final == 'K':
		ok = !closesBracket(rest)
	}

	if !ok {
		return -1
	}
	return at
}

// closesBracket tells "[main]" and "a[m]" from a bare reset code.
func closesBracket(rest string) bool {
	n := strings.IndexAny(rest[:min(len(rest), maxRemnant)], "[]\n")
	return n >= 0 && rest[n] == ']'
}

// trimSpelledEscape drops an ESC byte that was written out as text.
func trimSpelledEscape(out []byte) []byte {
	for _, spelling := range [...]string{`\u001b`, `\u001B`, `\x1b`, `\x1B`, `\033`, `\e`, "^[", "␛", "\uFFFD"} {
		if trimmed, ok := bytes.CutSuffix(out, []byte(spelling)); ok {
			return trimmed
		}
	}
	return out
}
