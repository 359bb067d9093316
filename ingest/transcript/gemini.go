package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/lines"
	"agent-kernel/internal/file/textfile"
)

type geminiRecord struct {
	geminiMessage
	SessionID, Kind string
	StartTime       moment
	// Messages is in a chat of the older form, which is one record.
	Messages []geminiMessage
	RewindTo string                              `json:"$rewindTo"`
	Set      *struct{ Messages []geminiMessage } `json:"$set"`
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

// UnmarshalJSON also takes a bare string.
func (p *geminiPart) UnmarshalJSON(data []byte) error {
	type object geminiPart
	if data[0] == '"' {
		decode(data, &p.Text)
	} else {
		decode(data, (*object)(p))
	}
	return nil
}

// readOlderChat reads a chat that is one JSON document. Gemini CLI rewrote it at each message, so it has no bookmark.
func readOlderChat(source Source, markers []string) (*Conversation, error) {
	text, err := textfile.Read(source.Path, maxLineBytes)
	if err != nil {
		return nil, err
	}

	b := newBuilder(source, Earlier{}, markers)
	b.path = source.Path
	b.setHost(Gemini)
	b.count(b.readLine(lines.Line{Text: []byte(text)}))
	return b.finish()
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
		b.facts.Delegated = b.facts.Delegated || r.Kind == "subagent"
		b.date(r.StartTime)
		for i := range r.Messages {
			b.count(b.geminiMessage(&r.Messages[i]))
		}
	default:
		return b.geminiMessage(&r.geminiMessage)
	}

	return understood
}

func (b *builder) geminiMessage(r *geminiMessage) outcome {
	switch r.Type {
	case "user":
		body := r.Content
		if r.DisplayContent.text != "" || r.DisplayContent.blocks != nil {
			body = r.DisplayContent
		}
		b.geminiPrompt(b.begin(r.ID, r.Timestamp), body)
	case "gemini":
		b.geminiReply(b.begin(r.ID, r.Timestamp), r)
	case "info", "warning", "error":
	default:
		return unknown
	}
	return understood
}

func (b *builder) geminiReply(m *message, r *geminiMessage) {
	texts := []string{r.Content.text}
	for _, part := range r.Content.blocks {
		if !part.Thought {
			texts = append(texts, part.Text)
		}
	}
	b.say(m, assistant, strings.Join(texts, "\n"))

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
}

// geminiOutput returns what a command printed, without the lines that Gemini puts around it.
func geminiOutput(result string) string {
	_, output, _ := strings.Cut(result, "Output: ")
	for _, label := range []string{"\nProcess Group PGID: ", "\nExit Code: ", "\nError: (none)"} {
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
			hash := sha256.Sum256([]byte(folder)) // older releases named a project by this
			if name == filepath.Base(project) || hex.EncodeToString(hash[:]) == filepath.Base(project) {
				b.facts.Folder = folder
			}
		}
	}
}
