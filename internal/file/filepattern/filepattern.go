// Package filepattern matches the files, folders and globs that records name
// against paths. Both are relative to a project's root.
package filepattern

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Clean gives a path or pattern forward slashes and no leading "./" or trailing "/".
func Clean(pattern string) string {
	return path.Clean(strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/"))
}

// IsGlob reports whether a pattern has wildcards.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// Match reports whether a pattern names file: as the file itself, a folder above
// it, a file inside it, or a glob. A glob without a slash matches at any depth.
func Match(pattern, file string) bool {
	pattern = Clean(pattern)
	file = Clean(file)
	// The literal comparison comes first, because real paths have brackets too: app/[id]/page.tsx.
	if pattern == file || strings.HasPrefix(file, pattern+"/") || strings.HasPrefix(pattern, file+"/") {
		return true
	}
	if !IsGlob(pattern) {
		return false
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}

	return doublestar.MatchUnvalidated(pattern, file)
}

// MatchAny reports whether any of the patterns names any of the files.
func MatchAny(patterns, files []string) bool {
	for _, pattern := range patterns {
		for _, file := range files {
			if Match(pattern, file) {
				return true
			}
		}
	}
	return false
}
