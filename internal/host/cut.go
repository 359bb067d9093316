package host

import (
	"os"
	"strings"
	"unicode/utf16"
)

const (
	// claudeOutputLimit is how many characters of a command's output Claude Code gives a hook.
	claudeOutputLimit = 30_000
	// claudeLimitSlack allows for the white space that it trims, and for its own note.
	claudeLimitSlack = 200
	// maxSavedOutput is how much is read from the end of a file that holds a long output.
	maxSavedOutput = 4 << 20
)

// Extent is how much of a command's output is at hand.
type Extent int

// The extents.
const (
	// AsGiven is all of it, unless a note in the text says that lines before the end were left out.
	AsGiven Extent = iota
	// MiddleMissing has the end, but not all that came before it.
	MiddleMissing
	EndMissing
)

// SavedOutput is the file in which a host saved an output that was too long for the payload.
type SavedOutput struct {
	Path string
	// Bytes is its size, if the host told. Stderr is what the host reported apart from it.
	Bytes  int64
	Stderr string
	// ClosingNote is the file's last line, if that is the host's and not the command's.
	ClosingNote string
}

// FullOutput returns as much of the output as can be had. It reads the file in which the host saved a long one.
func (r Result) FullOutput() (string, Extent) {
	info, err := os.Stat(r.Saved.Path)
	if err != nil || info.Size() < max(r.Saved.Bytes, 1) {
		return r.Output, r.Extent
	}
	end := string(fileEnd(r.Saved.Path, maxSavedOutput))
	if end == "" {
		return r.Output, r.Extent
	}

	if r.Saved.ClosingNote != "" {
		end = strings.TrimSuffix(strings.TrimSpace(end), r.Saved.ClosingNote)
	}
	if info.Size() <= maxSavedOutput {
		return end + "\n" + r.Saved.Stderr, AsGiven
	}

	// A line that was cut may hold half a secret, which would not be recognised.
	_, wholeLines, _ := strings.Cut(end, "\n")
	return r.Output + "\n" + wholeLines + "\n" + r.Saved.Stderr, MiddleMissing
}

// loseEnd notes that the host kept only the start of the output, and drops the line in which it cut.
func (r *Result) loseEnd() {
	r.Extent = EndMissing
	r.Output = withoutLastLine(r.Output)
}

func withoutLastLine(text string) string {
	if end := strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// reachesClaudesLimit reports whether an output is as long as Claude Code lets it be. With omitted
// characters, the text is the two ends of what it kept, as after a failure.
func reachesClaudesLimit(output string) bool {
	omitted := 0
	if before, _, found := strings.Cut(output, " characters truncated]"); found {
		omitted, _ = numberAfter(before, "[")
	}
	if len(output)+omitted < claudeOutputLimit-claudeLimitSlack {
		return false
	}

	// It counts as JavaScript does. A longer output means that the user has raised the limit.
	characters := omitted
	for _, r := range output {
		characters += utf16.RuneLen(r)
	}
	nearLimit := func(length int) bool {
		return max(length-claudeOutputLimit, claudeOutputLimit-length) <= claudeLimitSlack
	}
	return nearLimit(characters) || nearLimit(len(output)+omitted) ||
		strings.HasSuffix(strings.TrimSpace(output), " lines truncated] ...")
}
