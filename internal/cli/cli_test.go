package cli

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"agent-kernel/internal/fault"

	urfave "github.com/urfave/cli/v2"
	"pgregory.net/rapid"
)

// runProbe runs a program with one command, whose body is run.
func runProbe(t *testing.T, run func(*call) error, args ...string) (code int, stderr string) {
	root := &command{subcommands: []*command{{
		name: "probe", args: "[TEXT...]", flags: []urfave.Flag{textFlag("text t", ""), listFlag("fix", "")}, run: run,
	}}}
	var out, errs strings.Builder
	code = runTree(t.Context(), Options{
		Args:   append([]string{"probe"}, args...),
		Stdout: &out,
		Stderr: &errs,
	}, root.link())

	return code, errs.String()
}

func TestExitCodes(t *testing.T) {
	for _, c := range []struct {
		run    func(*call) error
		code   int
		stderr string
	}{
		{func(*call) error { return nil }, 0, ""},
		{func(*call) error { return errors.New("it broke") }, 1, "agent-kernel: it broke"},
		{func(*call) error { return fault.Refusal(errors.New("no")) }, 2, "agent-kernel: no"},
		{func(*call) error { panic("bug") }, 1, "internal error"},
	} {
		if code, stderr := runProbe(t, c.run); code != c.code || !strings.Contains(stderr, c.stderr) {
			t.Errorf("got exit %d and %q, want %d and %q", code, stderr, c.code, c.stderr)
		}
	}
}

func TestAnyValueArrivesUnchanged(t *testing.T) {
	word := rapid.OneOf(rapid.String(), rapid.StringMatching(`-{0,3}[a-c =,]{0,6}`),
		rapid.SampledFrom([]string{"help", "probe", "-h", "--"}))
	rapid.Check(t, func(r *rapid.T) {
		text := word.Draw(r, "text")
		fix := word.Draw(r, "fix")
		rest := rapid.SliceOfN(word, 0, 3).Draw(r, "rest")
		var got []string
		code, stderr := runProbe(t, func(c *call) error {
			got = slices.Concat([]string{c.flags.String("text")}, c.flags.StringSlice("fix"), c.args)
			return nil
		}, append([]string{"first", "-t", text, "--fix=" + fix, "--"}, rest...)...)
		if want := append([]string{text, fix, "first"}, rest...); code != 0 || !slices.Equal(got, want) {
			r.Fatalf("got %q (exit %d: %s), want %q", got, code, stderr, want)
		}
	})
}

func TestHighlightsAreTheOnlyEscapes(t *testing.T) {
	ranges := [][2]int{{2, 7}, {5, 9}, {10, 99}}
	if got, want := highlighted("a heron \x1b[2J", ranges, true), "a \x1b[1;33mheron\x1b[0m <U+001B>[2J"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReadMoment(t *testing.T) {
	now := time.Date(2026, 3, 10, 15, 0, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"2026-01-31":           "2026-01-30T22:00:00Z 2026-01-31T22:00:00Z",
		"2026-02":              "2026-01-31T22:00:00Z 2026-02-28T22:00:00Z",
		"2026-01-31 09:30":     "2026-01-31T07:30:00Z 2026-01-31T07:31:00Z",
		"2026-01-31T09:30:00Z": "2026-01-31T09:30:00Z 2026-01-31T09:30:00.001Z",
		"7d":                   "2026-03-03T13:00:00Z 2026-03-03T13:00:00Z",
		"yesterday":            "2026-03-08T22:00:00Z 2026-03-09T22:00:00Z",
		"2026-02-30":           "refused", "-3d": "refused", "d": "refused", "7x": "refused",
	} {
		got := "refused"
		if start, next, err := readMoment(text, now); err == nil {
			got = start.UTC().Format(time.RFC3339Nano) + " " + next.UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
