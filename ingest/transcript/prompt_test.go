package transcript

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const codexPreamble = "# Context from my IDE setup:\n\n## Open tabs:\n- a.ts: src/a.ts\n\n## My request for Codex:\n"

// with adds fields to a record.
func with(fields, record string) string { return "{" + fields + "," + record[1:] }

func slashCommand(name, words string) string {
	return claudeTurn(user, fmt.Sprintf("<command-message>%s is running</command-message>\n"+
		"<command-name>/%[1]s</command-name>\n<command-args>%s</command-args>", name, words))
}

func builtInCommand(name, words string) string {
	return claudeTurn(user, fmt.Sprintf("<command-name>/%s</command-name>\n  <command-message>%[1]s</command-message>\n"+
		"  <command-args>%s</command-args>", name, words))
}

func queueOperation(operation, reason, text string) string {
	return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"reason":%q,"content":%s}`+"\n",
		operation, reason, quoted(text))
}

func absorbed(text string) string { return queueOperation("remove", "absorbed_mid_turn", text) }

func attached(sender, text string) string {
	return fmt.Sprintf(`{"type":"attachment","attachment":{"type":"queued_command","origin":{"kind":%q},"prompt":%s}}`+
		"\n", sender, quoted(text))
}

func codexHeader(fields string) string {
	return `{"type":"session_meta","ordinal":0,"payload":{"id":"child",` + fields + "}}\n"
}

func TestWhoseWordsTheyAre(t *testing.T) {
	const sidechain = `"isSidechain":true`
	start := claudeTurn(user, "go")
	done := claudeTurn(assistant, "done")

	for _, c := range []struct {
		name, agent string
		lines       []string
		title, want string
	}{
		{"words after a slash command", Claude, []string{
			builtInCommand("model", "opus"), claudeTurn(user, "<local-command-stdout>Set</local-command-stdout>"),
			slashCommand("fix", "the <command-name>tag</command-name>"), with(`"isMeta":true`, claudeTurn(user, "body")),
			slashCommand("review", ""), builtInCommand("compact", ""), builtInCommand("plan", "a cache"),
		}, "/fix the <command-name>tag</command-name>",
			"user: /fix the <command-name>tag</command-name>\nuser: /review\nuser: /plan a cache"},
		{"shell input", Claude, []string{
			claudeTurn(user, "<bash-input>login "+secret+"</bash-input>"),
			claudeTurn(user, "<bash-stdout>dump</bash-stdout><bash-stderr></bash-stderr>"), start,
		}, "go", "tool: the user ran: login [REDACTED_SECRET]\nuser: go"},
		{"a prompt absorbed in mid-turn", Claude, []string{
			start, queueOperation("enqueue", "", "in blue"), absorbed("in blue"), done,
		}, "go", "user: go\nuser: in blue\nassistant: done"},
		{"a prompt that is typed again", Claude, []string{start, absorbed("go"), done, absorbed("go"), done, start},
			"go", "user: go\nassistant: done\nuser: go\nassistant: done\nuser: go"},
		{"prompts that were taken back", Claude, []string{
			start, queueOperation("enqueue", "", "a"), queueOperation("popAll", "", "a"),
			queueOperation("remove", "", "b"), queueOperation("remove", "cancelled", "c"),
		}, "go", "user: go"},
		{"what others queued", Claude, []string{
			start, absorbed("<task-notification>over</task-notification>"),
			absorbed("a peer's"), attached("peer", "a peer's"), attached("peer", "another's"), absorbed("another's"),
			absorbed(`<cross-session-message from="x">hi</cross-session-message>`),
			with(`"origin":{"kind":"task-notification"}`, claudeTurn(user, "Read the output")),
			claudeTurn(user, "This session is being continued from a previous conversation that ran out of context. So"),
		}, "go", "user: go"},
		{"an inline subagent", Claude, []string{
			start, claudeCall("a", "make"), with(sidechain, claudeTurn(user, "drop it")), claudeFailure("a", "Exit code 1"),
		}, "go", "user: go\ntool: failed with exit 1: make\nassistant: drop it"},

		{"Codex's preamble", Codex, []string{codexEvent("user_message", codexPreamble+"why?")}, "why?", "user: why?"},
		{"Codex's shell input", Codex, []string{
			`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution",` +
				`"source":"user_shell","command":["sh","-c","ls"],"aggregated_output":"dump"}}}` + "\n",
			codexEvent("user_message", "go"),
		}, "go", "tool: the user ran: ls\nuser: go"},
		{"Codex's reviewer", Codex, []string{
			codexHeader(`"source":{"subagent":"review"}`), codexEvent("user_message", "review"),
		}, "review", "assistant: review"},
		{"a Codex subagent's inherited history", Codex, []string{
			codexHeader(`"source":{"subagent":{"thread_spawn":{"parent_thread_id":"p"}}},"subagent_history_start_ordinal":2`),
			with(`"ordinal":1`, codexEvent("user_message", "go")), with(`"ordinal":2`, codexEvent("user_message", "task")),
		}, "task", "assistant: task"},

		{"Gemini's notes", Gemini, []string{
			geminiTurn("1", user, "Here is the user's editor context as a JSON object.\n```json\n{}\n```"),
			geminiTurn("2", user, "I ran the following shell command:\n```sh\nls\n```\n\n"+
				"This produced the following result:\n```\ndump\n```"),
			geminiTurn("3", user, "<scratchpad>hm</scratchpad><state_snapshot>so far</state_snapshot>"),
			`{"id":"4","type":"user","content":["go"]}` + "\n",
			`{"id":"5","type":"user","content":[{"text":"User steering update:\n<user_input>\nin blue\n</user_input>\nReplan"},` +
				`{"functionResponse":{}},{"text":"dump"}]}` + "\n",
		}, "go", "tool: the user ran: ls\nuser: go\nuser: in blue"},
		{"Gemini's subagent", Gemini, []string{`{"sessionId":"s","kind":"subagent"}` + "\n", geminiTurn("1", user, "task")},
			"task", "assistant: task"},
	} {
		t.Run(c.name, func(t *testing.T) {
			content := strings.Join(c.lines, "")
			if got := readInSteps(t, c.agent, content, lineEnds(content)); got.Text != c.want || got.Title != c.title {
				t.Errorf("got %q:\n%s\nwant %q:\n%s", got.Title, got.Text, c.title, c.want)
			}
		})
	}
}

func TestPrivacyHoldsInEveryKindOfPrompt(t *testing.T) {
	for name, record := range map[string]func(string) string{
		"slash command": func(text string) string { return slashCommand("fix", text) },
		"queue":         absorbed,
		"shell input":   func(text string) string { return claudeTurn(user, "<bash-input>"+text+"</bash-input>") },
		"preamble":      func(text string) string { return codexEvent("user_message", codexPreamble+text) },
		"raw message":   func(text string) string { return codexRaw(user, text) },
		"hint": func(text string) string {
			return `{"sessionId":"s","projectHash":"h"}` + "\n" +
				geminiTurn("1", user, "User steering update:\n<user_input>\n"+text+"\n</user_input>")
		},
	} {
		c := newLog(t, "").read(record("pear <private>plum</private> fig " + secret))
		if !strings.HasSuffix(c.Text, "pear [PRIVATE] fig [REDACTED_SECRET]") {
			t.Errorf("%s: %q", name, c.Text)
		}
		if c := newLog(t, "").read(record(marker)); !c.Excluded {
			t.Errorf("%s: the marker had no effect", name)
		}
	}
}

func TestAQueuedPromptIsKeptOnceInAnyOrderOfItsRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		content := claudeTurn(user, "go")
		var prompts []string
		for step := range 3 {
			var records []string
			for i := range random.IntN(3) {
				prompt := fmt.Sprintf("prompt %d.%d", step, i)
				forms := [][]string{
					{absorbed(prompt)}, {attached("human", prompt)}, {absorbed(prompt), attached("human", prompt)},
					{absorbed(prompt), claudeTurn(user, prompt)},
				}
				prompts = append(prompts, prompt)
				records = append(records, forms[random.IntN(len(forms))]...)
			}

			random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
			content += strings.Join(records, "") + claudeTurn(assistant, "ok")
		}

		text := readInSteps(t, Claude, content, lineEnds(content)).Text
		for _, prompt := range prompts {
			if strings.Count(text, "user: "+prompt) != 1 {
				t.Fatalf("%s in:\n%s\nfrom:\n%s", prompt, text, content)
			}
		}
	}
}

func TestOpenCodesShellInput(t *testing.T) {
	l := newLog(t, OpenCode)
	c := l.read(`{"info":{"id":"s"},"messages":[
		{"info":{"role":"user"},"parts":[{"type":"text","synthetic":true,"text":"The following tool was executed by the user"}]},
		{"info":{"role":"assistant"},"parts":[
			{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"ls"},"output":"dump"}},
			{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"pwd"}}}]}]}`)
	if c.Text != "tool: the user ran: ls" {
		t.Errorf("%q", c.Text)
	}
}
