package checks

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agent-kernel/internal/config"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func project(t *testing.T, table string) *Settings {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	s := Parse(root, config.File{Name: config.Name, Text: "[gate]\n" + table})
	if err := s.Err(); err != nil {
		t.Fatal(err)
	}
	return s
}

func write(t *testing.T, s *Settings, name, text string, age time.Duration) {
	t.Helper()
	at := time.Now().Add(-age)
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(s.Path(name)), 0o700),
		os.WriteFile(s.Path(name), []byte(text), 0o600),
		os.Chtimes(s.Path(name), at, at),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestVisualEvidence(t *testing.T) {
	var shot bytes.Buffer
	if err := png.Encode(&shot, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		t.Fatal(err)
	}

	const note = "![](cart.png)\r\n- **Changed files:** Cart.tsx\r\n- url: " +
		"/\r\n## Viewport\r\n1280x800\r\n\r\nObserved: the total shows\r\n"

	for name, c := range map[string]struct {
		note, image, changed, want string
		noteAge, imageAge, editAge time.Duration
	}{
		"complete":      {note: note, image: shot.String(), changed: "Cart.tsx"},
		"no interface":  {changed: "cart.go"},
		"only its test": {changed: "Cart.test.tsx"},
		"an empty field": {
			note:    strings.Replace(note, "the total shows", "TODO", 1),
			image:   shot.String(),
			changed: "Cart.tsx",
			want:    `"Observed:"`,
		},
		"text as image": {note: note, image: "a screenshot", changed: "Cart.tsx", want: "no real image"},
		"another image": {
			note:    strings.Replace(note, "cart.png", "x.png", 1),
			image:   shot.String(),
			changed: "Cart.tsx",
			want:    "no real image",
		},
		"an old image": {
			note:     note,
			image:    shot.String(),
			changed:  "Cart.tsx",
			imageAge: 2 * time.Hour,
			editAge:  3 * time.Hour,
			want:     "no real image",
		},
		"before the edit": {note: note, image: shot.String(), changed: "a.css", noteAge: time.Minute, want: "no note"},
	} {
		s := project(t, "[gate.visual]")
		write(t, s, c.changed, "", c.editAge)
		write(t, s, ".agent/visual/note.md", c.note, c.noteAge)
		write(t, s, ".agent/visual/cart.png", c.image, c.imageAge)
		if got := s.LacksVisual([]string{c.changed},
			time.Now()); (got == nil) != (c.want == "") || (got != nil && !strings.Contains(got[0].Message, c.want)) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAnIgnoredProgressFileCountsByItsTime(t *testing.T) {
	s := project(t, "[gate.progress]")
	write(t, s, "a.go", "", time.Minute)
	for age, lacks := range map[time.Duration]bool{0: false, time.Hour: true} {
		write(t, s, progressFile, "Done.", age)
		if got := s.LacksProgress([]string{"a.go"}, true); (got != nil) != lacks {
			t.Errorf("written %v ago: %v", age, got)
		}
	}
}

func TestPathsStayInTheProject(t *testing.T) {
	s := project(t, "")
	if err := os.Symlink(t.TempDir(), s.Path("link")); err != nil {
		t.Skip(err)
	}

	for name, want := range map[string]bool{
		"a/b.md":        true,
		"a/../b":        true,
		"../b":          false,
		"/etc/hosts":    false,
		"link/new/b.md": false,
		"":              false,
	} {
		if s.Holds(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}

func TestFaultySettingsNameTheirPlace(t *testing.T) {
	for table, want := range map[string]string{
		"profile = 7":            ":2:",
		"test = ['a']":           ":2:",
		"\nlint_file = 'eslint'": ":3: gate.lint_file",
		"[gate.visaul]":          ":2: unknown key gate.visaul",
		"[gate.dispatch]":        ":2: gate.dispatch.command",
		"test = 'a":              ":2:",
		"test =\u00a0'a'":        "no-break space",
	} {
		if err := Parse(t.TempDir(), config.File{Text: "[gate]\n" + table}).Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", table, err)
		}
	}
	if s := Parse(t.TempDir(), config.File{Text: "[guard]\nexempt = ['gate'] # no gate"}); s != nil {
		t.Errorf("a file without a gate has %+v", s)
	}
}

func TestADraftReadsBackWhateverItsCommands(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := defaults(root)
		s.Test = rapid.String().Draw(t, "test")
		s.Commands = rapid.SliceOf(rapid.String()).Draw(t, "commands")
		if back := Parse(root, config.File{Text: s.table()}); back.Err() != nil ||
			!slices.Equal(back.Checks(), s.Checks()) {
			t.Fatalf("%v from:\n%s", back.Err(), s.table())
		}
	})
}

func TestBoundedOutputKeepsBothEnds(t *testing.T) {
	var o boundedOutput
	for i := range 300_000 {
		fmt.Fprintln(&o, "line", i)
	}
	if got := o.String(); len(got) > 3*keptOutput+100 || !strings.HasPrefix(got, "line 0\n") ||
		!strings.HasSuffix(got, "line 299999\n") || !strings.Contains(got, "left out]\nline ") {
		t.Errorf("%d bytes", len(got))
	}
}

func TestOrdinaryWorkIsNoLoop(t *testing.T) {
	limits := defaults("").NoProgress
	rapid.Check(t, func(t *rapid.T) {
		var l Loops
		said := ""
		line := 0

		for cycle := range rapid.IntRange(1, 20).Draw(t, "cycles") {
			// New lines without end, a few corrections, and then a run that tells something new.
			for range rapid.IntRange(1, 30).Draw(t, "edits") {
				line++
				said += l.StopsEdit("a.go", limits) +
					l.Edited("a.go", fmt.Sprint("line ", line-1, "\n}"),
						fmt.Sprint("line ", line-1, "\nline ", line, "\n}"), limits)
			}

			for range rapid.IntRange(0, 3).Draw(t, "corrections") {
				line++
				said += l.Edited("a.go", fmt.Sprint("line ", line-1), fmt.Sprint("line ", line), limits)
			}
			failure := rapid.SampledFrom([]string{"", fmt.Sprint("error ", cycle)}).Draw(t, "failure")
			said += l.StopsCall("make test", limits) + l.Ran("make test", failure, limits)
		}

		if said != "" {
			t.Fatal(said)
		}
	})
}

func TestPollingMayRepeat(t *testing.T) {
	for call, stopped := range map[string]bool{"curl localhost:3000": true, "sleep 5; curl localhost:3000": false} {
		var l Loops
		for range 3 {
			l.Called(call, "refused")
		}
		if got := l.StopsCall(call, defaults("").NoProgress); (got != "") != stopped {
			t.Errorf("%s: %q", call, got)
		}
	}
}
