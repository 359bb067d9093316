package redact

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestJSONChangesOnlySecrets(t *testing.T) {
	token := "ghp" + "_" + fake(alnum, 36)
	for _, c := range [][2]string{
		{"{ \"z\" : 1.50,\n\t\"password\" : \"§\", \"a\": \"\\u00e9\\/\" }", "plain"},
		{`{"nested":[{"apiKey":"§"}],"token":7,"next":"plain"}`, `a\"b\\`},
		{`{"token":["§"],"text":"plain"}`, "abcdef"},
		{`{"pass\u0077ord":"§"}`, "plain"},
		{`{"text":"\ud83d\ude42 \ud83d \u00e9\n§\t\u4e16"}`, token},
		{`"§"`, `\u0067` + token[1:]},
		{`{"text":"password=\"§\" ok"}`, "hunter2"},
		{`{"headers":{"Authorization":"Bearer §"}}`, "hunter2"},
		{`[{"name":"DB_PASSWORD","value":"§"},{"value":"plain"}]`, "plain"},
		{"{\"text\":\"\xff\\n§\"}", token},
		{`{"password":"","password":"§"}`, "plain"},
		{`{"broken": §`, token},
	} {
		raw := strings.Replace(c[0], "§", c[1], 1)
		want := strings.Replace(c[0], "§", SecretMarker, 1)
		got, found := JSON([]byte(raw))
		if string(got) != want || len(found) != 1 || raw[found[0].Start:found[0].End] != c[1] {
			t.Errorf("JSON(%s) = %s, %v", raw, got, found)
		}
	}
}

func TestJSONKeepsAnUnclosedSpanInsideItsString(t *testing.T) {
	got, _ := JSON([]byte(`{"a":"x \u003cprivate\u003ey","b":"z"}`))
	if want := `{"a":"x [PRIVATE]","b":"z"}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJSONReturnsACleanDocumentItself(t *testing.T) {
	raw := []byte(`{"password":"","token":"${TOKEN}","max_tokens":"4096","secretPatterns":["API_KEY\\s*=\\s*[\"'][^\"']+[\"']"]}`)
	if got, found := JSON(raw); found != nil || &got[0] != &raw[0] {
		t.Errorf("got %s, %v", got, found)
	}
}

// checkAsJSON checks that JSON treats an encoded text as Text does, and settles in one run.
func checkAsJSON(t *testing.T, text string) {
	t.Helper()
	text = strings.ToValidUTF8(text, "?")
	type document struct{ Text, Password, Authorization, Cookie string }

	raw, _ := json.Marshal(document{text, text, text, text})
	redacted, _ := JSON(raw)
	var got document
	if err := json.Unmarshal(redacted, &got); err != nil {
		t.Fatalf("JSON(%s) = %s: %v", raw, redacted, err)
	}
	if want, _ := Text(text); got.Text != want {
		t.Fatalf("JSON(%s) has %q, want %q", raw, got.Text, want)
	}
	if again, _ := JSON(redacted); string(again) != string(redacted) {
		t.Fatalf("JSON(%s) = %s, but a second run gives %s", raw, redacted, again)
	}
}

func TestJSONAgreesWithText(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	from := fragments()
	for range 20_000 {
		checkAsJSON(t, randomText(random, from))
	}
}
