package transcript

import (
	"cmp"
	"strings"

	"agent-kernel/internal/failure"
)

// claudeRecord also covers the plain form {"role": …, "content": …}.
type claudeRecord struct {
	Type, UUID, SessionID, AgentID, Cwd                      string
	Timestamp                                                moment
	IsMeta, IsCompactSummary, IsSidechain, IsAPIErrorMessage bool
	Origin                                                   claudeOrigin

	Content    content[claudeBlock]
	Message    struct{ Content content[claudeBlock] }
	Attachment struct {
		Type, CommandMode string
		Prompt            content[claudeBlock]
		Origin            claudeOrigin
		IsMeta            bool
	}
}

// claudeOrigin says who sent a prompt. Older logs have none.
type claudeOrigin struct{ Kind string }

// isFromMachine reports whether a record's text is the program's, or another session's.
func (r *claudeRecord) isFromMachine() bool {
	sender := cmp.Or(r.Origin.Kind, r.Attachment.Origin.Kind, "human")
	return r.IsMeta || r.IsCompactSummary || r.IsAPIErrorMessage || r.Attachment.IsMeta ||
		cmp.Or(r.Attachment.CommandMode, "prompt") != "prompt" ||
		(sender != "human" && !r.IsSidechain) // a subagent's tasks all come from an agent
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                claudeInput
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              content[struct{ Text string }]
}

type claudeInput struct {
	Command, Content string
	FilePath         string `json:"file_path"`
	NotebookPath     string `json:"notebook_path"`
	InBackground     bool   `json:"run_in_background"`
	claudeReplacement
	Edits []claudeReplacement
}

type claudeReplacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// awaitedCall is a command or an edit. Its result says whether it is worth a line.
type awaitedCall struct {
	message       *message
	command, file string
	// actions are what the call did, if it worked.
	actions []failure.PastAction
}

func (b *builder) claude(line []byte) outcome {
	var kind struct {
		Type, Role        string
		Operation, Reason string
		Message           struct{ Role string }
		Attachment        struct{ Type string }
	}
	if !decode(line, &kind) {
		return unreadable
	}

	label := cmp.Or(kind.Type, kind.Role, kind.Message.Role)
	if label == "message" {
		label = cmp.Or(kind.Role, kind.Message.Role)
	}

	// Any other prompt that leaves the queue is either logged as a message or was taken back.
	wasAbsorbed := label == "queue-operation" && kind.Operation == "remove" &&
		(kind.Reason == "absorbed_mid_turn" || kind.Reason == "delivered_to_agent")
	form := asMessage
	switch {
	case wasAbsorbed:
		form = asQueueOperation
		label = user
	case kind.Attachment.Type == "queued_command":
		form = asAttachment
		label = user
	case label != user && label != assistant:
		return claudeMachineRecord(label)
	}

	var r claudeRecord
	decode(line, &r)
	if b.facts.Session == "" && r.IsSidechain && r.AgentID != "" {
		b.facts.Session = r.AgentID
		b.facts.Parent = r.SessionID
	}

	b.facts.Session = cmp.Or(b.facts.Session, r.SessionID)
	b.facts.Folder = cmp.Or(b.facts.Folder, r.Cwd)
	body := r.Message.Content

	if form == asAttachment {
		body = r.Attachment.Prompt
	} else if body.text == "" && body.blocks == nil {
		body = r.Content
	}
	b.claudeMessage(&r, label, form, body)
	return understood
}

func (b *builder) claudeMessage(r *claudeRecord, label string, form promptForm, body content[claudeBlock]) {
	texts := []string{body.text}
	calls := []claudeBlock(nil)
	for _, block := range body.blocks {
		switch block.Type {
		case "text":
			texts = append(texts, block.Text)
		case "tool_use":
			calls = append(calls, block)
		case "tool_result":
			b.date(r.Timestamp)
			b.claudeResult(block)
		}
	}

	text := strings.TrimSpace(strings.Join(texts, "\n"))
	if text == "" && calls == nil {
		return
	}

	command, hasCommand := inTag(text, "bash-input")
	switch {
	case label == user && hasCommand && strings.HasPrefix(text, "<bash-input>"):
		b.userRan(b.begin(r.UUID, r.Timestamp), command)
	case label == user && !r.IsSidechain:
		b.claudePrompt(r, form, text)
	case r.isFromMachine():
		b.notice(withoutOurText(text))
	default:
		m := b.begin(r.UUID, r.Timestamp)
		m.isSubagents = r.IsSidechain
		b.say(m, label, text)
		b.awaitResults(m, calls, r.Cwd)
		if !r.IsSidechain {
			b.answerDeliveries()
		}
	}
}

func (b *builder) awaitResults(m *message, calls []claudeBlock, folder string) {
	for _, call := range calls {
		switch call.Name {
		case "Bash", "PowerShell":
			awaited := awaitedCall{message: m, command: call.Input.Command}
			if !call.Input.InBackground {
				awaited.actions = []failure.PastAction{{Command: call.Input.Command, Dir: folder}}
			}
			b.awaited[call.ID] = awaited
		case "Write", "Edit", "MultiEdit", "NotebookEdit":
			file := cmp.Or(call.Input.FilePath, call.Input.NotebookPath)
			b.awaited[call.ID] = awaitedCall{message: m, file: file, actions: call.edits(file)}
		}
	}
}

func (call claudeBlock) edits(file string) (actions []failure.PastAction) {
	if call.Name == "Write" {
		return []failure.PastAction{{File: file, New: call.Input.Content, IsWhole: true}}
	}

	replacements := call.Input.Edits
	if replacements == nil {
		replacements = []claudeReplacement{call.Input.claudeReplacement}
	}
	for _, replacement := range replacements {
		actions = append(actions, failure.PastAction{File: file, Old: replacement.Old, New: replacement.New})
	}
	return actions
}

func (b *builder) claudeResult(result claudeBlock) {
	call, awaited := b.awaited[result.ToolUseID]
	delete(b.awaited, result.ToolUseID)
	output := result.Content.text
	if len(result.Content.blocks) > 0 {
		output = result.Content.blocks[0].Text
	}

	if !awaited {
		return
	}

	exitCode := 0
	if result.IsError {
		exitCode = numberAfter(output, "Exit code ") // a command that was denied has none
		_, output, _ = strings.Cut(output, "\n")
		b.failed(call.message, call.command, exitCode)
	} else {
		b.edited(call.message, call.file)
	}

	for _, action := range call.actions {
		if !result.IsError || exitCode > 0 {
			action.ExitCode = exitCode
			action.Output = output
			b.did(call.message, action)
		}
	}
}

func claudeMachineRecord(kind string) outcome {
	switch kind {
	case "system", "attachment", "summary", "progress", "mode", "permission-mode", "last-prompt", "queue-operation",
		"tools-used",
		"call-started", "cost-state", "atis-latch", "file-history-snapshot", "custom-title", "ai-title", "agent-name",
		"tag", "pr-link":
		return understood
	}

	if strings.HasPrefix(kind, "api-request") {
		return understood
	}
	return unknown
}
