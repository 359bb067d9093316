package transcript

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"agent-kernel/internal/failure"
)

type codexRecord struct {
	Timestamp moment
	Type      string
	Ordinal   *int
	Payload   struct {
		Type, ID, Cwd, Role, Message string
		SessionID                    string `json:"session_id"`
		ParentThreadID               string `json:"parent_thread_id"`
		Source                       codexSource
		OwnHistoryStart              int `json:"subagent_history_start_ordinal"`
		Content                      codexContent
		Item                         codexItem
	}
}

// codexSource is a word, such as "cli", for a session that a person started.
type codexSource struct {
	// Subagent is a word too for the agents that Codex starts by itself, such as "review".
	Subagent *struct {
		Spawn struct {
			Parent string `json:"parent_thread_id"`
		} `json:"thread_spawn"`
	}
}

type codexItem struct {
	Type, Status, Source string
	Content              codexContent
	Command              content[string]
	ExitCode             exitCode `json:"exit_code"`
	Cwd                  string
	Output               string `json:"aggregated_output"`
	Changes              map[string]codexChange
	ReceiverThreadIDs    []string `json:"receiver_thread_ids"`
}

type codexChange struct {
	Type, Content string
	Diff          string `json:"unified_diff"`
}

type codexContent = content[struct{ Text string }]

func codexText(c codexContent) string {
	texts := []string{c.text}
	for _, block := range c.blocks {
		texts = append(texts, block.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// codexTurn is a turn, and the type of the event that told of it.
type codexTurn struct{ label, text, event string }

func (b *builder) codex(line []byte) outcome {
	var r codexRecord
	if !decode(line, &r) {
		return unreadable
	}

	if r.Ordinal != nil && *r.Ordinal < b.facts.OwnHistoryStart {
		return understood // the parent's log has it
	}

	switch p := &r.Payload; r.Type {
	case "session_meta":
		b.date(r.Timestamp)
		if b.facts.Session == "" { // a fork repeats the header of its origin
			b.codexHeader(&r)
		}
	case "turn_context":
		b.facts.Folder = cmp.Or(b.facts.Folder, p.Cwd)
	case "event_msg":
		switch p.Type {
		case "item_completed":
			return b.codexItem(&p.Item, r.Timestamp)
		case "user_message":
			b.codexEvent(codexTurn{user, strings.TrimSpace(p.Message), p.Type}, r.Timestamp)
		case "agent_message":
			b.codexEvent(codexTurn{assistant, strings.TrimSpace(p.Message), p.Type}, r.Timestamp)
		}
	case "response_item":
		// These stand in for the turns only in a log without events: they also carry guidance and context.
		text := codexText(p.Content)
		injected := p.Role == user && ((strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">")) ||
			strings.HasPrefix(text, "# AGENTS.md"))
		if injected && hasAnyPrefix(text, b.markers...) {
			b.notice(text) // a marker alone looks like injected text
		}
		if !b.facts.HasEvents && p.Type == "message" && (p.Role == user || p.Role == assistant) && !injected {
			b.say(b.begin("", r.Timestamp), p.Role, text)
		}
	case "compacted", "world_state", "token_usage_record":
	default:
		return unknown
	}

	return understood
}

func (b *builder) codexHeader(r *codexRecord) {
	p := &r.Payload
	b.facts.Session = p.ID
	b.facts.Folder = p.Cwd
	b.facts.Parent = p.ParentThreadID
	b.facts.OwnHistoryStart = p.OwnHistoryStart

	if subagent := p.Source.Subagent; subagent != nil {
		b.facts.Delegated = true
		b.facts.Parent = cmp.Or(b.facts.Parent, subagent.Spawn.Parent)
	}
	if b.facts.Parent != "" && p.SessionID != p.ID {
		b.facts.Parent = cmp.Or(p.SessionID, b.facts.Parent) // the top of a chain of subagents
	}
}

func (b *builder) codexItem(item *codexItem, when moment) outcome {
	switch item.Type {
	case "UserMessage":
		b.codexEvent(codexTurn{user, codexText(item.Content), item.Type}, when)
	case "AgentMessage":
		b.codexEvent(codexTurn{assistant, codexText(item.Content), item.Type}, when)
	case "CommandExecution":
		words := item.Command.blocks
		if len(words) == 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, words[1]) {
			words = words[2:]
		}
		b.lastEvent = codexTurn{}
		m := b.begin("", when)
		command := item.Command.text + strings.Join(words, " ")
		if item.Source == "user_shell" {
			b.userRan(m, command)
		}
		b.failed(m, command, int(item.ExitCode))

		if item.Status == "completed" || item.ExitCode > 0 {
			dir, _ := url.PathUnescape(strings.TrimPrefix(item.Cwd, "file://")) // without it, the session's folder serves
			b.did(m, failure.PastAction{Command: command, Dir: dir, Output: item.Output, ExitCode: int(item.ExitCode)})
		}
	case "FileChange":
		if item.Status == "completed" {
			b.lastEvent = codexTurn{}
			b.codexChanges(b.begin("", when), item.Changes)
		}
	case "CollabAgentToolCall":
		for _, id := range item.ReceiverThreadIDs {
			if !slices.Contains(b.facts.Spawned, id) {
				b.facts.Spawned = append(b.facts.Spawned, id)
			}
		}
	case "HookPrompt", "ContextCompaction", "Reasoning", "Plan", "McpToolCall", "DynamicToolCall", "WebSearch",
		"ImageView", "ImageGeneration":
	default:
		return unknown
	}
	return understood
}

func (b *builder) codexChanges(m *message, changes map[string]codexChange) {
	files := slices.Sorted(maps.Keys(changes))
	b.edited(m, files...)

	for _, file := range files {
		if change := changes[file]; change.Type == "add" {
			b.did(m, failure.PastAction{File: file, New: change.Content, IsWhole: true})
		} else {
			b.did(m, editOfDiff(file, change.Diff))
		}
	}
}

func (b *builder) codexEvent(turn codexTurn, when moment) {
	if !b.facts.HasEvents {
		b.startOver = b.resumed()
		b.facts.HasEvents = true
		b.messages = slices.DeleteFunc(b.messages, func(m *message) bool {
			return len(m.entries) > 0 && m.entries[0].label != tool
		})
	}

	if last := b.lastEvent; last.label == turn.label && last.text == turn.text && last.event != turn.event {
		b.lastEvent = codexTurn{}
		return
	}
	b.lastEvent = turn
	b.say(b.begin("", when), turn.label, turn.text)
}
