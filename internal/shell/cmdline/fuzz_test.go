package cmdline

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("cd api && set -o pipefail; sed -i s/a/b/ x && make test 2>&1 | tail -5; echo $?")
	f.Add("cat <<EOF >.env\nA=$(head -n 3 a/*.go)\nEOF\ngrep -rn x src | sort")
	dir := f.TempDir()

	f.Fuzz(func(t *testing.T, command string) {
		if line := Parse(command, dir); len(line.Steps) == 0 || line.Prepared >= len(line.Steps) {
			t.Fatalf("nothing is left to run: %+v", line)
		}
		if kept := Withhold(command, func(string) bool { return false }); strings.TrimSpace(kept) != strings.TrimSpace(command) {
			t.Fatalf("without any secret file, it became %q", kept)
		}
		if Variant(command, "make test") != Variant("make test", command) {
			t.Fatal("being a variant is not mutual")
		}
	})
}
