package audience

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
)

// PurgedTurn is the turn in which an agent proposed something that was purged. Its prompt and its reply may say the
// same in other words. They may also be everyday words, so they are erased in their own session alone.
type PurgedTurn struct {
	Session string
	// Asked is the time of the prompt's observation.
	Asked db.Time
	// opening recognises the prompt in a transcript.
	opening PurgedText
}

const (
	purgedTurnTopic = "turn"
	// openingWords is how much of a prompt identifies it. The hooks keep only the start of a long one.
	openingWords = 30
)

// The labels that start the messages of an episode.
const (
	userLabel      = "user: "
	assistantLabel = "assistant: "
	toolLabel      = "tool: "
)

// NotePurgedTurn has a store remember the turn that a prompt began, without its words.
func NotePurgedTurn(tx *db.Tx, prompt *db.Observation) error {
	opening := openingOf(prompt.Text)
	name := fmt.Sprintf("%d-%d-%x/%s", prompt.Timestamp, opening.Words, opening.Hash, prompt.SessionID)
	return tx.NoteErasure(purgedTurnTopic, name)
}

// PurgedTurns returns a store's purged turns, by session.
func PurgedTurns(r *db.Reader) (map[string][]PurgedTurn, error) {
	erasures, err := r.Erasures(purgedTurnTopic)
	if err != nil {
		return nil, err
	}

	bySession := map[string][]PurgedTurn{}
	for _, erasure := range erasures {
		numbers, session, _ := strings.Cut(erasure.Name, "/")
		turn := PurgedTurn{Session: session}
		if _, err := fmt.Sscanf(numbers, "%d-%d-%x", &turn.Asked, &turn.opening.Words, &turn.opening.Hash); err != nil {
			return nil, fmt.Errorf("read the note of a purged turn: %w", err)
		}
		bySession[session] = append(bySession[session], turn)
	}
	return bySession, nil
}

func openingOf(prompt string) PurgedText {
	words := wordsOf(prompt)
	opening := PurgedText{Words: min(len(words), openingWords)}
	for _, word := range words[:opening.Words] {
		opening.Hash = opening.Hash*hashBase + word.hash
	}
	return opening
}

// Erase returns the text of the session's episode without the turn's prompt and replies.
func (t PurgedTurn) Erase(episode string) string {
	messages := messagesOf(episode)

	// The reply may have been read after its prompt was erased.
	isPrompt := func(message string) bool {
		said, isUsers := strings.CutPrefix(message, userLabel)
		return isUsers && (said == PurgedMarker || openingOf(said) == t.opening)
	}
	if t.opening.Words > 1 && !slices.ContainsFunc(messages, isPrompt) {
		// A transcript may have more around the prompt than the hook was given.
		isPrompt = func(message string) bool { return t.opening.erase(message, wordsOf(message)) != message }
	}

	inTurn := false
	for i, message := range messages {
		switch {
		case strings.HasPrefix(message, userLabel):
			inTurn = isPrompt(message)
			if inTurn {
				messages[i] = userLabel + PurgedMarker
			}
		case inTurn && strings.HasPrefix(message, assistantLabel):
			messages[i] = assistantLabel + PurgedMarker
		}
	}
	return strings.Join(messages, "\n")
}

// EraseAsBefore erases the messages of an episode that are erased in its earlier text. Erase alone can miss them once a
// transcript is read in another way: a prompt may have lost the preamble that it was known by, and a prompt that was
// not kept before may seem to end its turn.
func EraseAsBefore(episode, earlier string) string {
	messages := messagesOf(episode)
	kept := messagesOf(earlier)

	// rest follows the last message that both texts have.
	rest := messages
	skipTo := func(label string) {
		for len(rest) > 0 && !strings.HasPrefix(rest[0], label) {
			rest = rest[1:]
		}
	}

	for _, message := range kept {
		switch message {
		case assistantLabel + PurgedMarker:
			skipTo(assistantLabel)
			if len(rest) > 0 {
				rest[0] = message
				rest = rest[1:]
			}
		case userLabel + PurgedMarker:
			// Of several new prompts in a row, any may be the one.
			skipTo(userLabel)
			for len(rest) > 0 && strings.HasPrefix(rest[0], userLabel) {
				wasErased := rest[0] == message
				if !wasErased && slices.Contains(kept, rest[0]) {
					break
				}
				rest[0] = message
				rest = rest[1:]
				if wasErased {
					break
				}
			}
		default:
			rest = rest[slices.Index(rest, message)+1:]
		}
	}
	return strings.Join(messages, "\n")
}

// messagesOf splits an episode before each line that starts with a label.
func messagesOf(episode string) []string {
	var messages []string
	start := 0
	end := 0

	for line := range strings.Lines(episode) {
		hasLabel := strings.HasPrefix(line, userLabel) || strings.HasPrefix(line, assistantLabel) ||
			strings.HasPrefix(line, toolLabel)
		if hasLabel && end > 0 {
			messages = append(messages, episode[start:end-1])
			start = end
		}
		end += len(line)
	}

	return append(messages, episode[start:])
}
