package checks

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func FuzzReview(f *testing.F) {
	f.Add("## Task\nRound prices\n**Context:** cents\nVERIFY: make test\nPATHS: a.go")
	f.Add("**Pass with notes**.")
	f.Fuzz(func(t *testing.T, text string) {
		if verdict, err := ParseVerdict(text); (err == nil) != slices.Contains(Verdicts(), verdict) {
			t.Fatalf("got the verdict %q and %v", verdict, err)
		}

		briefing := ParseBriefing(text)
		for _, part := range briefing.Parts() {
			for word := range strings.FieldsSeq(*part) {
				if briefing.Paths == "" && !strings.Contains(text, word) {
					t.Fatalf("the word %q is not in the text", word)
				}
			}
		}
	})
}

func FuzzReadStateFile(f *testing.F) {
	f.Add("tasks:\n  - &a {status: verified, id: 1}\n  - *a\n---\nstatus: accepted\n", "verified")
	f.Add("// state\n{\"tasks\": [{\"status\": \"verified\",},]}", "a\tb")
	f.Fuzz(func(t *testing.T, text, status string) {
		if items, err := ReadStateFile(text); err != nil && items != nil {
			t.Fatalf("got items beside %v", err)
		}
		status = strings.ToValidUTF8(status, "")
		quoted, _ := json.Marshal(status)
		if items, err := ReadStateFile("[\n{\"Status\":" + string(quoted) + "}]"); err != nil || len(items) != 1 ||
			items[0].Line != 2 || items[0].Fields["status"] != status {
			t.Fatalf("%s was read as %+v, %v", quoted, items, err)
		}
	})
}
