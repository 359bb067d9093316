package mcp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
)

// answersTo serves the lines, and returns each answer's id and error code, which is 0 for a result.
func answersTo(t *testing.T, requests ...string) []string {
	t.Helper()

	var out strings.Builder
	in := strings.NewReader(strings.Join(requests, "\n"))
	if err := Serve(t.Context(), kernel.Options{Home: t.TempDir()}, "test", in, &out); err != nil {
		t.Fatal(err)
	}

	var answers []string
	for line := range strings.Lines(out.String()) {
		var answer struct {
			ID    json.RawMessage
			Error struct{ Code int }
		}
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		answers = append(answers, fmt.Sprintf("%s %d", answer.ID, answer.Error.Code))
	}
	return answers
}

func request(id int, method string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q}`, id, method)
}

func TestTheSessionOutlivesABadLine(t *testing.T) {
	for name, c := range map[string]struct{ line, answer string }{
		"cut short":     {`{"jsonrpc":`, "null -32700"},
		"two on a line": {request(5, "ping") + request(6, "ping"), "null -32700"},
		"a batch":       {"[" + request(5, "ping") + "]", "null -32600"},
		"no version":    {`{"id":5,"method":"ping"}`, "5 -32600"},
		"too long":      {strings.Repeat(" ", maxRequestBytes+1), "null -32600"},
		"stateless":     {request(5, "server/discover"), "5 -32601"},
	} {
		got := answersTo(t, c.line, "", request(1, "ping"))
		if want := []string{c.answer, "1 0"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEveryCallIsAnsweredInOrderWithOrWithoutAHandshake(t *testing.T) {
	for _, first := range []string{"initialize", "tools/list"} {
		requests := []string{request(0, first)}
		want := []string{"0 0"}
		for id := 1; id < 20; id++ {
			requests = append(requests, request(id, []string{"ping", "tools/list"}[id%2]))
			want = append(want, fmt.Sprintf("%d 0", id))
		}

		if got := answersTo(t, requests...); !slices.Equal(got, want) {
			t.Errorf("after %s: got %q, want %q", first, got, want)
		}
	}
}

// client talks to a server that runs until the test ends.
type client struct {
	t       *testing.T
	in      *io.PipeWriter
	answers *bufio.Scanner
}

func connect(t *testing.T, options kernel.Options, version, capabilities string) client {
	requests, in := io.Pipe()
	answers, out := io.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), options, "test", requests, out) }()
	t.Cleanup(func() {
		in.Close()
		answers.Close()
		if err := <-served; err != nil {
			t.Logf("the server ended with: %v", err) // its pipes were closed under it
		}
	})

	c := client{t, in, bufio.NewScanner(answers)}
	c.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":%s}}`,
		version, capabilities)
	c.expect(version)
	c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c client) send(format string, args ...any) { fmt.Fprintf(c.in, format+"\n", args...) }

func (c client) call(id int, tool, arguments string) {
	c.send(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"agent_kernel_%s","arguments":%s}}`,
		id, tool, arguments)
}

// expect reads the next line, which must hold some texts.
func (c client) expect(texts ...string) string {
	c.t.Helper()
	c.answers.Scan()
	for _, text := range texts {
		if !strings.Contains(c.answers.Text(), text) {
			c.t.Fatalf("want %s in %s", text, c.answers.Text())
		}
	}
	return c.answers.Text()
}

func TestABatchIsAnsweredAsOneWhereTheVersionHasThem(t *testing.T) {
	c := connect(t, kernel.Options{Home: t.TempDir()}, versionWithBatches, "{}")
	c.send(`[%s, {"jsonrpc":"2.0","method":"notifications/progress"}, 7, %s]`, request(1, "ping"), request(2, "ping"))

	var answers []json.RawMessage
	if line := c.expect(`"id":1`, `"id":2`, "-32600"); json.Unmarshal([]byte(line), &answers) != nil || len(answers) != 3 {
		t.Errorf("got %s", line)
	}

	c.send(`[{"jsonrpc":"2.0","method":"notifications/progress"}]`)
	c.send("[]")
	c.expect("the batch is empty")
}

func TestACancelledCallSavesNothingAndAPingIsNotHeldUp(t *testing.T) {
	options := kernel.Options{Home: t.TempDir(), Dir: t.TempDir(), Upgrade: upgrade.Run}
	k, err := kernel.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	c := connect(t, options, "2025-06-18", "{}")

	err = k.Write(t.Context(), func(*db.Tx) error { // the store is locked meanwhile
		c.call(1, "propose_memory", `{"text":"Use herons here.","reason":"It has begun."}`)
		c.call(2, "propose_memory", `{"text":"Use otters here.","reason":"It is waiting."}`)
		c.send("%s", request(3, "ping"))
		c.expect(`"id":3`)

		for _, id := range []int{2, 1} {
			c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
		}
		c.send("%s", request(4, "ping"))
		c.expect(`"id":4`)
		return nil
	})

	c.call(5, "list_pending", "{}")
	if pending := c.expect(`"id":5`); err != nil || strings.Contains(pending, "here.") {
		t.Errorf("%v: %s", err, pending)
	}
}

func TestAServerThatIsStartedElsewhereFindsTheProject(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	shop := filepath.Join(home, "my shop")
	if out, err := exec.Command("git", "init", "-q", shop).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	options := kernel.Options{Home: t.TempDir(), Dir: home, Upgrade: upgrade.Run}

	t.Setenv(host.WorkspaceVariable, "${workspaceFolder}")
	c := connect(t, options, "2025-06-18", `{"roots":{}}`)
	c.call(1, "propose_memory", `{"text":"Use herons here.","reason":"Asked.","scope":"project"}`)

	var question struct{ ID json.RawMessage }
	_ = json.Unmarshal([]byte(c.expect("roots/list")), &question)
	root := url.URL{Scheme: "file", Path: filepath.ToSlash(shop)}
	c.send(`{"jsonrpc":"2.0","id":%s,"result":{"roots":[{"uri":%q}]}}`, question.ID, root.String())
	c.expect(`"id":1`, `\"ok\":true`)

	withoutRoots := connect(t, options, "2025-06-18", "{}")
	withoutRoots.call(1, "get_context", "{}")
	withoutRoots.expect("outside any project")

	t.Setenv(host.WorkspaceVariable, shop)
	c.call(2, "get_status", "{}")
	c.expect(`"id":2`, "my shop")
}
