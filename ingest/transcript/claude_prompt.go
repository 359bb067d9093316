package transcript

import (
	"slices"
	"strings"
)

// promptForm is a kind of record in which Claude Code logs a prompt. One that is typed while the agent works may be
// logged in any of them, or in several, in any order.
type promptForm int

const (
	asMessage promptForm = iota
	asAttachment
	asQueueOperation
)

// delivery is a prompt of the current turn, which may yet be logged in another form.
type delivery struct {
	// words are without the host's text, which differs between the forms.
	words string
	forms []promptForm
	// offset is that of its first record, and message the one that has its text.
	offset   int64
	message  *message
	answered bool
}

// maxWaitingPrompts keeps a long run of prompts without a reply from holding the bookmark back.
const maxWaitingPrompts = 32

func (d *delivery) wasQueued() bool { return !slices.Equal(d.forms, []promptForm{asMessage}) }

func (d *delivery) isRepeatedBy(words string, form promptForm) bool {
	// After an answer, a message with the same words was typed anew.
	return d.words == words && !slices.Contains(d.forms, form) && (form != asMessage || !d.answered)
}

// claudePrompt adds what was said in the user's name, once.
func (b *builder) claudePrompt(r *claudeRecord, form promptForm, text string) {
	words := strings.TrimSpace(withoutHostText(withoutOurText(plain(text))))
	if i := slices.IndexFunc(b.deliveries, func(d *delivery) bool { return d.isRepeatedBy(words, form) }); i >= 0 {
		d := b.deliveries[i]
		d.forms = append(d.forms, form)
		d.answered = false

		// The other forms replace a queue operation, because only they say who sent the prompt.
		if form != asQueueOperation {
			d.message.entries = nil
			d.message = b.claudeUserMessage(r, text)
		}
		return
	}

	m := b.claudeUserMessage(r, text)
	if form == asMessage && len(m.entries) > 0 { // a new turn
		clear(b.awaited) // they were abandoned
		b.deliveries = slices.DeleteFunc(b.deliveries, func(d *delivery) bool { return d.answered })
	}
	if words != "" {
		b.deliveries = append(b.deliveries, &delivery{words: words, forms: []promptForm{form}, offset: b.at, message: m})
	}
	if len(b.deliveries) > maxWaitingPrompts && !b.deliveries[0].wasQueued() {
		b.deliveries = b.deliveries[1:]
	}
}

// claudeUserMessage returns an empty message for a record that no person wrote.
func (b *builder) claudeUserMessage(r *claudeRecord, text string) *message {
	m := b.begin(r.UUID, r.Timestamp)
	if r.isFromMachine() {
		b.notice(withoutOurText(text)) // a slash command's own text is logged this way
	} else {
		b.say(m, user, text)
	}
	return m
}

// answerDeliveries notes that the model has seen the prompts so far. One that was never queued is then settled.
func (b *builder) answerDeliveries() {
	b.deliveries = slices.DeleteFunc(b.deliveries, func(d *delivery) bool { return !d.wasQueued() })
	for _, d := range b.deliveries {
		d.answered = true
	}
}

// asTyped turns Claude Code's record of a slash command back into "/name words". It returns "" for a command that
// only works the program, and any other text as it is.
func asTyped(text string) string {
	record := strings.TrimSpace(text)
	sendsPrompt := strings.HasPrefix(record, "<command-message>") // the program's own commands start with their name
	if !sendsPrompt && !strings.HasPrefix(record, "<command-name>") {
		return text
	}

	header, _, _ := strings.Cut(record, "<command-args>")
	name, isCommand := inTag(header, "command-name")
	words, _ := inTag(record, "command-args")
	switch {
	case !isCommand:
		return text
	case isSetting(name):
		return ""
	case words != "":
		return name + " " + words
	case sendsPrompt && strings.HasPrefix(name, "/"): // a skill that the model has loaded has no slash
		return name
	}
	return ""
}

// isSetting reports whether what follows a built-in command is a value, and no message to the agent.
func isSetting(command string) bool {
	return slices.Contains([]string{
		"add-dir", "agents", "clear", "color", "config", "context", "copy", "cost", "doctor", "effort", "exit",
		"export", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model", "output-style",
		"permissions", "plugin", "rename", "resume", "rewind", "sandbox", "status", "theme", "usage", "vim",
	}, strings.TrimPrefix(command, "/"))
}
