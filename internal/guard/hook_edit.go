package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/host"
)

// ownAndTargetPaths returns where a file lies, and if it is a link, where that leads. The rules protect both.
func ownAndTargetPaths(path string) []string {
	own := filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path))
	return slices.Compact([]string{own, fspath.Real(path)})
}

// inWholeLines widens an edit to the lines that it falls in, since a fault may be made by changing one word.
func inWholeLines(path string, file host.File) host.File {
	const largest = 1 << 20

	info, err := os.Stat(path)
	if file.Old == "" || err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return file
	}

	content, _ := os.ReadFile(path) // unread, the edit is judged as it is
	before, after, found := strings.Cut(string(content), file.Old)
	if !found {
		return file
	}

	before = before[strings.LastIndexByte(before, '\n')+1:]
	after = restOfEdit(file, before, after)
	file.Old = before + file.Old + after
	file.New = before + file.New + after
	return file
}

// restOfEdit returns how much of the text after an edit belongs to it: the rest of its last line, and the line below
// if the edit ends in a comment that allows a secret there.
func restOfEdit(file host.File, before, after string) string {
	var rest string
	if !strings.HasSuffix(file.Old, "\n") {
		rest, _, _ = strings.Cut(after, "\n")
	}

	edited := strings.TrimSuffix(before+file.New+rest, "\n")
	if lastLine := edited[strings.LastIndexByte(edited, '\n')+1:]; !policy.AllowsNextLine(lastLine) {
		return rest
	}

	below := len(after) - len(strings.TrimPrefix(after[len(rest):], "\n"))
	line, _, _ := strings.Cut(after[below:], "\n")
	return after[:below] + line
}

// addedLines leaves out what an edit only carries along, so that an old fault does not stop a change beside it.
func addedLines(file host.File) string {
	if file.Old == "" {
		return file.New
	}

	before := map[string]bool{}
	for line := range strings.Lines(file.Old) {
		before[strings.TrimSpace(line)] = true
	}

	var added strings.Builder
	newlyAllowed := false
	for line := range strings.Lines(file.New) {
		isNew := !before[strings.TrimSpace(line)]
		if isNew || newlyAllowed {
			added.WriteString(line)
		}
		newlyAllowed = isNew && policy.AllowsNextLine(line)
	}
	return added.String()
}
