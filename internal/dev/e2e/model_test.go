//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// turn is one answer of the model: a tool call if Tool is set, and otherwise text.
type turn struct {
	Text string
	// Namespace is where Codex keeps an MCP server's tools.
	Tool, Namespace string
	// Input is a JSON object, or a JSON string for a tool that takes free text.
	Input json.RawMessage
}

// model plays a script in the three wire formats, and logs each request on a line.
type model struct {
	mu       sync.Mutex
	script   []turn
	latency  time.Duration
	requests int
	log      io.Writer
}

// next logs a request and returns the answer to it. Only the agent's own turns
// offer tools: a request for a title must not use up the script.
func (m *model) next(body []byte) (answer turn, number int) {
	type offer struct{ Tools []json.RawMessage }
	var request struct {
		offer
		Input []offer
	}
	_ = json.Unmarshal(body, &request) // what does not fit is no offer of tools
	offered := len(request.Tools) > 0
	for _, item := range request.Input {
		offered = offered || len(item.Tools) > 0
	}
	var line bytes.Buffer
	_ = json.Compact(&line, body)

	m.mu.Lock()
	defer m.mu.Unlock()
	answer = (turn{Text: "Finished."})
	if offered {
		fmt.Fprintln(m.log, line.String())
		if len(m.script) > 0 {
			answer = m.script[0]
			m.script = m.script[1:]
			answer.Input = withCodexSession(answer.Input, body)
		}
	}
	m.requests++
	return answer, m.requests
}

// codexSession stands in a script for the id that Codex has last given to a running command.
const codexSession = "the running command"

var runningSession = regexp.MustCompile(`running with session ID (\d+)`)

func withCodexSession(input json.RawMessage, request []byte) json.RawMessage {
	found := runningSession.FindAllSubmatch(request, -1)
	if len(found) == 0 {
		return input
	}
	return bytes.ReplaceAll(input, quoted(codexSession), found[len(found)-1][1])
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}

	time.Sleep(m.latency)

	var events []event
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		events = anthropicEvents(m.next(body))
	case strings.HasSuffix(path, "/responses"):
		events = openAIEvents(m.next(body))
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = []event{{fields: geminiFields(m.next(body))}}
	default:
		fields := `"input_tokens":1,"totalTokens":1`
		if strings.HasSuffix(path, ":generateContent") {
			fields = geminiFields(m.next(body))
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "{%s}", fields)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if e.name != "" {
			fmt.Fprintf(w, "event: %s\n", e.name)
			e.fields = strings.TrimSuffix(`"type":"`+e.name+`",`+e.fields, ",")
		}
		fmt.Fprintf(w, "data: {%s}\n\n", e.fields)
	}
}

// event is one server-sent event. fields is the inside of its JSON object.
type event struct{ name, fields string }

func quoted(text string) json.RawMessage {
	encoded, _ := json.Marshal(text)
	return encoded
}

func anthropicEvents(t turn, number int) []event {
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`

	block := `"type":"text","text":""`
	delta := fmt.Sprintf(`"type":"text_delta","text":%s`, quoted(t.Text))
	reason := "end_turn"
	if t.Tool != "" {
		block = fmt.Sprintf(`"type":"tool_use","id":"toolu_%d","name":%q,"input":{}`, number, t.Tool)
		delta = fmt.Sprintf(`"type":"input_json_delta","partial_json":%s`, quoted(string(t.Input)))
		reason = "tool_use"
	}

	return []event{
		{
			"message_start",
			fmt.Sprintf(`"message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted","content":[],%s}`,
				number, usage),
		},
		{"content_block_start", `"index":0,"content_block":{` + block + `}`},
		{"content_block_delta", `"index":0,"delta":{` + delta + `}`},
		{"content_block_stop", `"index":0`},
		{"message_delta", `"delta":{"stop_reason":"` + reason + `"},` + usage},
		{"message_stop", ""},
	}
}

func openAIEvents(t turn, number int) []event {
	item := fmt.Sprintf(`"call_id":"call_%d","name":%q,`, number, t.Tool)
	switch {
	case t.Tool == "":
		item = fmt.Sprintf(`"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]`,
			quoted(t.Text))
	case t.Input[0] == '"':
		item += fmt.Sprintf(`"type":"custom_tool_call","input":%s`, t.Input)
	default:
		item += fmt.Sprintf(`"type":"function_call","arguments":%s`, quoted(string(t.Input)))
	}

	if t.Namespace != "" {
		item += fmt.Sprintf(`,"namespace":%q`, t.Namespace)
	}

	response := fmt.Sprintf(`"response":{"id":"resp_%d"`, number)
	return []event{
		{"response.created", response + "}"},
		{"response.output_item.added", `"output_index":0,"item":{` + item + `}`},
		{"response.output_item.done", `"output_index":0,"item":{` + item + `}`},
		{"response.completed", response + `,"output":[{` + item + `}],"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`},
	}
}

func geminiFields(t turn, _ int) string {
	part := fmt.Sprintf(`"text":%s`, quoted(t.Text))
	if t.Tool != "" {
		part = fmt.Sprintf(`"functionCall":{"name":%q,"args":%s}`, t.Tool, t.Input)
	}
	return `"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{` + part +
		`}]}}],"usageMetadata":{"totalTokenCount":2}`
}
