// Package sqlitefile names database files to SQLite.
package sqlitefile

import (
	"net/url"
	"path/filepath"
	"strings"
)

// URL spells a path so that a ? or a # in it is not taken for settings. The settings are a query string.
func URL(path, settings string) string {
	return (&url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: settings,
	}).String()
}
