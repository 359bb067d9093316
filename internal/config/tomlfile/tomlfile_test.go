package tomlfile

import (
	"strings"
	"testing"
)

func TestTheLimitsAreExact(t *testing.T) {
	for name, text := range map[string]func(extra int) string{
		"dotted key": func(n int) string { return strings.Repeat("a.", maxDepth-1+n) + "a = 1" },
		"header":     func(n int) string { return "[" + strings.Repeat("a.", maxDepth-1+n) + "a]" },
		"lists": func(n int) string {
			return "a = " + strings.Repeat("[", maxDepth-1+n) + strings.Repeat("]", maxDepth-1+n)
		},
		"tables": func(n int) string { return strings.Repeat("a = {", maxDepth+n) + strings.Repeat("}", maxDepth+n) },
		"values": func(n int) string { return "a = [" + strings.Repeat("1,", maxItems-2+n) + "]" },
		"size":   func(n int) string { return strings.Repeat("#", maxBytes+n) },
	} {
		if at, past := CheckLimits([]byte(text(0))), CheckLimits([]byte(text(1))); at != nil || past == nil {
			t.Errorf("%s: got %v at the limit, and %v past it", name, at, past)
		}
	}
}
