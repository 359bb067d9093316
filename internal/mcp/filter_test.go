package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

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
