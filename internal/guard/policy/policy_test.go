package policy

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/guard/rules"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can still choose another

// policyWith returns the policy of an empty project, and the setting of an agent that works there.
func policyWith(t *testing.T, pack string) (*Policy, rules.Setting) {
	home := t.TempDir()
	t.Setenv("HOME", home)

	p := &Policy{Root: fspath.Real(t.TempDir())}
	p.AddJSON("pack", []byte(pack))
	return p, rules.Setting{Dir: p.Root, Home: home, StoreHome: filepath.Join(home, "store"), Agent: true}
}

func put(t *testing.T, p *Policy, name, text string) {
	t.Helper()
	path := filepath.Join(p.Root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// outcome spells a verdict as its level and rules.
func outcome(verdict rules.Verdict) string {
	words := []string{verdict.Level.String()}
	for _, finding := range verdict.Findings {
		words = append(words, finding.Rule)
	}
	return strings.Join(words, " ")
}

func TestCommandRulesMatchWhatWouldRun(t *testing.T) {
	p, setting := policyWith(t, `{
		"denyCommands": [{"id": "publish", "pattern": "npm publish"}, {"id": "pipe", "pattern": "^cat .*\\| tee"}],
		"askCommands": [{"id": "deploy", "pattern": "^make deploy"}],
		"forbiddenDependencyPatterns": [
			{"whenFileExists": "pnpm-lock.yaml", "commandPattern": "^yarn add"},
			{"whenFileExists": "yarn.lock", "commandPattern": "^pnpm add"}],
		"denyWritePaths": ["vendor/**", "node_modules/**"]}`)
	put(t, p, "pnpm-lock.yaml", "")

	for command, want := range map[string]string{
		"npm publish":                     "deny policy.publish",
		"NPM 'publish'":                   "deny policy.publish",
		"x=publish; sh -c \"npm $x\"":     "deny policy.publish",
		"cat a | tee":                     "deny policy.pipe",
		"env A=1 make deploy":             "ask policy.deploy",
		"make deploy; npm publish":        "deny policy.publish policy.deploy",
		"yarn add a":                      "deny policy.forbidden-dependency",
		"echo a > vendor/b":               "deny policy.denied-path",
		"pnpm add a":                      "allow",
		"echo npm publish":                "allow",
		"grep 'npm publish' notes":        "allow",
		"git commit -m 'Fix npm publish'": "allow",
		"echo a > node_modules/b":         "allow",
	} {
		if got := outcome(p.Command(t.Context(), command, setting)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestEditsAreJudgedByPathAndText(t *testing.T) {
	p, setting := policyWith(t, `{
		"denyWritePaths": ["*.lock", "/build"], "requireApprovalPaths": ["db/migrations"],
		"secretPatterns": ["acme-\\d{4}"], "skipFiles": ["fixtures/**"],
		"forbiddenContentPatterns": [
			{"id": "debug", "pattern": "debugger", "files": ["*.js"]},
			{"id": "query", "pattern": "jquery", "whenProjectContains": ["react"]}]}`)

	for _, c := range []struct{ name, text, want string }{
		{"a/b.lock", "", "deny policy.denied-path"},
		{"build/a", "", "deny policy.denied-path"},
		{"src/build/a", "", "allow"},
		{"db/migrations/1.sql", "", "ask policy.approval-path"},
		{"src/a.js", "debugger", "deny policy.debug"},
		{"src/a.md", "debugger", "allow"},
		{"src/a.js", "jquery", "allow"},
		{"src/a.js", "acme-1234", "ask policy.secret-pattern"},
		{"fixtures/a.js", "debugger acme-1234", "allow"},
		{"../elsewhere.lock", "acme-1234", "allow"},
	} {
		if got := outcome(p.Write(t.Context(), filepath.Join(p.Root, c.name), c.text, setting)); got != c.want {
			t.Errorf("%q in %s: got %q, want %q", c.text, c.name, got, c.want)
		}
	}
}

func TestABrokenRuleIsReportedAndTheOthersApply(t *testing.T) {
	for broken, want := range map[string]string{
		`"askCommands": [{"id": "a", "pattern": "("}]`: "the pattern of the rule a is broken",
		`"askCommands": [{}]`:                          "the rule unnamed has no pattern",
		`"askCommands": 7`:                             "cannot unmarshal",
		`"denyWritePaths": ["["]`:                      "not a valid glob",
		`"exempt": ["self.anything"]`:                  "protects the guard itself",
		`"exempt": ["gate.state"]`:                     "its settings are under [gate]",
		`"exempt": ["unheard-of"]`:                     "there is no rule",
	} {
		p, setting := policyWith(t, `{`+broken+`, "denyCommands": [{"id": "ok", "pattern": "^make"}]}`)

		if len(p.Problems) != 1 || !strings.Contains(p.Problems[0], want) {
			t.Errorf("%s: the problems are %q", broken, p.Problems)
		}
		if got := outcome(p.Command(t.Context(), "make", setting)); got != "deny policy.ok" {
			t.Errorf("%s: beside it, a sound rule gave %q", broken, got)
		}
	}
}

func TestAnExemptionStaysInItsProject(t *testing.T) {
	const command = "terraform destroy"

	other, setting := policyWith(t, `{}`)
	stopped := other.Command(t.Context(), command, setting)
	if len(stopped.Findings) != 1 {
		t.Fatalf("without an exemption: %s", outcome(stopped))
	}

	p, setting := policyWith(t, `{"exempt": ["`+stopped.Findings[0].Rule+`"]}`)
	p.InRepository = true
	p.Elsewhere = func(string) *Policy { return other }

	if got := outcome(p.Command(t.Context(), command, setting)); got != "allow" {
		t.Errorf("in its own project: %s", got)
	}
	away := "cd '" + filepath.ToSlash(other.Root) + "' && " + command
	if got := outcome(p.Command(t.Context(), away, setting)); got != outcome(stopped) {
		t.Errorf("in another project: %s", got)
	}
}

func TestScanStagedReadsTheIndexAndNotTheTree(t *testing.T) {
	p, _ := policyWith(t, `{"secretPatterns": ["acme-\\d{4}"]}`)
	put(t, p, "binary", "\x01\x02\x00\x00\x00acme-1234")
	put(t, p, "staged", "first\nacme-1234\n")
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}} {
		if _, err := gitcmd.Output(gitcmd.Command(t.Context(), p.Root, args...)); err != nil {
			t.Fatal(err)
		}
	}
	put(t, p, "staged", "harmless\n")
	put(t, p, "untracked", "acme-1234\n")

	check := func(report Report, err error, file string, line int) {
		t.Helper()
		found := report.Violations
		if err != nil || len(found) != 1 || found[0].File != file || found[0].Line != line {
			t.Errorf("got %+v, %v; want only %s:%d", report, err, file, line)
		}
	}
	report, err := p.ScanStaged(t.Context(), false)
	check(report, err, "staged", 2)
	report, err = p.ScanTree(t.Context(), true)
	check(report, err, "untracked", 1)
}

func TestASecretIsFoundOnItsLineAndMasked(t *testing.T) {
	p, _ := policyWith(t, `{"secretPatterns": ["acme-\\d{4}"]}`)
	prose := rapid.StringOf(rapid.SampledFrom([]rune("ab \né猫🚀")))

	rapid.Check(t, func(t *rapid.T) {
		before := prose.Draw(t, "before")
		after := prose.Draw(t, "after")
		text := before + "acme-1234" + after

		line := 1 + strings.Count(before, "\n")
		if !slices.ContainsFunc(p.Scan("notes", text), func(v Violation) bool { return v.Line == line }) {
			t.Fatalf("got %+v, want line %d", p.Scan("notes", text), line)
		}

		masked := p.Mask(text)
		if strings.Contains(masked, "1234") || !strings.HasPrefix(masked, before) || !strings.HasSuffix(masked, after) {
			t.Fatalf("masked as %q", masked)
		}
	})
}
