package search

import "strings"

// role is who speaks in a transcript, whose turns start "user: ", "assistant: " or "tool: ".
type role uint8

const (
	roleNone role = iota
	roleUser
	roleAssistant
	roleTool
)

// turn is one contribution to a transcript. A text without labels is one turn of no role.
type turn struct {
	role  role
	start int
	// label is the length of the label that it starts with.
	label int
}

// next returns the turn that a line belongs to, if the line before it belongs to t. start is where the line is in its text.
func (t turn) next(line string, start int) turn {
	const longestLabel = len("assistant: ")

	name, _, ok := strings.Cut(line[:min(len(line), longestLabel)], ": ")
	if !ok {
		return t
	}

	label := len(name) + len(": ")
	switch strings.ToLower(name) {
	case "user", "human":
		return turn{roleUser, start, label}
	case "assistant":
		return turn{roleAssistant, start, label}
	case "tool":
		return turn{roleTool, start, label}
	}

	// Any other label is part of what was written, such as a pasted "Error: ".
	return t
}

// emphasis is the factor by which a passage is more likely to hold the answer than its words say.
func (p *passage) emphasis() float64 {
	factor := 1.0
	if p.turn.role == roleUser {
		factor *= userEmphasis
	}
	if p.question {
		factor *= questionEmphasis
	}

	return factor
}

// Turn is one contribution to a transcript, as the bytes from Start to End. Its label is not among them.
type Turn struct {
	// Speaker is "user", "assistant" or "tool", or "" for a text without labels.
	Speaker    string
	Start, End int
}

// Turns divides an episode's text where the speaker's label starts a line.
func Turns(text string) (turns []Turn) {
	speakers := [...]string{roleUser: "user", roleAssistant: "assistant", roleTool: "tool"}

	var current turn
	at := 0
	for line := range strings.Lines(text) {
		next := current.next(line, at)
		if next != current || at == 0 {
			turns = append(turns, Turn{Speaker: speakers[next.role], Start: at + next.label})
		}

		current = next
		at += len(line)
		turns[len(turns)-1].End = at
	}
	return turns
}
