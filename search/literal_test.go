package search

import (
	"strings"
	"testing"
)

func TestAQueryOfNamesAloneIsLiteral(t *testing.T) {
	for text, want := range map[string]bool{
		`"retry the request"`:      true,
		"parseConfig()":            true,
		"`src/cart.ts` TS2345":     true,
		"ECONNREFUSED 5432":        true,
		"--no-verify":              true,
		"retry":                    false,
		"JWT":                      false,
		"Why is it slow?":          false,
		"fix TS2345":               false,
		`who said "never on main"`: false,
	} {
		if got := isLiteral(text); got != want {
			t.Errorf("%q is literal: %v, want %v", text, got, want)
		}
	}
}

func TestLiteralsAreTheNamesOfAShortQuery(t *testing.T) {
	for text, want := range map[string]string{
		"Redis?":                               "redis",
		"why does `parseConfig()` throw?":      "parseconfig",
		"TS2345 in build.ts":                   "ts2345 build.ts",
		"got a 429 from port 5433":             "429 5433",
		"upgrade to 1.22":                      "1.22",
		"the 3 outages of 2025 --- all":        "",
		"retry network requests":               "",
		strings.Repeat("word ", 12) + "TS2345": "",
	} {
		if got := strings.Join(literalsIn(text), " "); got != want {
			t.Errorf("literals of %q: %q, want %q", text, got, want)
		}
	}
}

func TestALiteralIsHeldOnlyWhole(t *testing.T) {
	literals := []string{"parseconfig", "jira-12", "429"}
	for text, want := range map[string]int{
		"parseConfig":                           1,
		"parseConfigFile calls `parseConfig()`": 1,
		"app.parseConfig: see JIRA-12 (429).":   3,
		"parseConfigFile, reparseConfig":        0,
		"JIRA-123, port 4290, parseConfig_old":  0,
		"":                                      0,
	} {
		if got := countHeld(text, literals); got != want {
			t.Errorf("%q holds %d, want %d", text, got, want)
		}
	}
}
