package host

import (
	"regexp"
	"strings"
	"sync"
)

// truncationMark matches the notes that hosts put in the place of output that they cut.
var truncationMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(?:\[|…|\.\.\. ?)\d[\d,]* (?:lines|chars|characters|bytes|tokens) truncated|` +
		`^\W*(?:warning: truncated output|output too large|(?:tool )?output (?:was )?(?:too large and has been )?truncated)`)
})

// WasTruncated reports whether a host says that it cut a tool's output.
func WasTruncated(output string) bool {
	return (strings.Contains(output, "runcated") || strings.Contains(output, "too large")) &&
		truncationMark().MatchString(output)
}
