package checks

import (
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
