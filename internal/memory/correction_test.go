package memory

import "testing"

func TestWhatIsACorrection(t *testing.T) {
	for prompt, want := range map[string]bool{
		"No, we use Decimal for money here, never float.": true,
		"From now on run the linter before you commit":    true,
		"Thanks. Always put tests beside the code.":       true,
		"don’t mock the database in this repo":            true,
		"remember this for next time":                     true,
		"no, the other file":                              false,
		"No, never mind":                                  false,
		"Why do we never use floats?":                     false,
		"Actually, do we use pnpm here?":                  false,
		"The job always fails on Mondays":                 false,
		"Fix this:\n```\n// Never call this twice\n```":   false,
	} {
		if got := IsCorrection(prompt); got != want {
			t.Errorf("%q: got %t", prompt, got)
		}
	}
}

func TestAQuestionOrAFragmentIsNoRequest(t *testing.T) {
	for prompt, want := range map[string]int{
		"Remember that invoices are immutable once issued": 1,
		"remember this error from yesterday? it is back":   0,
		"remember this for next time":                      0,
		"remember that bug we had in May":                  0,
		"remember that time the build broke":               0,
		"Remember that?":                                   0,
	} {
		if got := FindRememberRequests(prompt).Texts; len(got) != want {
			t.Errorf("%q: got %q", prompt, got)
		}
	}
}
