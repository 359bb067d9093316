package redact

import "strings"

const (
	rulePrivateKey = "private-key"
	// keyLineMin is the shortest run of base64 that is taken for a line of a key.
	keyLineMin = 20
	// keyBlockMax is more than the largest armoured key, escapes and indentation included.
	keyBlockMax = 32 << 10
)

// privateKeys finds PEM, OpenSSH and PGP private keys, also with either end cut off.
// An armour line with no key material beside it is only a mention, and stays.
func (s *scanner) privateKeys() {
	for line, ok := nextArmour(s.text, 0); ok; {
		next, more := nextArmour(s.text, line.end)
		switch {
		case !line.begins:
			if start := keyLinesBefore(s.text, line.start); start < line.start {
				s.add(rulePrivateKey, start, line.end)
			}
		case more && !next.begins && isKeyBody(s.text[line.end:next.start]):
			s.add(rulePrivateKey, line.start, next.end)
			next, more = nextArmour(s.text, next.end)
		default:
			if end := keyLinesAfter(s.text, line.end); end > line.end {
				s.add(rulePrivateKey, line.start, end)
			}
		}

		line = next
		ok = more
	}
}

// An armour is the BEGIN or END line of a private key.
type armour struct {
	start, end int
	begins     bool
}

func nextArmour(text string, from int) (armour, bool) {
	const label = "PRIVATE KEY"
	for i := from; ; {
		next := strings.Index(text[i:], label)
		if next < 0 {
			return armour{}, false
		}

		title := max(from, (upper|digit|blank).skipBack(text, i+next))
		i += next + len(label)
		if strings.HasPrefix(text[i:], " BLOCK") {
			i += len(" BLOCK")
		}

		name := strings.TrimLeft(text[title:i], " ")
		begins := strings.HasPrefix(name, "BEGIN ")
		closed := (dash | blank).skip(text[:min(len(text), i+5)], i)
		if (begins || strings.HasPrefix(name, "END ")) && strings.HasSuffix(text[:title], "---") &&
			strings.Contains(text[i:closed], "---") {
			return armour{max(from, title-5, dash.skipBack(text, title)), closed, begins}, true
		}
	}
}

// isKeyBody reports whether what stands between two armour lines is a key rather
// than prose or a pattern.
func isKeyBody(body string) bool {
	if len(body) > keyBlockMax {
		return false
	}

	runs := 0
	longest := 0
	for i := skipKeyGap(body, 0); i < len(body); i = skipKeyGap(body, i) {
		end := base64Std.skip(body, i)
		runs = runs + 1
		longest = max(longest, end-i)
		i = max(end, i+1)
	}
	onOwnLines := newline.has(at(body, 0)) || at(body, 0) == '\\'
	return longest >= keyLineMin || (onOwnLines && runs <= 4 && longest >= 4 && !strings.ContainsAny(body, "<[{$ "))
}

// skipKeyGap skips what can stand between two lines of a key: line breaks, real
// or escaped, and the quoting and comment signs of the file around it.
func skipKeyGap(text string, i int) int {
	for i < len(text) {
		switch c := text[i]; {
		case c == '\\' && oneOf(at(text, i+1), "nrt"):
			i += 2
		case space.has(c), oneOf(c, `\"',>#`), c == '+' && space.has(at(text, i+1)):
			i++
		default:
			return i
		}
	}
	return i
}

// keyLinesAfter returns where the key material that follows a BEGIN line ends.
func keyLinesAfter(text string, end int) int {
	i := skipKeyGap(text, end)
	for range 8 {
		name, _, ok := strings.Cut(clip(text, i)[i:], ": ")
		if !ok || !listed(name, " proc-type dek-info version comment charset ") {
			break
		}
		for stop := len(clip(text, i)); i < stop && !newline.has(text[i]) && text[i] != '\\'; {
			i++
		}
		i = skipKeyGap(text, i)
	}

	for {
		next := base64Std.skip(text, i)
		if next-i < keyLineMin {
			// The line where the cut fell is short, but unlike a word of prose nothing follows it.
			last := oneOf(at(text, next), "\r\n\\\"'") || strings.HasPrefix(text[next:], "...") ||
				strings.HasPrefix(text[next:], "…")
			if last && next > i && looksEncoded(text[i:next]) {
				return next
			}
			return end
		}

		end = next
		i = skipKeyGap(text, next)
	}
}

// looksEncoded reports whether a short run of base64 is unlike a word.
func looksEncoded(run string) bool {
	return len(run) >= 4 && kindsIn(run[1:])&^lower != 0 && kindsIn(run)&lower != 0
}

// keyLinesBefore returns where the key material that precedes an END line starts.
func keyLinesBefore(text string, armourStart int) int {
	start := armourStart
	for i, line := armourStart, 0; ; line++ {
		end := space.skipBack(text, i)
		if strings.HasSuffix(text[:end], `\n`) {
			end -= 2
		}

		i = base64Std.skipBack(text, end)
		if at(text, i-1) == '\\' && i < end {
			i++
		}

		switch {
		case end-i >= 2*keyLineMin:
			start = i
		case line > 0 || i == end: // only a key's last line is short
			return start
		}
	}
}
