//go:build unix

package checks

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestNothingThatACheckStartsOutlivesIt(t *testing.T) {
	for ending, limit := range map[string]time.Duration{"wait": time.Second, "exit 0": time.Minute} {
		s := project(t, "")
		if err := syscall.Mkfifo(s.Path("held"), 0o600); err != nil {
			t.Fatal(err)
		}

		results := make(chan Result, 1)
		go func() {
			results <- s.Run(t.Context(), Check{Command: `exec 3>held; (trap "" TERM; sleep 9999) & ` + ending}, limit)
		}()
		held, err := os.Open(s.Path("held"))
		if err != nil {
			t.Fatal(err)
		}

		// The pipe ends only when the last process that holds it has.
		_, err = io.ReadAll(held)
		if r := <-results; err != nil || r.TimedOut != (ending == "wait") || r.OK == r.TimedOut {
			t.Errorf("%s: %+v, %v", ending, r, err)
		}
		held.Close()
	}
}

func TestAFileNameStaysData(t *testing.T) {
	s := project(t, "")
	pieces := []string{"a", " ", "'", `"`, "$(echo x)", "`", ";", "-", "*", "\n", `\`, "é", "{file}", "~"}
	rapid.Check(t, func(rt *rapid.T) {
		name := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5).Draw(rt, "name"), "")
		s.LintFile = "printf '<%s>' " + rapid.SampledFrom([]string{"{file}", `"{file}"`, "'{file}'"}).Draw(rt, "place")
		if r, err := s.RunLintFile(t.Context(), name, time.Minute); err != nil ||
			(r.Output != "<"+name+">" && r.Output != "<./"+name+">") || strings.HasPrefix(r.Output, "<-") {
			rt.Fatalf("%+v, %v", r, err)
		}
	})

	s.LintFile = `sh -c "echo {file}"`
	if _, err := s.RunLintFile(t.Context(), "$(id).go", time.Minute); err == nil {
		t.Error("a name went to an inner shell")
	}
	if r, _ := s.RunLintFile(t.Context(), "src/a.go", time.Minute); r.Output != "src/a.go\n" {
		t.Errorf("a plain name: %+v", r)
	}
}
