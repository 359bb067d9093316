package manifest

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestAFaultIsGivenWithItsPlaceAndCause(t *testing.T) {
	f := newFixture(t)
	f.sh("ln -s ../outside out && ln -s ../outside/missing dangling && ln -s docs inside")
	for _, c := range []struct{ from, to, want string }{
		{`"tier": 2`, `"tier": 4`, "m.json:3:100: identity.tier: must be 3 or less, not 4"},
		{`"tier": 2`, `"tier": 1.5`, "identity.tier: expected a whole number"},
		{`"tier": 2`, `"tier": 2, "tier": 2`, "m.json:3:111: identity.tier: this key is given twice"},
		{`"tier": 2`, `"teir": 2`, "identity.teir: unknown key: the keys here are name, created, session, tier"},
		{`"tier": 2}`, `"tier": 2`, "m.json:46:1: the file is cut off"},
		{`"dirty": false`, `"dirty": "no"`, "m.json:5:"},
		{`"goal": "Add refunds", `, ``, `m.json:8:16: objective: the key "goal" is missing`},
		{`["Who may refund?"]`, `null`, "open_threads: expected a list, found null"},
		{`handoff/v1`, `handoff/v2`, `m.json:2:13: schema: unknown value "kernel.handoff/v2"`},
		{`"schema": "kernel.handoff/v1",`, ``, `m.json:1:1: the key "schema" is missing`},
		{`:00+01:00`, `:00`, "identity.created: \"2026-03-01T09:30:00\" is not an RFC 3339 time"},
		{`"sealed"`, `"closed"`, "context.policy.mode: unknown value \"closed\": use sealed, bounded, advisory"},
		{`, "max_tokens": 4000`, ``, "m.json:38:15: context.budget.max_tokens: is needed in sealed mode"},
		{`2000`, `5000`, "target_tokens: must not be more than max_tokens"},
		{`"1-2"`, `"9-2"`, "context.optional[0].lines"},
		{`"1-2"`, `"1-2", "grep": "x"`, "context.optional[0]: give at most one of"},
		{`"lines": "1-2"`, `"git_diff": "HEAD"`, `context.optional[0]: give one of "path" and "git_diff"`},
		{
			`"path": "src/pay.go", "lines": "1-2"`,
			`"git_diff": "--output=x"`,
			"git_diff: \"--output=x\" is not a revision",
		},
		{`"path": "src/pay.go", "lines": "1-2"`, `"git_diff": "HEAD:.env"`, "is not a revision"},
		{
			`"path": "src/pay.go"`,
			`"path": "src/../../outside/notes.txt"`,
			"m.json:36:27: context.optional[0].path: \"src/../../outside/notes.txt\" leaves the repository",
		},
		{`"path": "src/pay.go"`, `"path": "..\\outside"`, "leaves the repository"},
		{`"path": "src/pay.go"`, `"path": "/etc/hosts"`, "is absolute"},
		{`"path": "src/pay.go"`, `"path": "C:\\notes"`, "is absolute"},
		{`"path": "src/pay.go"`, `"path": "out/notes.txt"`, "leaves the repository through a link"},
		{
			`"path": "src"`,
			`"path": "dangling"`,
			"runtime.preflight[1].path: \"dangling\" leaves the repository through a link",
		},
		{`"path": "docs/plan.md", "sha256"`, `"path": "out/notes.txt", "sha256"`, "provenance.artifacts[0].path"},
		{`"legacy/*"`, `"../*"`, "context.forbidden[0]: \"../*\" leaves"},
		{`"legacy/*"`, `"legacy/["`, "is not a glob"},
		{`"git", "diff", "--check"`, `"sh", "-c", "true"`, "runtime.preflight[2].argv: a manifest may only run"},
		{`"commit_advanced"`, `"moved"`, `invalidation_rules[1].when.event: unknown event "moved"`},
		{`["design"]`, `["desing"]`, `invalidates[0]: workflow.phases has no phase named "desing"`},

		{`"path": "src/pay.go"`, `"path": "inside/plan.md"`, ""},
		{`"path": "src/pay.go"`, `"path": "src/../..notes/not yet.md"`, ""},
		{`"path": "src/pay.go"`, `"path": "src/pay.go/below"`, ""},
		{`"path": "src/pay.go", "lines": "1-2"`, `"git_diff": "origin/main...HEAD~2"`, ""},
	} {
		_, err := f.Parse("m.json", f.sample(c.from, c.to))
		faults, _ := errors.AsType[Faults](err)
		if (c.want == "" && err != nil) ||
			(c.want != "" && (len(faults) != 1 || !strings.Contains(err.Error(), c.want))) {
			t.Errorf("%s: want %q, got %v", c.to, c.want, err)
		}
	}
}

func TestAManifestSurvivesEncodingAndEditors(t *testing.T) {
	f := newFixture(t)
	plain := f.sample()
	want := f.parse(plain).Handoff
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
	must(t, err)

	for name, content := range map[string][]byte{
		"ours":         Encode(want),
		"UTF-16":       wide,
		"BOM and CRLF": []byte("\uFEFF" + strings.ReplaceAll(string(plain), "\n", "\r\n")),
	} {
		if got := f.parse(content).Handoff; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDamageGivesAPlacedFaultOrAUsableManifest(t *testing.T) {
	f := newFixture(t)
	whole := string(f.sample())
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(whole)).Draw(t, "at")
		end := min(at+rapid.IntRange(0, 40).Draw(t, "cut"), len(whole))
		m, err := f.Parse("m.json", []byte(whole[:at]+
			rapid.SampledFrom([]string{"", `"`, "{}", "[", "null", "-1", ",", "\x00"}).Draw(t, "put")+whole[end:]))

		if faults, _ := errors.AsType[Faults](err); err != nil &&
			(faults[0].Line == 0 || faults[0].File != "m.json" || faults[0].Cause == "") {
			t.Fatalf("%+v", faults)
		} else if err == nil && !strings.HasPrefix(m.Briefing(nil), "# Resuming the handoff") {
			t.Fatal(m.Briefing(nil))
		}
	})
}
