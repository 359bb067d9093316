package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// sentence is the unit in which an episode is quoted. It is a passage that never ends in the middle of a thought.
type sentence struct {
	passage
	// line is where its line starts.
	line int
	// inTitle is set if the episode's title shows all of it.
	inTitle bool
	// fences counts the code fences before it in its turn, so it is odd inside a block of code.
	fences int
}

// sentences cuts an episode's summary and text into sentences. Labels of turns and code fences are part of none.
// The title shows the text from body to titleEnd.
func (cand *candidate) sentences(body, titleEnd int) []sentence {
	var sentences []sentence
	fences := 0

	for _, line := range cand.lines() {
		start := max(line.start, line.turn.start+line.turn.label)
		if line.start == line.turn.start {
			fences = 0
		}
		if text := strings.TrimSpace(cand.Text[min(start, line.end):line.end]); isFence(text) {
			fences++
			continue
		}

		hits := line.hits
		for start < line.end {
			rest := strings.TrimLeftFunc(cand.Text[start:line.end], unicode.IsSpace)
			if rest == "" {
				break
			}

			text := rest[:sentenceLength(rest)]
			s := sentence{line: line.start, fences: fences}
			s.start = line.end - len(rest)
			s.end = s.start + len(text)
			s.turn = line.turn
			s.question = strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")
			s.inTitle = s.start >= body && s.end <= titleEnd

			for ; len(hits) > 0 && hits[0].start < s.end; hits = hits[1:] {
				if hits[0].start >= s.start {
					s.hits = append(s.hits, hits[0])
				}
			}

			sentences = append(sentences, s)
			start = s.end
		}
	}

	return sentences
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1
}

// lines joins the passages of each line that may be quoted.
func (cand *candidate) lines() []passage {
	var lines []passage
	for i, p := range cand.passages {
		if cand.isMetadata(i) {
			continue
		}

		if len(lines) == 0 || cand.Text[p.start-1] == '\n' {
			lines = append(lines, passage{start: p.start, turn: p.turn})
		}

		line := &lines[len(lines)-1]
		line.end = p.end
		line.hits = append(line.hits, p.hits...)
	}
	return lines
}

// sentenceLength returns the length of the sentence that a line starts with.
func sentenceLength(line string) int {
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		if strings.ContainsRune("。？！", r) {
			return end
		}
		if !strings.ContainsRune(".?!", r) {
			continue
		}

		rest := strings.TrimLeft(line[end:], `"')*”`)
		if strings.HasPrefix(rest, " ") && (r != '.' || isFullStop(line[:i], rest)) {
			return len(line) - len(rest)
		}
	}
	return len(line)
}

// isFullStop tells the dot between two sentences from that of an abbreviation or of a list's number.
func isFullStop(before, after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " "))
	if unicode.IsLower(next) || !strings.ContainsFunc(before, unicode.IsLetter) {
		return false
	}

	switch strings.ToLower(before[strings.LastIndexAny(before, " (")+1:]) {
	case "e.g", "i.e", "vs", "cf":
		return false
	}
	return true
}
