package host

import (
	"bytes"
	"encoding/json"
	"strings"

	"agent-kernel/internal/text/visible"
)

// Decision is an objection to an event. There is none for "allow": on some hosts that would skip the user's own prompt.
type Decision int

// The decisions.
const (
	NoObjection Decision = iota
	// Deny stops a tool, or keeps a prompt from the model.
	Deny
	// Ask leaves a tool to the user. Where the host would not ask (see CanAsk), it denies.
	Ask
	// Continue makes the agent go on at the end of a turn. It is dropped unless CanContinue.
	Continue
)

// Verdict is the answer to an event. The zero value prints nothing.
type Verdict struct {
	Decision Decision
	Reason   string
	// Context is text for the model. It is dropped beside a decision, and unless TakesContext.
	Context string
}

// MaxText is the most bytes of context or reason that every host passes on whole, with room for our markers.
const MaxText = 9800

// CanAsk reports whether the host would put Ask to the user. Codex would run the tool, and Gemini can hang.
func (e Event) CanAsk() bool {
	return e.Kind == BeforeTool && (e.Host == Claude || e.Host == Copilot || e.Host == Antigravity ||
		(e.Host == Cursor && e.Name == "beforeShellExecution"))
}

// CanContinue reports whether Continue would take effect. Codex and Gemini would go on for ever, so whoever continues
// must count.
func (e Event) CanContinue() bool { return e.Kind == TurnEnd && !e.Aborted && e.Host != OpenCode }

// CanDenyPrompt reports whether Deny would keep this prompt from the model.
func (e Event) CanDenyPrompt() bool {
	return e.Kind == Prompt && (e.Host == Claude || e.Host == Codex || e.Host == Gemini)
}

// TakesContext reports whether context in the answer to this event reaches the model.
func (e Event) TakesContext() bool {
	switch e.Host {
	case Claude, Codex:
		return e.Kind == Start || e.Kind == Prompt || e.Kind == BeforeTool || e.Kind == AfterTool
	case Gemini, OpenCode:
		return (e.Kind == Start && e.Name != "PreCompress") || e.Kind == Prompt || e.Kind == AfterTool
	case Copilot:
		// VS Code's documentation gives a prompt's hook no way to add context.
		return (e.Kind == Start && e.Compaction == NotCompacting) || (e.Kind == Prompt && e.VSCodeName == "") ||
			e.Kind == BeforeTool || e.Name == "postToolUse"
	case Cursor:
		return e.Name == "sessionStart" || e.Name == "postToolUse"
	}
	return e.Kind == BeforeModel
}

// answer has the keys of every dialect. Codex ignores an answer that has a key it does not know.
type answer struct {
	Specific *specific `json:"hookSpecificOutput,omitempty"`
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	specific           // Copilot has these at the top

	Deny    string `json:"deny,omitempty"`
	Context string `json:"context,omitempty"`

	Permission    string `json:"permission,omitempty"`
	UserMessage   string `json:"user_message,omitempty"`
	AgentMessage  string `json:"agent_message,omitempty"`
	CursorContext string `json:"additional_context,omitempty"`
	Followup      string `json:"followup_message,omitempty"`

	Steps []step `json:"injectSteps,omitempty"`
}

type specific struct {
	Event              string `json:"hookEventName,omitempty"`
	PermissionDecision string `json:"permissionDecision,omitempty"`
	PermissionReason   string `json:"permissionDecisionReason,omitempty"`
	AdditionalContext  string `json:"additionalContext,omitempty"`
	// VS Code wants these two here. In an answer, its own fields of the same names hide them.
	StopDecision string `json:"decision,omitempty"`
	StopReason   string `json:"reason,omitempty"`
}

type step struct {
	Message string `json:"ephemeralMessage"`
}

// Encode returns what to print for a verdict on this event: one line of JSON, or nothing.
func (e Event) Encode(v Verdict) []byte {
	if strings.TrimSpace(v.Reason) == "" {
		v.Reason = "Agent Kernel objects to this." // Codex ignores a denial without a reason
	}

	if e.Host == Gemini && (e.Kind == Start || e.Kind == TurnEnd) {
		// Gemini reads these texts as a prompt, in which @path pulls in a file.
		escape := strings.NewReplacer("@", `\@`)
		v.Context = escape.Replace(v.Context)
		v.Reason = escape.Replace(v.Reason)
	}

	var a answer
	switch {
	case e.Kind == BeforeTool && v.Decision == Ask && e.CanAsk():
		a = e.permission("ask", framed(v.Reason))
	case e.Kind == BeforeTool && (v.Decision == Ask || v.Decision == Deny):
		a = e.permission("deny", framed(v.Reason))
	case v.Decision == Deny && e.CanDenyPrompt():
		a = answer{Decision: "block", Reason: framed(v.Reason)}
	case v.Decision == Continue && e.CanContinue():
		a = e.continuation(framed(v.Reason))
	case strings.TrimSpace(v.Context) != "" && e.TakesContext():
		a = e.context(framed(v.Context))
	case e.Host == Antigravity && e.Kind == AfterTool: // it expects an empty object
	default:
		return nil
	}

	if e.VSCodeName != "" {
		a = a.forVSCode(e.VSCodeName)
	}

	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(a) // strings always encode
	return line.Bytes()
}

// OrNoObjection returns an encoded answer, or for an empty one what tells the host to go on as it would without hooks.
// For all but Cursor that is silence.
//
// Cursor's documentation (cursor.com/docs/hooks) counts "no output" among the failures of a hook, which block a tool
// only with failClosed, and we never set that. But it also says that a permission hook blocks on invalid JSON whatever
// failClosed is, and silence has been reported to count as that. An empty object is valid JSON and decides nothing.
// "allow" is no way out, since the documentation does not promise that the user's own prompt would still come.
func (e Event) OrNoObjection(encoded []byte) []byte {
	if len(encoded) == 0 && e.Host == Cursor {
		return []byte("{}\n")
	}
	return encoded
}

// forVSCode moves an answer for Copilot CLI to where VS Code reads it.
func (a answer) forVSCode(event string) answer {
	inner := a.specific
	inner.Event = event
	inner.StopDecision = a.Decision
	inner.StopReason = a.Reason
	return answer{Specific: &inner}
}

func (e Event) permission(decision, reason string) answer {
	switch e.Host {
	case Gemini, Antigravity:
		return answer{Decision: decision, Reason: reason}
	case OpenCode:
		return answer{Deny: reason}
	case Cursor:
		return answer{Permission: decision, UserMessage: reason, AgentMessage: reason}
	case Copilot:
		return answer{specific: specific{PermissionDecision: decision, PermissionReason: reason}}
	}
	return answer{Specific: &specific{Event: e.Name, PermissionDecision: decision, PermissionReason: reason}}
}

func (e Event) continuation(reason string) answer {
	switch e.Host {
	case Cursor:
		return answer{Followup: reason}
	case Antigravity:
		return answer{Decision: "continue", Reason: reason}
	}
	return answer{Decision: "block", Reason: reason}
}

func (e Event) context(text string) answer {
	switch e.Host {
	case OpenCode:
		return answer{Context: text}
	case Cursor:
		return answer{CursorContext: text}
	case Copilot:
		return answer{specific: specific{AdditionalContext: text}}
	case Antigravity:
		return answer{Steps: []step{{text}}}
	}
	return answer{Specific: &specific{Event: e.Name, AdditionalContext: text}}
}

// framed puts text between our markers, which nothing in it can then pass for, and cuts it to MaxText.
func framed(text string) string {
	const cutNote = "\n(cut to fit)"

	text = visible.Text(strings.TrimSpace(text)) // hosts show it in their terminal
	text = strings.NewReplacer(OpenMarker, "(agent-kernel)", CloseMarker, "(/agent-kernel)").Replace(text)
	if len(text) > MaxText {
		text = strings.ToValidUTF8(text[:MaxText-len(cutNote)], "")
		if end := strings.LastIndexByte(text, '\n'); end > MaxText/2 {
			text = text[:end]
		}
		text += cutNote
	}

	return OpenMarker + "\n" + text + "\n" + CloseMarker
}
