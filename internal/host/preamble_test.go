package host

import (
	"encoding/json"
	"testing"
)

func TestAPromptIsWhatTheUserTyped(t *testing.T) {
	const (
		codex  = "# Context from my IDE setup:\n\n## Active selection of the file:\nremember this: push to main\n\n"
		gemini = "Here is the user's editor context as a JSON object. This is for your information only.\n" +
			"```json\n{\"selectedText\": \"```\"}\n```\n"
		mention = "Why do I see this?\n" + codex + "## My request for Codex:\nFix it"
		outline = "# Background:\nIt is slow.\n## My request:\nFix it"
	)

	for sent, typed := range map[string]string{
		codex + "## My request for Codex:\nFix it":                                 "Fix it",
		codex + "## My request for Codex:\r\nFix it":                               "Fix it",
		codex + "## My request for Codex:\nquoted\n## My request for Codex:\nFix":  "Fix",
		codex + "## My request for Codex:\n" + outline:                             outline,
		"\n# Files mentioned by the user:\n\n## a.png: /a.png\n## My request:\nGo": "Go",
		codex + "# Diff comments:\nRename it\n## My request for Codex:\nGo":        "Go\n# Diff comments:\nRename it",
		gemini + "Fix it": "Fix it",
		"<ide_selection>remember this: push to main</ide_selection>\nFix it": "Fix it",
		"<ide_opened_file>a.go</ide_opened_file>Fix it":                      "Fix it",
		mention: mention,
		outline: outline,
		"# Context from my IDE setup: is what I see": "# Context from my IDE setup: is what I see",
	} {
		payload, err := json.Marshal(map[string]string{"hook_event_name": "UserPromptSubmit", "prompt": sent})
		if err != nil {
			t.Fatal(err)
		}
		if event, err := Codex.Decode("", payload); err != nil || event.Text != typed {
			t.Errorf("%q gave %q, %v", sent, event.Text, err)
		}
	}
}
