package transcript

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/internal/failure"
)

type geminiRecord struct {
	geminiMessage
	SessionID string
	StartTime moment
	RewindTo  string                              `json:"$rewindTo"`
	Set       *struct{ Messages []geminiMessage } `json:"$set"`
	// A patch shortens what is sent to the model. What was said stays said.
	Patch json.RawMessage `json:"$patch"`
}

type geminiMessage struct {
	ID, Type  string
	Timestamp moment
	// DisplayContent is what the user typed, where Content also has the files that it names.
	Content, DisplayContent content[geminiPart]
	ToolCalls               []struct {
		Name, Status string
		Args         struct {
			Command, Content string
			FilePath         string `json:"file_path"`
			Dir              string `json:"dir_path"`
			Old              string `json:"old_string"`
			New              string `json:"new_string"`
		}
		Result content[geminiPart]
	}
}

type geminiPart struct {
	Text             string
	Thought          bool
	FunctionResponse *struct{ Response struct{ Output string } }
}

func (b *builder) gemini(line []byte) outcome {
	var r geminiRecord
	switch {
	case !decode(line, &r):
		return unreadable
	case r.RewindTo != "":
		b.rewind(r.RewindTo)
	case r.Patch != nil:
	case r.Set != nil:
		for i := range r.Set.Messages {
			b.geminiMessage(&r.Set.Messages[i])
		}
	case r.Type == "" && r.SessionID != "":
		b.facts.Session = cmp.Or(b.facts.Session, r.SessionID)
		b.date(r.StartTime)
	default:
		return b.geminiMessage(&r.geminiMessage)
	}

	return understood
}

func (b *builder) geminiMessage(r *geminiMessage) outcome {
	label := user
	body := r.Content
	switch r.Type {
	case "user":
		if r.DisplayContent.text != "" || r.DisplayContent.blocks != nil {
			body = r.DisplayContent
		}
	case "gemini":
		label = assistant
	case "info", "warning", "error":
		return understood
	default:
		return unknown
	}

	texts := []string{body.text}
	for _, part := range body.blocks {
		if part.FunctionResponse != nil {
			return understood // the text beside a tool's result is the tool's too
		}
		if !part.Thought {
			texts = append(texts, part.Text)
		}
	}

	m := b.begin(r.ID, r.Timestamp)
	b.say(m, label, strings.Join(texts, "\n"))
	for _, call := range r.ToolCalls {
		switch {
		case call.Status != "success":
		case call.Name == "write_file" || call.Name == "replace":
			b.edited(m, call.Args.FilePath)
			b.did(m, failure.PastAction{
				File:    call.Args.FilePath,
				Old:     call.Args.Old,
				New:     call.Args.New + call.Args.Content,
				IsWhole: call.Name == "write_file",
			})
		case call.Name == "run_shell_command" && len(call.Result.blocks) > 0 &&
			call.Result.blocks[0].FunctionResponse != nil:
			output, _, _ := strings.Cut(call.Result.blocks[0].FunctionResponse.Response.Output, "<hook_context>")
			exitCode := numberAfter(output[max(0, strings.LastIndex(output, "\nExit Code: ")):], "\nExit Code: ")
			b.failed(m, call.Args.Command, exitCode)
			b.did(m, failure.PastAction{
				Command:  call.Args.Command,
				Dir:      call.Args.Dir,
				Output:   geminiOutput(output),
				ExitCode: max(exitCode, 0),
			})
		}
	}

	return understood
}

// geminiOutput returns what a command printed, without the lines that Gemini puts around it.
func geminiOutput(result string) string {
	_, output, _ := strings.Cut(result, "Output: ")
	for _, label := range []string{"\nProcess Group PGID: ", "\nExit Code: "} {
		if end := strings.LastIndex(output, label); end >= 0 {
			output = output[:end]
		}
	}
	return strings.TrimPrefix(output, "(empty)")
}

// placeGemini takes from a log's place what the log does not say. Logs are in
// tmp/PROJECT/chats, and a subagent's in a folder there that is named after its parent.
func (b *builder) placeGemini() {
	chats := filepath.Dir(b.path)
	if parent := filepath.Dir(chats); filepath.Base(parent) == "chats" {
		b.facts.Parent = filepath.Base(chats)
		chats = parent
	}

	project := filepath.Dir(chats)
	if root, err := os.ReadFile(filepath.Join(project, ".project_root")); err == nil {
		b.facts.Folder = strings.TrimSpace(string(root))
		return
	}

	var registry struct{ Projects map[string]string }
	if data, err := os.ReadFile(filepath.Join(project, "..", "..",
		"projects.json")); err == nil && decode(data, &registry) {
		for folder, name := range registry.Projects {
			if name == filepath.Base(project) {
				b.facts.Folder = folder
			}
		}
	}
}
