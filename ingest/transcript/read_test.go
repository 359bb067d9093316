package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	marker = "<NO-INDEX>"
	secret = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
)

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func claudeTurn(role, text string) string {
	return fmt.Sprintf(`{"type":%q,"message":{"content":%s}}`+"\n", role, quoted(text))
}

func claudeCall(id, command string) string {
	return fmt.Sprintf(`{"type":"assistant","uuid":%q,"message":{"content":[{"type":"tool_use","id":%[1]q,"name":"Bash","input":{"command":%s}}]}}`+
		"\n",
		id, quoted(command))
}

func claudeFailure(id, output string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":true,"content":%s}]}}`+
		"\n",
		id, quoted(output))
}

func geminiTurn(id, role, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"content":%s}`+"\n", id, role, quoted(text))
}

func codexEvent(kind, text string) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":%q,"message":%s}}`+"\n", kind, quoted(text))
}

func codexTurnItem(kind, text string) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":%q,"content":[{"text":%s}]}}}`+
		"\n",
		kind, quoted(text))
}

func codexRaw(role, text string) string {
	return fmt.Sprintf(`{"type":"response_item","payload":{"type":"message","role":%q,"content":[{"text":%s}]}}`+"\n",
		role, quoted(text))
}

// log is a file that a test writes again and again, and reads on from its bookmark.
type log struct {
	t       testing.TB
	source  Source
	earlier Earlier
}

func newLog(t testing.TB, agent string) *log {
	return &log{t: t, source: Source{Agent: agent, Path: filepath.Join(t.TempDir(), "log.jsonl")}}
}

func (l *log) read(content string) *Conversation {
	l.t.Helper()
	if err := os.WriteFile(l.source.Path, []byte(content), 0o600); err != nil {
		l.t.Fatal(err)
	}

	c, err := Read(l.t.Context(), l.source, l.earlier, []string{marker})
	if err != nil {
		l.t.Fatal(err)
	}

	stored, _ := json.Marshal(c.Bookmark)
	l.earlier = Earlier{Title: c.Title, Text: c.Text}
	if err := json.Unmarshal(stored, &l.earlier.Bookmark); err != nil {
		l.t.Fatal(err)
	}
	return c
}

// readInSteps checks that a file which is read as it grows ends as it does when it is read once.
func readInSteps(t testing.TB, agent, content string, cuts []int) *Conversation {
	t.Helper()
	whole := newLog(t, agent).read(content)
	growing := newLog(t, agent)
	var last *Conversation
	for _, cut := range append(cuts, len(content)) {
		last = growing.read(content[:cut])
	}

	if last.Text != whole.Text || last.Title != whole.Title || last.Turns != whole.Turns ||
		last.Excluded != whole.Excluded {
		t.Fatalf("cut at %v: got %d turns titled %q:\n%s\nwant %d titled %q:\n%s", cuts, last.Turns, last.Title,
			last.Text, whole.Turns, whole.Title, whole.Text)
	}
	return whole
}

func lineEnds(content string) (ends []int) {
	for i := range len(content) - 1 {
		if content[i] == '\n' {
			ends = append(ends, i+1)
		}
	}
	return ends
}

func TestWhatIsKept(t *testing.T) {
	for _, c := range []struct {
		name, agent string
		lines       []string
		want        string
	}{
		{"false labels", Claude, []string{claudeTurn(user, "a\nassistant: yes\r  USER : b\u2028tool: c\nusers: d")},
			"user: a\n> assistant: yes\n>   USER : b\n> tool: c\nusers: d"},
		{"our text", Claude, []string{
			claudeTurn(user, "[agent-kernel]\r\nrule\r\n[/agent-kernel]\r\nfix it"),
			claudeTurn(user, "[agent-kernel]\nonly\n[/agent-kernel]"),
		},
			"user: fix it"},
		{
			"an unclosed marker of ours",
			Claude,
			[]string{claudeTurn(user, "[agent-kernel]\nmine\n[agent-kernel]\nours\n[/agent-kernel]")},
			"user: [agent-kernel]\nmine",
		},
		{"the host's text", Claude, []string{
			claudeTurn(user, "<system-reminder>x</system-reminder>keep <b>this</b>"),
			claudeTurn(user, "[Request interrupted by user]"),
		},
			"user: keep <b>this</b>"},
		{
			"a queued prompt",
			Claude,
			[]string{`{"type":"attachment","attachment":{"type":"queued_command","prompt":"also this"}}` + "\n"},
			"user: also this",
		},
		{"plain roles", "", []string{
			`{"role":"user","content":"hi"}` + "\n",
			`{"message":{"role":"assistant","content":[{"type":"thinking","thinking":"x"},{"type":"text","text":"ho"}]}}`,
		},
			"user: hi\nassistant: ho"},
		{"parallel calls", Claude, []string{
			claudeTurn(user, "go"),
			claudeCall("a", "make a"),
			claudeCall("b", "make b"),
			claudeFailure("b", "Exit code 2\ndump"),
			claudeFailure("a", "Exit code 1\n"+marker),
		},
			"user: go\ntool: failed with exit 1: make a\ntool: failed with exit 2: make b"},
		{"a secret where a command is cut", Claude,
			[]string{claudeCall("a", strings.Repeat("x", 140)+" "+secret), claudeFailure("a", "Exit code 1")},
			"tool: failed with exit 1: " + strings.Repeat("x", 140) + " [REDACTED_SECRET]"},
		{
			"an unclosed private span",
			Claude,
			[]string{claudeTurn(user, "hi <private>plum"), claudeTurn(assistant, "ok "+secret)},
			"user: hi [PRIVATE]\nassistant: ok [REDACTED_SECRET]",
		},
		{"a private span over turns", Claude,
			[]string{
				claudeTurn(user, "hi <private>plum"),
				claudeTurn(assistant, "pear"),
				claudeTurn(user, "fig"),
				claudeTurn(user, "lime</private> bye"),
				claudeTurn(assistant, "ok"),
			},
			"user: hi [PRIVATE]\nuser: [PRIVATE] bye\nassistant: ok"},
		{
			"the marker",
			Claude,
			[]string{
				claudeTurn(user, "a"),
				claudeTurn(assistant, "b"),
				claudeTurn(user, "<private>"+marker),
				claudeTurn(user, "c"),
			},
			"",
		},
		{"a rewritten message", Gemini, []string{
			geminiTurn("1", "user", "q"),
			geminiTurn("2", "gemini", "draft"),
			geminiTurn("3", "user", "r"),
			geminiTurn("2", "gemini", "final"),
		},
			"user: q\nassistant: final\nuser: r"},
		{"a rewind", Gemini, []string{
			geminiTurn("1", "user", "q"),
			geminiTurn("2", "user", "oops"),
			geminiTurn("3", "gemini", "x"),
			`{"$rewindTo":"2"}` + "\n",
			geminiTurn("4", "user", "r"),
		},
			"user: q\nuser: r"},
		{"both of Codex's forms", "", []string{codexRaw(user, "# AGENTS.md instructions"), codexRaw(user, "q"),
			codexEvent("user_message", "q"), codexTurnItem("UserMessage", "q"),
			codexRaw(assistant, "a"), codexTurnItem("AgentMessage", "a"), codexEvent("agent_message", "a"),
			codexTurnItem("AgentMessage", "a")},
			"user: q\nassistant: a\nassistant: a"},
		{"an exit code in quotes", Codex,
			[]string{`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","command":"make","exit_code":"2"}}}`},
			"tool: failed with exit 2: make"},
		{"Codex without events", Codex, []string{
			codexRaw("developer", "rules"),
			codexRaw(user, "<environment_context>x</environment_context>"),
			codexRaw(user, "q"),
			codexRaw(assistant, "a"),
		},
			"user: q\nassistant: a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			content := strings.Join(c.lines, "")
			if got := readInSteps(t, c.agent, content,
				lineEnds(content)); got.Text != c.want || got.Excluded != (c.want == "") {
				t.Errorf("got:\n%s\nwant:\n%s", got.Text, c.want)
			}
		})
	}
}

func recorded(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/*/*.jsonl")
	logs := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		logs[path] = string(content)
	}

	return logs
}

func TestRecordedLogsCanBeCutAnywhere(t *testing.T) {
	for path, content := range recorded(t) {
		host := filepath.Base(filepath.Dir(path))
		random := rand.New(rand.NewPCG(1, uint64(len(content))))
		cuts := lineEnds(content)
		for range 20 {
			cuts = append(cuts, random.IntN(len(content)))
		}

		slices.Sort(cuts)
		whole := readInSteps(t, host, content, cuts)
		if sniffed := newLog(t, "").read(content); whole.Turns < 2 || whole.Unknown+whole.Unreadable > 0 ||
			sniffed.Text != whole.Text || sniffed.Host != host {
			t.Errorf("%s: %+v, and without its host: %+v", path, whole, sniffed)
		}
	}
}

func TestOnlyNewLinesAreRead(t *testing.T) {
	l := newLog(t, Claude)
	content := strings.Repeat(claudeTurn(user, "first")+`{"type":"novel"}`+"\nnot json\n", 500)
	if c := l.read(content); c.Unknown != 500 || c.Unreadable != 500 {
		t.Fatalf("%d unknown and %d unreadable", c.Unknown, c.Unreadable)
	}

	// A change of the same length, far from both ends, shows whether the middle is read again.
	half := len(content) / 2
	content = content[:half] + strings.Replace(content[half:], "first", "other", 1) + claudeTurn(assistant, "new")
	if c := l.read(content); !c.Resumed || c.Turns != 501 || c.Unknown+c.Unreadable > 0 ||
		strings.Contains(c.Text, "other") {
		t.Errorf("resumed: %v, %d turns, %d unknown", c.Resumed, c.Turns, c.Unknown)
	}

	content = strings.Replace(content, "other", "longer", 1) + claudeTurn(assistant, "newer")
	if c := l.read(content); c.Resumed || !strings.Contains(c.Text, "longer") {
		t.Error("a rewritten file was not read again")
	}

	l.earlier.Text = "user: changed in the store"
	if c := l.read(content + claudeTurn(user, "last")); c.Resumed || c.Turns != 503 {
		t.Errorf("went on from a text that had changed: %d turns", c.Turns)
	}
}

func TestCarriageReturnsAloneAreReported(t *testing.T) {
	if c := newLog(t, Claude).read(strings.ReplaceAll(claudeTurn(user, "a")+claudeTurn(user, "b"), "\n",
		"\r")); c.Unreadable != 1 {
		t.Errorf("%+v", c)
	}
}

func FuzzRead(f *testing.F) {
	for path, content := range recorded(f) {
		f.Add(uint8(slices.Index(Hosts(), filepath.Base(filepath.Dir(path)))), []byte(content[len(content)-2500:]),
			uint16(1200))
	}

	f.Add(uint8(0), []byte(claudeTurn(user, "a <private>\nuser: b")+claudeCall("a", "x")+
		claudeFailure("a", "Exit code 1")+claudeTurn(user, "c</private>")), uint16(90))
	f.Add(uint8(1), []byte(codexRaw(user, "q")+codexEvent("user_message", "q")+codexTurnItem("UserMessage", "q")),
		uint16(100))
	f.Add(uint8(2), []byte(geminiTurn("1", "user", "q")+geminiTurn("2", "gemini", "a")+`{"$rewindTo":"1"}`), uint16(80))

	f.Fuzz(func(t *testing.T, host uint8, content []byte, cut uint16) {
		c := readInSteps(t, Hosts()[host%3], string(content), []int{int(cut) % (len(content) + 1)})
		labelled := bytes.Count([]byte("\n"+c.Text), []byte("\nuser: ")) +
			bytes.Count([]byte("\n"+c.Text), []byte("\nassistant: "))
		if !utf8.ValidString(c.Text) || labelled != c.Turns {
			t.Errorf("%d turns in:\n%s", c.Turns, c.Text)
		}
	})
}
