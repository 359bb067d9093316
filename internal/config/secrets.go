package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/internal/file/fspath"
)

// SecretPatterns returns the secret_patterns of the project that a folder is in. The folder may be gone.
// Faults of the file are left for the guard to report.
func SecretPatterns(dir string) []string {
	root, found := rootAbove(dir)
	if !found {
		return nil
	}

	// Hooks ask at every call, and most projects have none, so that is found out without parsing.
	file, _ := Read(root)
	if !strings.Contains(file.Text, "secret_patterns") {
		return nil
	}

	var settings struct {
		Guard struct {
			SecretPatterns []string `toml:"secret_patterns"`
		} `toml:"guard"`
	}
	file.Decode(GuardTable, &settings)
	return settings.Guard.SecretPatterns
}

// rootAbove returns the folder whose settings hold for dir: the top of its checkout, or else the nearest that has any.
func rootAbove(dir string) (root string, found bool) {
	if !filepath.IsAbs(dir) {
		return "", false
	}

	for folder := filepath.Clean(dir); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if fspath.Exists(filepath.Join(folder, ".git")) {
			return folder, true
		}
		if !found && fspath.Exists(filepath.Join(folder, Name)) && !isShared(folder) {
			root = folder
			found = true
		}
	}
	return root, found
}

// isShared reports whether other users can put files in a folder, as in /tmp.
func isShared(folder string) bool {
	info, err := os.Stat(folder)
	return err != nil || info.Mode()&fs.ModeSticky != 0
}
