package project

import (
	"strings"
	"testing"
)

func FuzzGitConfig(f *testing.F) {
	f.Add("url = \"a b\" \\\n c ; comment\nbare")
	f.Add("remote \"or\\\"igin\"]\n")
	f.Add("https://me@example.com:8080/a/b.git?c#d")

	f.Fuzz(func(t *testing.T, text string) {
		_, _, afterSetting := cutSetting(text)
		_, afterSection := cutSection(text)
		if !strings.HasSuffix(text, afterSetting) || !strings.HasSuffix(text, afterSection) {
			t.Fatalf("the rests are %q and %q", afterSetting, afterSection)
		}

		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text)
		if _, value, rest := cutSetting(`url = "` + quoted + "\"\nnext"); value != text || rest != "\nnext" {
			t.Fatalf("quoted, it is read as %q before %q", value, rest)
		}
		if remote := NormalizeRemote("https://me:hunter2@example.com/" + text); strings.Contains(remote, "me:hunter2@") &&
			!strings.Contains(strings.ToLower(text), "hunter2") {
			t.Fatalf("the password stays in %q", remote)
		}
	})
}
