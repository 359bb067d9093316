package rules

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"agent-kernel/internal/shell"
)

func TestWrappingOrRespellingKeepsTheVerdict(t *testing.T) {
	f := furnish(t)
	quoted := func(command string) string { return quoteAll([]string{command}) }
	var wrappings []func(string) string
	for _, form := range []string{"(@\n)", "{ @\n} 2>&1", "if true; then @\nfi", "for i in 1; do @\ndone",
		"f() { @\n}; f", "x=$( @\n)",
		"true && { @\n}", "# a comment\n@", "case a in a) @\n;; esac", "{ @\n} | cat"} {
		wrappings = append(wrappings, func(command string) string { return strings.Replace(form, "@", command, 1) })
	}
	for _, prefix := range []string{"sh -c", "bash -lc", "eval", "sudo -u root -- sh -c",
		"env A=1 nice -n 5 timeout -k 1 9 /bin/bash -o pipefail -c",
		"nohup sh -c", "uv run sh -c", "bash <<<", "flock /tmp/lock -c"} {
		wrappings = append(wrappings, func(command string) string { return prefix + " " + quoted(command) })
	}
	wrappings = append(wrappings, func(command string) string { return "echo " + quoted(command) + " | sh" },
		func(command string) string { return "trap " + quoted(command) + " EXIT" })

	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples(t) {
		if s.rule == "shell.unparsed" || strings.Contains(s.command, "unclosed") {
			continue
		}

		changed := respell(random, s.command)
		for _, i := range random.Perm(len(wrappings))[:1+random.IntN(3)] {
			changed = wrappings[i](changed)
		}
		if got, want := f.judge(changed), f.judge(s.command); got.Level != want.Level {
			t.Errorf("%s\n\tis %v, but\n%s\n\tis %v %v", s.command, want.Level, changed, got.Level, rulesOf(got))
		}
	}
}

// respell quotes, escapes and spaces the words of a simple command in ways that the shell undoes.
func respell(random *rand.Rand, command string) string {
	if strings.ContainsAny(command, "'\"\\\n;(){}<>#=") {
		return command
	}

	words := strings.Fields(command)
	for i, word := range words {
		if !strings.ContainsAny(word, "$*?[]~|&!") {
			words[i] = []string{
				word, `"` + word + `"`, "'" + word + "'", `\` + word, word[:1] + `""` + word[1:],
				"$'" + word + "'",
			}[random.IntN(6)]
		}
	}

	return strings.Join(words, []string{" ", "\t", " \\\n  "}[random.IntN(3)])
}

func FuzzCommand(f *testing.F) {
	for i, s := range samples(f) {
		if i%4 == 0 {
			f.Add(s.command)
		}
	}

	setting := furnish(f).Setting
	ctx, cancel := context.WithCancel(context.Background())
	cancel() // git would take nearly all the time

	f.Fuzz(func(t *testing.T, text string) {
		v := Command(ctx, text, setting)
		if (v.Level == Allow) != (len(v.Findings) == 0) || (len(v.Findings) > 0 && v.Findings[0].Level != v.Level) {
			t.Errorf("level %v with findings %+v", v.Level, v.Findings)
		}

		for _, finding := range v.Findings {
			if finding.Reason == "" || !utf8.ValidString(finding.Part) || !shell.Known(finding.Part) {
				t.Errorf("malformed finding %+v", finding)
			}
		}

		// Whatever the text, quoting makes it harmless.
		if v := Command(ctx, "echo "+quoteAll([]string{text}),
			setting); v.Level != Allow && len(text) < 400 && !strings.Contains(text, "\x00") {
			t.Errorf("quoted text broke %v", rulesOf(v))
		}
	})
}
