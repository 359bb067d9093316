package guard_test

import (
	"strings"
	"testing"

	"agent-kernel/internal/host"
)

func TestAnAgentCannotAllowItsOwnSecret(t *testing.T) {
	const allow, above = " # gitleaks:allow", "# pragma: allowlist nextline secret\n"
	secret := func(seed string) string { return "token = 'ghp_" + strings.Repeat(seed, 9) + "'" }
	allowed, bare, fresh := secret("Zq7x")+allow, secret("Kp3w"), secret("Vb8n")

	g := newGuarded(t)
	present := "first\n" + bare + "\n" + allowed + "\n" + above + secret("Hm2c") + "\n"
	g.write("a.py", present)

	for name, c := range map[string]struct {
		old, text string
		stopped   bool
	}{
		"a secret with a comment":                    {"", fresh + allow, true},
		"a secret below a comment":                   {"first", above + fresh, true},
		"a comment after a secret":                   {"Kp3w'", "Kp3w'" + allow, true},
		"a comment before the line's end":            {"Kp3w'\n", "Kp3w'" + allow + "\n", true},
		"a comment above a secret":                   {"first\n", "first\n" + above, true},
		"a comment at the end of the line":           {"first", "first " + strings.TrimSpace(above), true},
		"a comment and the secret below":             {bare, above + bare, true},
		"another secret on an allowed line":          {secret("Zq7x"), fresh, true},
		"an edit beside secrets":                     {"first", "second", false},
		"a rewrite that keeps what the user allowed": {"", strings.Replace(present, bare, "second", 1), false},
	} {
		edit := host.Tool{Action: host.Edit, Files: []host.File{{Path: "a.py", Old: c.old, New: c.text}}}
		if got := g.ask(edit) != ""; got != c.stopped {
			t.Errorf("%s: stopped is %v", name, got)
		}
	}

	g.expect(map[string]bool{`echo "` + fresh + allow + `" >> a.py`: true})
}
