package scan

import (
	"iter"
	"path"
	"strings"
)

// upward yields a folder and those above it, ending with ".".
func upward(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(folder) && folder != "." && folder != "/" {
			folder = path.Dir(folder)
		}
	}
}

// nearest returns the value for the closest folder above a file that has one.
func nearest[T any](byFolder map[string]T, file string) (value T, found bool) {
	for folder := range upward(path.Dir(file)) {
		value, found = byFolder[folder]
		if found {
			break
		}
	}
	return value, found
}

// within reports whether a name is a folder or lies in it.
func within(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return folder == "." || (found && (rest == "" || rest[0] == '/'))
}

// relativeTo returns the rest of a name that is within a folder.
func relativeTo(name, folder string) string {
	if folder == "." {
		return name
	}
	return strings.TrimPrefix(name[len(folder):], "/")
}

// closest picks the candidate that shares the most folders with a file, and of those the first.
func closest[T any](candidates []T, name func(T) string, file string) (best T) {
	most := -1
	for _, candidate := range candidates {
		for folder := range upward(name(candidate)) {
			if within(file, folder) {
				if shared := len(strings.TrimSuffix(folder, ".")); shared > most {
					best = candidate
					most = shared
				}
				break
			}
		}
	}

	return best
}
