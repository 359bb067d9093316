package transcript

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/redact"
)

// The labels that start a turn. The ranking knows them.
const (
	user      = "user"
	assistant = "assistant"
	tool      = "tool"
)

// entry is one turn or one tool line, without secrets.
type entry struct {
	label, text string
	// prompt marks a user's turn, or the task that a subagent was given.
	prompt bool
	// opensPrivate marks a turn that ends inside a private span.
	opensPrivate bool
	files        []string
	// action is set for an entry that is only for the learner.
	action *failure.PastAction
}

// message is what one record, and the later ones that complete or replace it, add to the text.
type message struct {
	id      string
	offset  int64
	entries []entry
	// isSubagents marks a subagent's message in its parent's log.
	isSubagents bool
}

// builder collects the messages from a bookmark on.
type builder struct {
	path    string
	earlier Earlier
	markers []string
	facts   Facts
	// secretsIn may be nil.
	secretsIn    func(folder string) redact.Patterns
	wantsActions bool
	// at is the offset of the line at hand.
	at       int64
	messages []*message
	byID     map[string]*message
	settled  map[uint32]bool
	// awaited holds Claude's tool calls that have no result yet, by id.
	awaited map[string]awaitedCall
	// deliveries holds Claude's prompts that a later record may repeat.
	deliveries []*delivery
	// isUsersCommand says that OpenCode's next command is one that the user typed.
	isUsersCommand bool
	// stopFeedback is what a hook has just sent Copilot back to work with. It is logged again as the user's message.
	stopFeedback string
	// lastEvent is Codex's latest turn, which it may log in two forms.
	lastEvent codexTurn
	startOver bool

	removed             []string
	unknown, unreadable int
}

func newBuilder(source Source, earlier Earlier, markers []string) *builder {
	mark := earlier.Bookmark
	b := &builder{
		earlier:      earlier,
		markers:      markers,
		facts:        mark.Facts,
		at:           mark.Offset,
		secretsIn:    source.SecretsIn,
		wantsActions: source.WantsActions,
		byID:         map[string]*message{},
		settled:      map[uint32]bool{},
		awaited:      map[string]awaitedCall{},
	}

	for keys := mark.Keys; len(keys) >= 4; keys = keys[4:] {
		b.settled[binary.LittleEndian.Uint32(keys)] = true
	}
	return b
}

func keyOf(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

func (b *builder) resumed() bool { return b.earlier.Bookmark.Offset > 0 }

// isNew reports whether the line at hand is read for the first time.
func (b *builder) isNew() bool { return b.at >= b.earlier.Bookmark.Read }

func (b *builder) count(result outcome) {
	if b.isNew() && result == unknown {
		b.unknown++
	} else if b.isNew() && result == unreadable {
		b.unreadable++
	}
}

func (b *builder) date(when moment) {
	if at := int64(when); at != 0 {
		if b.facts.Started == 0 || at < b.facts.Started {
			b.facts.Started = at
		}
		b.facts.Ended = max(b.facts.Ended, at)
	}
}

// begin starts a message. One whose id was seen before is emptied, and keeps its place.
func (b *builder) begin(id string, when moment) *message {
	b.date(when)
	if m := b.byID[id]; m != nil {
		m.entries = nil
		return m
	}

	m := &message{id: id, offset: b.at}
	b.messages = append(b.messages, m)
	if id != "" {
		b.byID[id] = m
		b.startOver = b.startOver || b.settled[keyOf(id)]
	}
	return m
}

// rewind drops a message and all after it.
func (b *builder) rewind(id string) {
	i := slices.Index(b.messages, b.byID[id])
	if i < 0 {
		b.startOver = b.startOver || b.resumed()
		return
	}
	for _, m := range b.messages[i:] {
		delete(b.byID, m.id)
	}
	b.messages = b.messages[:i]
}

// notice looks for an exclusion marker in something that was said.
func (b *builder) notice(text string) {
	if slices.ContainsFunc(b.markers, func(marker string) bool { return strings.Contains(text, marker) }) {
		b.facts.Excluded = true
	}
}

// say adds a turn, unless nothing is left of it once the machine's text is gone.
func (b *builder) say(m *message, label, text string) {
	text = withoutOurText(plain(text))
	b.notice(text)
	e := entry{label: label, prompt: label == user}

	if e.prompt {
		text = withoutHostText(text)
		if b.facts.isSubagent() || m.isSubagents {
			e.label = assistant // no person wrote it
		}
	}

	text = strings.TrimSpace(text)
	var found []redact.Finding
	e.text, found = b.redact(text)
	if e.text == "" {
		return
	}
	if last := len(found) - 1; last >= 0 && found[last].Rule == redact.RulePrivate && found[last].End == len(text) {
		e.opensPrivate = afterPrivateEnd(text) != len(text)
	}

	m.entries = append(m.entries, e)
}

func (b *builder) redact(text string) (string, []redact.Finding) {
	var patterns redact.Patterns
	if b.secretsIn != nil {
		patterns = b.secretsIn(b.facts.Folder)
	}

	text, found := patterns.Text(text)
	for _, f := range found {
		if b.isNew() {
			b.removed = append(b.removed, f.Rule)
		}
	}
	return text, found
}

// failed adds a command that ran and failed. Its output is left out.
func (b *builder) failed(m *message, command string, exitCode int) {
	if exitCode > 0 && command != "" {
		// Before it is cut, because half a secret is not recognised.
		command, _ = b.redact(plain(cmdline.Withhold(command, worktree.Sensitive)))
		m.entries = append(m.entries, entry{
			label: tool,
			text:  fmt.Sprintf("failed with exit %d: %s", exitCode, oneLine(command, 160)),
		})
	}
}

// userRan adds a command that the user typed after "!". It is no prompt, and its output is left out.
func (b *builder) userRan(m *message, command string) {
	b.notice(command)
	command, _ = b.redact(plain(cmdline.Withhold(command, worktree.Sensitive)))
	if command = strings.TrimSpace(command); command != "" {
		m.entries = append(m.entries, entry{label: tool, text: "the user ran: " + command})
	}
}

func (b *builder) edited(m *message, files ...string) {
	var paths, shown []string
	for _, file := range files {
		file, _ = b.redact(plain(file))
		if file != "" {
			paths = append(paths, file)
			if rest, inside := strings.CutPrefix(file, b.facts.Folder); inside && b.facts.Folder != "" &&
				strings.IndexAny(rest, `/\`) == 0 {
				file = filepath.ToSlash(rest[1:])
			}
			shown = append(shown, file)
		}
	}

	if len(paths) > 0 {
		m.entries = append(m.entries, entry{
			label: tool,
			text:  "edited " + oneLine(strings.Join(shown, ", "), 200),
			files: paths,
		})
	}
}
