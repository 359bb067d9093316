package audience_test

import (
	"testing"

	"agent-kernel/internal/audience"
)

func TestErasedMessagesStayErasedInANewReading(t *testing.T) {
	const erasedTurn = "user: [PURGED]\nassistant: [PURGED]"
	for name, c := range map[string]struct{ earlier, now, want string }{
		"a prompt appears inside the turn": {
			erasedTurn + "\nassistant: [PURGED]\nuser: next\nassistant: ok",
			erasedTurn + "\nuser: queued\nassistant: walrus\nuser: next\nassistant: ok",
			erasedTurn + "\nuser: queued\nassistant: [PURGED]\nuser: next\nassistant: ok",
		},
		"a prompt appears before it": {
			"user: a\nassistant: b\n" + erasedTurn,
			"user: a\nassistant: b\nuser: /review\nuser: walrus\nassistant: walrus\nuser: later",
			"user: a\nassistant: b\nuser: [PURGED]\n" + erasedTurn + "\nuser: later",
		},
		"the turn had no reply": {"user: [PURGED]\nuser: next", "user: walrus\nuser: next", "user: [PURGED]\nuser: next"},
		"nothing was erased":    {"user: a", "user: b\nassistant: c", "user: b\nassistant: c"},
	} {
		if got := audience.EraseAsBefore(c.now, c.earlier); got != c.want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}
