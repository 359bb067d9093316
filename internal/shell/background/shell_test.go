//go:build unix

package background

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestGitsShellServesWhenThePathHasNone(t *testing.T) {
	root := t.TempDir()
	for _, program := range []string{"cmd/git", "bin/sh"} {
		path := filepath.Join(root, program)
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o755), os.Symlink("/bin/sh", path)); err != nil {
			t.Fatal(err)
		}
	}

	t.Setenv("PATH", filepath.Join(root, "cmd"))
	if said, err := Shell(t.Context(), `echo "$0"`).Output(); err != nil ||
		string(said) != filepath.Join(root, "bin", "sh")+"\n" {
		t.Errorf("got %q, %v", said, err)
	}
}
