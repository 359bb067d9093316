package cli

import (
	"os/exec"
	"strings"
	"testing"
)

// typeset returns a page as a terminal shows it, on lines too long to be broken.
func typeset(t *testing.T, page string) string {
	t.Helper()
	if _, err := exec.LookPath("groff"); err != nil {
		t.Skip(err)
	}
	var warnings strings.Builder
	groff := exec.Command("groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=2000n")
	groff.Stdin, groff.Stderr = strings.NewReader(page), &warnings
	shown, err := groff.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("groff: %v\n%s", err, &warnings)
	}
	return string(shown)
}

func TestTheManPageShowsEveryCommandFlagAndExampleAsTyped(t *testing.T) {
	root := commands()
	shown := typeset(t, manPage(root, "v1.2.3"))
	walk(root, func(cmd *command) {
		wanted := []string{"v1.2.3", cmd.path(), cmd.summary}
		for _, flag := range cmd.visibleFlags() {
			described := describeFlag(flag)
			wanted = append(wanted, described[:]...)
		}
		for _, text := range append(wanted, cmd.examples...) {
			if !strings.Contains(shown, text) {
				t.Errorf("%s: the page lacks %q", cmd.path(), text)
			}
		}
	})
}

func TestTextInTheManPageIsNeverMarkup(t *testing.T) {
	for _, text := range []string{".SH not a heading", "'br", `C:\new\fB "a" ~/b ^c --d`, "`café` … 東京", `\" no comment`} {
		var page roff
		page.macro("TH", "TEST", "1")
		page.entry(text, text)
		if shown := typeset(t, page.String()); strings.Count(shown, text) != 2 {
			t.Errorf("%s is shown as %s", text, shown)
		}
	}
}
