// Package migrations embeds the store's schema as goose SQL files.
//
// Each file ends by setting user_version to its own number, which is how an
// up-to-date store opens without running goose. A file that has been released
// is never edited: add a new one.
package migrations

import "embed"

// Files holds the numbered SQL files.
//
//go:embed *.sql
var Files embed.FS

// Latest returns the schema version that the last file leaves behind.
func Latest() int {
	files, _ := Files.ReadDir(".") // an embedded folder always reads
	return len(files)
}
