package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheUsersPatterns(t *testing.T) {
	patterns := Compile([]string{`acme_[a-z0-9]{8}`, `(?<=ticket )\d{6}`, `redacted`, `z*`, `(broken`, ``})

	for text, want := range map[string]string{
		"é acme_k3j9x0q2 and ACME_K3J9X0Q2.":  "é § and §.",
		"ticket 123456, order 123456":         "ticket §, order 123456",
		"acme_\x1b[1mk3j9x0q2\x1b[0m":         "§\x1b[0m",
		"acme_k3j9x0q2 DB_PASSWORD=hunter2xy": "§ DB_PASSWORD=§",
		"acme_short":                          "acme_short",
	} {
		want = strings.ReplaceAll(want, "§", SecretMarker)
		got, _ := patterns.Text(text)
		again, _ := patterns.Text(got)
		if got != want || again != want {
			t.Errorf("%q became %q and then %q, want %q", text, got, again, want)
		}
	}
}

func TestAPatternFindsItsSecretAnywhereInALongText(t *testing.T) {
	const secret = "acme_k3j9x0q2"
	patterns := Compile([]string{`acme_[a-z0-9]{8}`})
	random := rand.New(rand.NewPCG(3, 3))

	for _, border := range []int{sectionBytes - sectionOverlap, sectionBytes, 2*sectionBytes - sectionOverlap} {
		for range 10 {
			before := strings.Repeat("é", (border-random.IntN(2*len(secret)))/2) + " "
			after := " " + strings.Repeat("ü", sectionBytes/2)
			if got, _ := patterns.Text(before + secret + after); got != before+SecretMarker+after {
				t.Fatalf("the secret at %d was not replaced exactly", len(before))
			}
		}
	}
}

func TestTextThatAPatternCannotFinishIsRemoved(t *testing.T) {
	got, _ := Compile([]string{`(a+)+b`}).Text(strings.Repeat("a", 60) + " aab")
	if got != SecretMarker {
		t.Errorf("got %q", got)
	}
}

func TestAPatternForHexKeysSparesOurDigests(t *testing.T) {
	key := fake(digit|lowerHex, 32)
	got, _ := Compile([]string{`[0-9a-f]{32}`}).JSON([]byte(`{"tree":"` + key + `","output":"` + key + `"}`))
	if want := `{"tree":"` + key + `","output":"` + SecretMarker + `"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
