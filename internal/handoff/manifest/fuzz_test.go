package manifest

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	for schema, document := range map[string]any{
		CheckpointSchema:    Checkpoint{},
		HandoffSchema:       Handoff{},
		RetrospectiveSchema: Retrospective{},
		ReceiptSchema:       Receipt{},
	} {
		f.Add(strings.Replace(string(Encode(document)), `"schema": ""`, `"schema": "`+schema+`"`, 1))
	}

	f.Add(`{"schema":"kernel.handoff/v1","context":{"required":[{"path":"a","lines":"2-1","grep":"("}],"budget":{"max_tokens":-1}}}`)
	repo := Repo{Root: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := repo.Parse("m.json", []byte(text))
		faults, _ := errors.AsType[Faults](err)
		if (m == nil) == (len(faults) == 0) || len(faults) > maxFaults {
			t.Fatalf("got %v beside %d faults: %v", m, len(faults), err)
		}

		for _, fault := range faults {
			if fault.File != "m.json" || fault.Line < 1 || fault.Cause == "" {
				t.Fatalf("a fault lacks its place or cause: %#v", fault)
			}
		}
	})
}

func FuzzSelector(f *testing.F) {
	f.Add("a.md#Two", "# One\n```\n## Two\n```\n## Two\ntext\n# Three")
	f.Add("a.go:1-2", "")
	f.Fuzz(func(t *testing.T, selector, text string) {
		s := ParseSelector(selector)
		if !strings.HasPrefix(selector, s.Path) || !strings.HasSuffix(selector, s.Lines+s.Heading) {
			t.Fatalf("%q became %+v", selector, s)
		}
		lines := strings.Split(text, "\n")
		if found, err := section(lines, s.Heading); err == nil &&
			(!strings.Contains(found[0], s.Heading) || !slices.Contains(lines, found[len(found)-1])) {
			t.Fatalf("the section %q is %q", s.Heading, found)
		}
	})
}
