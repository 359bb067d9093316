package checks

import (
	"strings"
	"testing"
)

func TestAClaimIsFoundHoweverItIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"// by hand\n{\n\t\"id\": \"a\\/b \\ud83d\\ude80\", \"status\": " +
			"\"verified\",\n}": ":2: a/b 🚀 is verified without verifier_id",
		`[{"status": "verified", "verifier_id": 7, "evidence_id": null}]`:  "without evidence_id",
		`{"status": "verified", "verifier_id": 7, "evidence_id": "run 4"}`: "",
		"status: verified\nstate: open\n":                                  "without verifier_id",
		"state: Accepted.\nstatus: closed\n":                               "without accepted_by",
		"status: not verified\n":                                           "",
	} {
		items, err := ReadStateFile(text)
		got := UnprovenClaims("state", nil, items, func(string) bool { return true })
		if err != nil || (got == nil) != (want == "") || (got != nil && !strings.Contains(got[0].Message, want)) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}
