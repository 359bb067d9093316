package errorlog

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
)

const (
	maxParsed     = 32 << 10 // a longer log is reduced to an excerpt first
	maxShown      = 180
	maxSearchText = 4 << 10
)

// Report is what Parse found in a log. It is safe for concurrent use.
type Report struct {
	log       string // cleaned
	lines     []line // without noise
	failure   failure
	signature string
	key       []*line // the lines of the failure, the most telling first

	phrasesOnce sync.Once
	phrases     map[uint64]struct{}
}

// Parse reads a log, a single error line or a question. It accepts any bytes.
func Parse(log string) *Report {
	r := &Report{log: Excerpt(log, maxParsed)}
	r.lines = readLines(r.log)
	if len(r.lines) > 0 {
		r.failure = findFailure(r.lines)
		r.key = r.failure.lines()
	}
	r.signature = r.sign()
	return r
}

// Signature returns a short hexadecimal hash that stays the same when the failure comes back in another folder, at
// another time or amid other output. It is empty only for a blank log.
func (r *Report) Signature() string { return r.signature }

func (r *Report) sign() string {
	var hashes []uint64
	for _, l := range r.key {
		hash := uint64(0)
		for _, w := range l.words {
			hash = chain(hash, w.hash)
			if w.role == subject && isUpper(w.text[0]) {
				hash++ // Config and config are two symbols
			}
		}
		hashes = append(hashes, hash)
	}

	// Parallel builds and tests report in any order.
	slices.Sort(hashes)
	identity := binary.BigEndian.AppendUint64(make([]byte, 0, 256), r.failure.values)
	for _, hash := range slices.Compact(hashes) {
		identity = binary.BigEndian.AppendUint64(identity, hash)
	}

	identity = append(identity, r.failure.site...)
	if len(hashes) == 0 {
		if strings.TrimSpace(r.log) == "" {
			return ""
		}
		identity = append(identity, strings.Join(strings.Fields(r.log), " ")...)
	}
	sum := sha256.Sum256(identity)
	return hex.EncodeToString(sum[:8])
}

// Headline returns the first real error line, or else the first non-blank line, in at most 180 bytes.
func (r *Report) Headline() string {
	if len(r.key) == 0 || r.key[0].kind == plain || r.key[0].kind < summary {
		first, _, _ := strings.Cut(strings.TrimSpace(r.log), "\n")
		return shorten(strings.TrimSpace(first))
	}
	lead := r.key[0]
	if lead.kind == title && isBanner(lead.body) {
		return r.failure.titleOfTest()
	}
	if f := &r.failure; lead == f.message && lead.introduces() && len(lead.words) <= 2 && f.details != nil {
		return shorten(lead.text + " " + f.details[0].text) // the error was wrapped after its label
	}
	return shorten(lead.text)
}

// ErrorLines returns the log without all but the failed test's name and the error itself: no source lines, no stack,
// no compared values and no other output. That is enough to know the error again, and is what may leave a project.
// It is empty if the log shows no error, since its first line may then be anybody's data.
func (r *Report) ErrorLines() string {
	f := &r.failure

	var lines []string
	for _, title := range f.titles {
		lines = append(lines, strings.Repeat(" ", title.indent)+shorten(title.text))
	}
	if f.message == nil || f.message.kind < summary || f.message.kind == plain {
		return strings.Join(lines, "\n")
	}

	indent := strings.Repeat(" ", f.message.indent)
	lines = append(lines, indent+shorten(f.message.text))
	if f.message.introduces() && len(f.message.words) <= 2 && f.details != nil {
		lines = append(lines, indent+"  "+shorten(f.details[0].text)) // the error was wrapped after its label
	}
	return strings.Join(lines, "\n")
}

// Symptoms returns up to n distinct lines, the most telling first, each in at most 180 bytes.
func (r *Report) Symptoms(n int) []string {
	var symptoms []string
	for _, l := range r.key {
		if text := shorten(l.text); len(symptoms) < n && !slices.Contains(symptoms, text) {
			symptoms = append(symptoms, text)
		}
	}

	if headline := r.Headline(); symptoms == nil && n > 0 && headline != "" {
		return []string{headline}
	}
	return symptoms
}

// shorten fits a line in maxShown bytes. It gives up padding and folders first, then whole words from the end.
func shorten(text string) string {
	if len(text) <= maxShown {
		return text
	}

	fields := strings.Fields(text)
	for i, field := range fields {
		if folder, _ := splitPath(field); len(folder) > len("…/") && isAbsolute(field) {
			fields[i] = "…" + field[len(folder)-1:]
		}
	}

	text = strings.Join(fields, " ")
	if len(text) <= maxShown {
		return text
	}

	text = truncate(text, maxShown-len("…"))
	if end := strings.LastIndexByte(text, ' '); end > maxShown/2 {
		text = text[:end]
	}
	return text + "…"
}

// SearchText returns the words of the telling lines, errors first, without their volatile parts, in at most 4 KB.
func (r *Report) SearchText() string {
	var text strings.Builder
	seen := make(map[uint64]bool)
	write := func(l *line) {
		if seen[l.hash] || len(l.words) == 0 {
			return
		}

		seen[l.hash] = true
		separator := "\n"
		for _, w := range l.words {
			if text.Len()+1+len(w.text) > maxSearchText {
				return
			}
			text.WriteString(separator)
			text.WriteString(w.text)
			separator = " "
		}
	}

	for _, l := range r.key {
		write(l)
	}
	if site := r.failure.site; site != "" {
		write(&line{words: []word{{text: site}}, hash: foldedHash(site)})
	}

	for _, least := range [...]kind{warning, plain} {
		for i := range r.lines {
			if r.lines[i].kind >= least {
				write(&r.lines[i])
			}
		}
	}

	if text.Len() == 0 {
		return r.Headline()
	}
	return text.String()[1:]
}

// HasErrors reports whether the text looks like the output of a failure, rather than a question or a remark.
func (r *Report) HasErrors() bool {
	for i := range r.lines {
		l := &r.lines[i]
		spoken := l.traits&personal != 0 || strings.HasSuffix(l.text, "?")
		marked := l.located || l.verdict || strings.Contains(l.text, ": ") || strings.Contains(l.text, `":`) ||
			l.has(code)

		switch l.kind {
		case title:
			if !isDigit(l.body[0]) || l.namesTest || l.nested {
				return true
			}
		case message, summary:
			if (l.traits&trouble != 0 && (marked || l.introduces() || (!spoken && l.has(subject)))) || l.place != 0 ||
				l.has(code) || l.body != l.text {
				return true
			}
		case complaint:
			if !spoken && (marked || (l.words[0].traits&(trouble|negation|expectation) != 0 && len(l.words) > 3)) {
				return true
			}
		case frame:
			if len(r.lines) > 1 {
				return true
			}
		}
	}
	return false
}
