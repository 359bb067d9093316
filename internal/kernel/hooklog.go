package kernel

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/text/redact"
)

// HookError is something that went wrong in a hook. Hooks fail open, so the log is the only place where it shows.
type HookError struct {
	Time    time.Time `json:"time"`
	Host    string    `json:"host"`
	Event   string    `json:"event"`
	Message string    `json:"error"`
	// PassedOver says that the hook did all its work, and only left out a file of the user's that it could not use.
	PassedOver bool `json:"passed_over,omitempty"`
}

// PassedOverError says why a hook used something else in place of a file of the user's.
type PassedOverError struct{ Cause error }

func (e PassedOverError) Error() string { return e.Cause.Error() }

func (e PassedOverError) Unwrap() error { return e.Cause }

// OnlyPassedOver reports whether all the errors joined in err are PassedOverErrors. One among real failures must not
// make those look harmless, which is why errors.As will not do.
func OnlyPassedOver(err error) bool {
	switch err := err.(type) { //nolint:errorlint // this walks the tree itself
	case PassedOverError:
		return true
	case interface{ Unwrap() error }:
		return OnlyPassedOver(err.Unwrap())
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(part error) bool { return !OnlyPassedOver(part) })
	}
	return false
}

const (
	// hookLogLimit is the size at which the log is set aside, replacing the one set aside before.
	hookLogLimit     = 256 << 10
	hookMessageLimit = 2000
)

// HookLogPath is the file in which hooks note their errors.
func HookLogPath(home string) string { return filepath.Join(home, "logs", "hooks.jsonl") }

// LogHookError appends to the log. Its own failure has nowhere to go, and is dropped.
func LogHookError(home string, entry HookError) {
	for _, field := range []*string{&entry.Host, &entry.Event, &entry.Message} {
		text, _ := redact.Text(*field)
		*field = strings.ToValidUTF8(text[:min(len(text), hookMessageLimit)], "")
	}

	line, err := json.Marshal(entry)
	if err != nil {
		return
	}

	path := HookLogPath(home)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Size() > hookLogLimit {
		_ = os.Rename(path, path+".1")
	}

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	_, _ = file.Write(append(line, '\n'))
	_ = file.Close()
}

// RecentHookErrors returns the errors logged since a time, oldest first. A missing log holds none.
func RecentHookErrors(home string, since time.Time) []HookError {
	var recent []HookError
	for _, path := range []string{HookLogPath(home) + ".1", HookLogPath(home)} {
		content, _ := os.ReadFile(path)
		for line := range bytes.Lines(content) {
			var entry HookError
			if json.Unmarshal(line, &entry) == nil && entry.Message != "" && !entry.Time.Before(since) {
				recent = append(recent, entry)
			}
		}
	}

	return recent
}
