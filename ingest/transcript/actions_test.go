package transcript

import (
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/failure"
)

func TestEveryHostsCommandsAndEditsReachTheLearner(t *testing.T) {
	for agent, file := range map[string]string{
		Claude: "basic.jsonl", Codex: "basic.jsonl", Gemini: "basic.jsonl", OpenCode: "basic.export.json",
	} {
		source := Source{Agent: agent, Path: "testdata/" + agent + "/" + file}
		plain, err := Read(t.Context(), source, Earlier{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		source.WantsActions = true
		whole, err := Read(t.Context(), source, Earlier{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if whole.Text != plain.Text || len(plain.Actions) > 0 {
			t.Errorf("%s: the actions changed the text, or came unasked", agent)
		}

		for what, is := range map[string]func(failure.PastAction) bool{
			"a pass": func(a failure.PastAction) bool {
				return a.Command == "echo hello" && a.ExitCode == 0 && strings.TrimSpace(a.Output) == "hello"
			},
			"a failure": func(a failure.PastAction) bool {
				return a.ExitCode == 3 && strings.Contains(a.Output, "boom") && !strings.Contains(a.Output, "Exit")
			},
			"a new file": func(a failure.PastAction) bool { return a.IsWhole && a.File != "" && a.New != "" },
			"an edit": func(a failure.PastAction) bool {
				return strings.TrimSpace(a.Old) == "alpha" && strings.TrimSpace(a.New) == "beta" && a.At > 0
			},
		} {
			if !slices.ContainsFunc(whole.Actions, is) {
				t.Errorf("%s lacks %s: %+v", agent, what, whole.Actions)
			}
		}
	}
}
