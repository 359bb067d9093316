package subject

import "testing"

func TestWhatARuleIsAbout(t *testing.T) {
	for text, want := range map[string]Set{
		"Use pnpm, never npm.":                                    0,
		"Go Standards > Testing: Use tables.":                     Go | Tests,
		"Go to the top folder first.":                             0,
		"Swift > Dependency Injection: Prefer providers.":         Swift,
		"Name each `.rs` file after its module.":                  Rust,
		"Prefer C++ exceptions.":                                  C,
		"Verify:\n```bash\nmake\n```":                             0,
		"Keep a commit's subject short.":                          Delivery,
		"Mock the clock in tests.":                                Tests,
		"Translations: Add each string to `en.json` and no other": Translations,
		"Amounts are whole cents in every layer, from the form down to the ledger, because a test once showed that " +
			"floats drift by a cent in a thousand orders.": 0,
	} {
		if got := ReadRule(text).About; got != want {
			t.Errorf("%q is about %q, want %q", text, got, want)
		}
	}
}

func TestHowMuchARuleIsAnOrder(t *testing.T) {
	for text, want := range map[string]float64{
		"Never edit generated files.":                       1,
		"Don’t log tokens.":                                 1,
		"Style: No default exports.":                        1,
		"Never: log a token.":                               1,
		"Layout: Keep handlers thin.":                       instruction,
		"Billing: Carry a currency with each amount.":       unknownForce,
		"Privacy is a core value of the project.":           0,
		"We use tabs.":                                      instruction,
		"Layout: `api/` contains the types.":                0,
		"The server is in `cmd/`, as `make run; test` does": 0,
		"Geldbeträge immer in Cent speichern.":              unknownForce,
		"提交之前必须运行测试":                                        unknownForce,
	} {
		if got := ReadRule(text).Force; got != want {
			t.Errorf("%q has force %v, want %v", text, got, want)
		}
	}
}

func TestCommandsAndPlatitudes(t *testing.T) {
	for text, want := range map[string][2]bool{
		"Commands: `pnpm build` builds the workspace.": {true, true},
		"Checks: Lint: `ruff check .`":                 {true, true},
		"Never run `vitest -u`.":                       {false, true},
		"Keep changes small. You MUST be brief.":       {false, false},
		"Prefer Swift.":                                {false, true},
	} {
		if rule := ReadRule(text); [2]bool{rule.IsCommand, rule.IsSpecific} != want {
			t.Errorf("%q: got %+v, want a command and specific: %v", text, rule, want)
		}
	}
}

func TestWhatAFileIs(t *testing.T) {
	for file, want := range map[string]Set{
		"cart/total_test.go":        Go | Tests,
		"app/src/CartTest.kt":       JVM | Tests,
		"app/src/Contest.kt":        JVM,
		"web/Cart.vue":              JavaScript | Interface,
		".github/workflows/ci.yml":  CI,
		"CHANGELOG.md":              Delivery,
		"docs/guide.md":             Docs,
		"requirements-dev.txt":      Dependencies,
		"migrations/0001_start.sql": Database,
		"logo.png":                  0,
	} {
		if got := OfFile(file); got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
}

func TestSmallTalk(t *testing.T) {
	for prompt, want := range map[string]bool{
		"": true, "👍": true, "Great, thanks! Carry on.": true, "Hold on, what did you mean by that?": true,
		"no, I’d prefer the first approach": true, "fix it": false, "now the tests": false,
		"ok, do the same for invoices": false, "请添加测试": false,
		"my kid has a test tomorrow": true, "what a long day": true, "my tests fail": false,
		"sorry, I meant the invoices": false,
	} {
		if got := IsSmallTalk(prompt); got != want {
			t.Errorf("%q: got %v", prompt, got)
		}
	}
}

func FuzzReadRule(f *testing.F) {
	f.Add("A > B: `x y` — Use **z**.\n```sh\n")
	f.Fuzz(func(t *testing.T, text string) {
		if rule := ReadRule(text); rule.Force < 0 || rule.Force > 1 || rule.About&^rule.Mentions != 0 {
			t.Errorf("%q: %+v", text, rule)
		}
	})
}
