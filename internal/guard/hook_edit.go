package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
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
	if !found || strings.HasSuffix(file.Old, "\n") {
		return file
	}

	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	file.Old = before + file.Old + after
	file.New = before + file.New + after
	return file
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
	for line := range strings.Lines(file.New) {
		if !before[strings.TrimSpace(line)] {
			added.WriteString(line)
		}
	}
	return added.String()
}
