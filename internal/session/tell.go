package session

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/tokens"
)

// note is a piece of context for one model.
type note struct {
	Subagent string `json:",omitempty"`
	// Topic lets a later note replace or withdraw this one.
	Topic string `json:",omitempty"`
	Text  string
	// About and Records go into the list of what the session was told.
	About   string   `json:",omitempty"`
	Records []string `json:",omitempty"`
}

// Shown returns the ids and topics that the event's model has been given.
func (call *Call) Shown() []string { return call.State.Shown[call.Event.Subagent] }

// MarkShown adds to those.
func (call *Call) MarkShown(ids ...string) {
	s := call.State
	if _, known := s.Shown[call.Event.Subagent]; s.Shown == nil || (!known && len(s.Shown) >= MaxModels) {
		s.Shown = map[string][]string{"": s.Shown[""]}
	}
	s.Shown[call.Event.Subagent] = lists.Last(lists.Distinct(call.Shown(), ids), maxShown)
}

// UnmarkShown takes one away again.
func (call *Call) UnmarkShown(id string) {
	if i := slices.Index(call.Shown(), id); i >= 0 {
		call.State.Shown[call.Event.Subagent] = slices.Delete(call.Shown(), i, i+1)
	}
}

// Tell queues context for the model. It goes out with this event if the host allows, and otherwise with the next that
// can carry it.
func (call *Call) Tell(topic, text string) {
	call.Withdraw(topic)
	about, _, _ := strings.Cut(topic, " ")
	call.queue(note{Topic: topic, Text: text, About: cmp.Or(about, "note")})
}

// TellOf is Tell for a text that is made of records. about is one of the words that db.Telling lists.
func (call *Call) TellOf(about string, records []string, text string) {
	call.queue(note{Text: text, About: about, Records: records})
}

func (call *Call) queue(n note) {
	n.Subagent = call.Event.Subagent
	n.Text = strings.TrimSpace(n.Text)
	if n.Text != "" {
		call.State.Waiting = lists.Last(append(call.State.Waiting, n), maxWaiting)
	}
}

// RoomLeft is how many bytes a further note may have, to go out together with those that wait.
func (call *Call) RoomLeft() int {
	room := host.MaxText - 1
	for _, n := range call.State.Waiting {
		if n.Subagent == call.Event.Subagent {
			room -= len(n.Text) + 2
		}
	}
	return room
}

// TokensLeft is how many tokens a further note may have, so that the answer, with the notes that wait and the markers
// around them, stays within a budget.
func (call *Call) TokensLeft(budget int) int {
	counter := tokens.Open(filepath.Join(call.Options.Home, "cache"))
	defer counter.Close()

	text := host.OpenMarker + "\n"
	for _, n := range call.State.Waiting {
		if n.Subagent == call.Event.Subagent {
			text += n.Text + "\n"
		}
	}

	const seams = 2 // tokens may fall otherwise where the note meets its neighbours
	return budget - counter.Count(text+host.CloseMarker) - seams
}

// Withdraw takes back a note that is still waiting.
func (call *Call) Withdraw(topic string) {
	call.State.Waiting = slices.DeleteFunc(call.State.Waiting, func(n note) bool {
		return topic != "" && n.Topic == topic && n.Subagent == call.Event.Subagent
	})
}

// Deliver takes as many whole notes as the host accepts.
func (call *Call) Deliver() (text string) {
	var waiting, delivered []note
	for _, n := range call.State.Waiting {
		if n.Subagent == call.Event.Subagent && (text == "" || len(text)+len(n.Text) < host.MaxText) {
			text += n.Text + "\n"
			delivered = append(delivered, n)
		} else {
			waiting = append(waiting, n)
		}
	}

	call.State.Waiting = waiting
	if len(delivered) > 0 {
		call.noteTold(delivered)
	}
	return text
}

// NoteRefusal adds a refusal that quotes rules to the session's track record.
func (call *Call) NoteRefusal(rules []string, text string) {
	call.noteTold([]note{{Text: text, About: db.AboutBlock, Records: rules}})
}

// noteTold adds delivered notes to the session's track record.
func (call *Call) noteTold(notes []note) {
	counter := tokens.Open(filepath.Join(call.Options.Home, "cache"))
	defer counter.Close()

	moments := map[host.Kind]string{
		host.Start: "start", host.BeforeModel: "start", host.Prompt: "prompt",
		host.BeforeTool: "before a tool", host.AfterTool: "after a tool",
	}
	for _, n := range notes {
		call.Observe(JournalEntry{Told: &db.Telling{
			Moment:  cmp.Or(moments[call.Event.Kind], "turn's end"),
			About:   n.About,
			Records: n.Records,
			Tokens:  counter.Count(n.Text),
		}})
	}
}

func saveTelling(tx *db.Tx, sessionID string, entry JournalEntry, isExcluded bool) error {
	if isExcluded {
		return nil
	}

	telling := *entry.Told
	telling.SessionID = sessionID
	telling.At = entry.At
	return tx.AddTelling(entry.ID, telling)
}
