package checks

import "testing"

func TestEvidenceAsReviewersWriteIt(t *testing.T) {
	s := project(t, "")
	files := []string{"src/cart.ts", "app/(shop)/[id].tsx", "bin/test"}
	for _, name := range files {
		write(t, s, name, "one\ntwo\n", 0)
	}

	for text, want := range map[string]bool{
		"See cart.ts:2.": true, "**src/cart.ts:1** is right": true, "src/cart.ts:1\u00a0is right": true,
		"(app/(shop)/[id].tsx:2)": true, "I ran `make test`.": true,
		"cart.ts:3": false, "art.ts": false,
		"The test passes.": false, "It`s fine by me": false,
	} {
		if s.PointsToEvidence(text, files) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestLabelsMayBeNumberedAndLinesEndInAnyWay(t *testing.T) {
	if b := ParseBriefing("## 1. Task\rRound\r2. " +
		"**Paths\u00a0or diff stat:** a.ts\r"); b.Task != "Round" || b.Paths != "a.ts" {
		t.Errorf("%+v", b)
	}
	if verdict, err := ParseVerdict(VerdictIn("# Answer\rVerdict: " +
		"pass\u00a0with nits!\rFine.")); verdict != PassWithNits {
		t.Errorf("%q, %v", verdict, err)
	}
}
