package policy

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestScanStagedJudgesWhatChanged(t *testing.T) {
	// The values are made here, so that this file passes the scan itself.
	const prepare = `git init -qb main; git config user.name Dev; git config user.email dev@example.com
		old="token=ghp_$(echo old | git hash-object --stdin)"; new="token=ghp_$(echo new | git hash-object --stdin)"
		allow='# gitleaks:allow'; above='# pragma: allowlist nextline secret'
		put() { printf '%s\n' "$@" > a.js; }
		put one "$old" debugger two; git add .; git commit -qm Start; `

	for _, c := range []struct{ name, change, person, agent string }{
		{"a line beside old faults", `put zero one "$old" debugger two`, "", ""},
		{"old faults moved and indented", `put "  debugger" one two "  $old"`, "", ""},
		{"other line endings", `printf 'one\r\n%s\r\n' "$old" > a.js`, "", ""},
		{"a renamed file", `git mv a.js b.js`, "", ""},
		{"a file renamed into a rule", `git mv a.js a.ts`, "a.ts:2 a.ts:3 a.ts:4", "a.ts:2 a.ts:3 a.ts:4"},
		{"a new secret", `put one "$old" debugger "$new"`, "a.js:4", "a.js:4"},
		{"a new fault below an old one", `put one "$old" debugger "f(); debugger"`, "a.js:4", "a.js:4"},
		{"an old fault once more", `put debugger debugger`, "a.js:1", "a.js:1"},
		{"a new secret with a comment", `put "$new $allow"`, "", "a.js:1"},
		{"a comment on an old secret", `put "$old $allow"`, "", "a.js:1"},
		{"a comment above an old secret", `put "$above" "$old"`, "", "a.js:2"},
		{"a comment on another line", `put "$allow" "$new"`, "a.js:2", "a.js:2"},
		{"a committed comment", `put "$old $allow"; git commit -qam Allow; put more "$old $allow"`, "", ""},
		{"a new secret below a committed comment", `put "$above" "$old"; git commit -qam Allow; put "$above" "$new"`, "", "a.js:2"},
		{"a comment taken away", `put "$above" "$old"; git commit -qam Allow; put "$old"`, "a.js:1", "a.js:1"},
		{"a comment on the policy's own pattern", `put "f(); debugger $allow"`, "a.js:1", "a.js:1"},
		{"what a merge brings", `git checkout -qb side; put "$new"; git commit -qam Side; git checkout -q main
			git merge -q --no-ff --no-commit side`, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("HOME", t.TempDir())
			p, _ := policyWith(t, `{"forbiddenContentPatterns": [{"id": "debug", "pattern": "debugger"},
				{"id": "typed", "pattern": "two", "files": ["*.ts"]}]}`)
			script := exec.CommandContext(t.Context(), "sh", "-ec", prepare+c.change+"; git add -A")
			script.Dir = p.Root
			if out, err := script.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}

			for byAgent, want := range map[bool]string{false: c.person, true: c.agent} {
				report, err := p.ScanStaged(t.Context(), byAgent)
				var places []string
				for _, v := range report.Violations {
					places = append(places, fmt.Sprintf("%s:%d", v.File, v.Line))
				}
				if got := strings.Join(places, " "); err != nil || got != want {
					t.Errorf("by an agent %v: got %q, %v; want %q", byAgent, got, err, want)
				}
			}
		})
	}
}

func TestOtherScannersCommentsAllowALine(t *testing.T) {
	p, _ := policyWith(t, `{}`)
	secret := "token = ghp_" + strings.Repeat("Zq7x", 9)
	for comment, allows := range map[string]bool{
		"# gitleaks:allow": true, "// pragma: allowlist secret": true, "<!-- trufflehog:ignore -->": true,
		"# ggignore": true, "// secretlint-disable-line": true, "// #nosec G101": true, "# noqa: E501, S105": true,
		"": false, "# noqa: E501": false, "// #nosec G404": false, "# allow": false,
	} {
		if found := p.Scan("a.py", secret+" "+comment); (len(found) == 0) != allows {
			t.Errorf("%q: got %v", comment, found)
		}
	}
}
