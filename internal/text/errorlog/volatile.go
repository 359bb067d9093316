package errorlog

import "strings"

// isMeasure reports whether a word that starts with a digit is a number, time, date, size or address, as opposed to
// a name such as "2fa".
func isMeasure(word string) bool {
	if hasAnyPrefix(word, "0x", "0X") {
		return true
	}

	for i := 0; i < len(word); {
		start := i
		for i < len(word) && (isLetter(word[i]) || word[i] >= 0x80) {
			i++
		}
		if i == start {
			i++
		} else if traitsOf(word[start:i])&(unit|calendar) == 0 {
			return false
		}
	}

	return true
}

// isRandom reports whether a run of letters and digits was generated: a hash, an id or a temporary name.
func isRandom(run string) bool {
	digits := 0
	switches := 0
	hex := true

	for i := range len(run) {
		if isDigit(run[i]) {
			digits++
		} else if lower(run[i])-'a' >= 6 {
			hex = false
		}
		if i > 0 && isDigit(run[i]) != isDigit(run[i-1]) {
			switches++
		}
	}

	return (hex && ((digits > 0 && len(run) >= 6) || len(run) >= 8)) || (len(run) >= 8 && switches >= 4)
}

const uuidLen = 36

func startsWithUUID(s string) bool {
	return len(s) >= uuidLen && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' &&
		strings.Trim(s[:uuidLen], "0123456789abcdefABCDEF-") == ""
}

// stablePart removes generated ids and counters from a word that has digits: "worker-17" becomes "worker-", while
// "psycopg2" and "test_case_2" stay. A quoted word keeps its short numbers, since they name a tag or a branch.
func stablePart(word string, quoted bool) string {
	var buf [64]byte
	out := buf[:0]
	for i := 0; i < len(word); {
		if startsWithUUID(word[i:]) {
			i += uuidLen
			continue
		}

		if !isAlnum(word[i]) {
			out = append(out, word[i])
			i++
			continue
		}

		start := i
		for i < len(word) && isAlnum(word[i]) {
			i++
		}

		run := word[start:i]
		name := strings.TrimRight(run, "0123456789")
		before := byteAt(word, start-1)

		switch {
		case isRandom(run):
		case len(run)-len(name) >= 4:
			if i < len(word) && name == "" {
				quoted = false // the numbers after a year are a date
			}
			if !isRandom(name) && !isDigit(run[0]) {
				out = append(out, name...)
			}
		case isDigit(run[0]) && isMeasure(run), name == "v" && byteAt(word, i) == '.':
			if (before == '_' && name == "") || (quoted && before != '-') {
				out = append(out, run...)
			}
		default:
			out = append(out, run...)
		}
	}

	if len(out) == len(word) {
		return word
	}
	return strings.Trim(string(out), "-._@/+")
}

func isSeparator(c byte) bool { return c == '/' || c == '\\' }

func isAbsolute(path string) bool {
	return isSeparator(path[0]) || path[0] == '~' || path[0] == '$' || byteAt(path, 1) == ':'
}

// splitPath separates the last element of a path from its folder.
func splitPath(path string) (folder, base string) {
	end := len(path)
	for end > 0 && isSeparator(path[end-1]) {
		end--
	}
	start := end
	for start > 0 && !isSeparator(path[start-1]) {
		start--
	}
	return path[:start], path[start:end]
}

// isFileName reports whether a name ends in a file extension. Host names do not count.
func isFileName(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	extension := name[dot+1:]
	switch extension {
	case "", "com", "org", "net", "io", "dev", "internal", "local":
		return false
	}
	return dot >= 0 && len(extension) <= 6 && (isLower(extension[0]) || (len(extension) == 1 && isUpper(extension[0])))
}

// isTemporary recognises the names that mktemp and its kin make up.
func isTemporary(folder, base string) bool {
	stem, _, _ := strings.Cut(base, ".")
	if hasAnyPrefix(base, "tmp", ".tmp") && len(base) >= 9 && (len(stem) >= 9 || !isFileName(base)) {
		return true
	}
	if !hasAnySuffix(folder, "/tmp/", "/T/", `\Temp\`) {
		return false
	}
	return (len(stem) == 8 && strings.HasPrefix(stem, "cc")) ||
		(len(stem) >= 6 && (strings.ContainsAny(base, "0123456789") || strings.ToLower(base[1:]) != base[1:]))
}

// hasPosition reports whether the text after a name gives a line in it, in any of the usual spellings.
func hasPosition(name, after string) bool {
	if after == "" {
		return false
	}

	digits := countDigits(after[1:])
	if (after[0] == ':' && digits > 0 && byteAt(after, digits+1) == ':' && !isDigit(name[0]) && isUpper(name[0])) ||
		hasAnyPrefix(after, ": line ", ":(.") {
		return true
	}
	if !isFileName(name) {
		return (name == "sh" || name == "bash") && hasAnyPrefix(after, ": ") && countDigits(after[2:]) > 0
	}

	switch after[0] {
	case ':':
		return digits > 0 || hasAnyPrefix(after, ":[", ":line ") ||
			(byteAt(after, 1) == ' ' && startsWithPosition(after[2:]))
	case '(':
		return digits > 0
	case ' ':
		return hasAnyPrefix(after, " line ", " on line ") || startsWithPosition(after[1:]) ||
			(byteAt(after, 1) == '(' && startsWithPosition(after[2:]))
	}

	return hasAnyPrefix(after, `", line `, ", line ")
}

// startsWithPosition recognises "12:", "12:5" and "12,5".
func startsWithPosition(s string) bool {
	n := countDigits(s)
	return n > 0 && (byteAt(s, n) == ':' || (byteAt(s, n) == ',' && isDigit(byteAt(s, n+1))))
}
