package search

import "strings"

// turn is who is speaking in a transcript, whose lines start "name: ".
type turn struct {
	named bool // the query names the speaker
	user  bool
}

// next returns the turn after a line whose hits are known. start is where the line is in its text.
func (t turn) next(line string, start int, hits []hit) turn {
	const longestLabel = 32

	label, _, ok := strings.Cut(line[:min(len(line), longestLabel)], ": ")
	if !ok || strings.Count(label, " ") > 2 || strings.ContainsAny(label, "*#-`\"(") {
		return t
	}

	t.named = len(hits) > 0 && hits[0].end <= start+len(label)
	// Any other label may be part of what the user wrote, such as a pasted "Error: ".
	switch strings.ToLower(label) {
	case "user", "human":
		t.user = true
	case "assistant", "tool":
		t.user = false
	}
	return t
}

// emphasis is the factor by which a passage is more likely to hold the answer than its words say.
func (p *passage) emphasis() float64 {
	factor := 1.0
	if p.named {
		factor *= namedSpeakerEmphasis
	}
	if p.user {
		factor *= userEmphasis
	}
	if p.cued {
		factor *= cueEmphasis
	}
	if p.question {
		factor *= questionEmphasis
	}

	return factor
}
