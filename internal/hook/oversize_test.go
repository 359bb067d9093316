package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAnOutlineHasExactlyTheShortPlainMembers(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	text := func() string {
		signs := []string{`"`, `\`, "{", "}", "[", "]", ",", ":", " ", "\n", "é"}
		var out strings.Builder
		for range random.IntN(8) {
			out.WriteString(signs[random.IntN(len(signs))])
		}
		return out.String()
	}

	for range 300 {
		payload := map[string]any{}
		want := map[string]any{}
		for n := range random.IntN(8) {
			key := fmt.Sprint(text(), n)
			values := []any{
				text(), true, 1.5, nil, text() + strings.Repeat("x", 9<<10), []any{text(), []any{}},
				map[string]any{text(): text(), "b": 1},
			}
			choice := random.IntN(len(values))
			payload[key] = values[choice]
			if choice < 4 {
				want[key] = values[choice]
			}
		}
		encoded, _ := json.MarshalIndent(payload, "", " ")

		var got map[string]any
		outline := outlineOf(t.Context(), bytes.NewReader(encoded))
		if err := json.Unmarshal(outline, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %s (%v), want %v", outline, err, want)
		}
	}
}

func TestALargeCallThatCannotBeReadToItsEndIsStopped(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AGENT_KERNEL_HOME", t.TempDir())
	start := strings.NewReader(`{"tool_input":{"command":"` + strings.Repeat("x", 2*largePayloadBytes))

	var answer strings.Builder
	Run(t.Context(), Options{
		Args:   []string{"PreToolUse"},
		Stdin:  io.MultiReader(start, iotest.ErrReader(io.ErrUnexpectedEOF)),
		Stdout: &answer,
	})

	if !strings.Contains(answer.String(), `"permissionDecision":"deny"`) {
		t.Errorf("got %q", answer.String())
	}
}
