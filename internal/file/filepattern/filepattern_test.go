package filepattern_test

import (
	"testing"

	"agent-kernel/internal/file/filepattern"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, file string
		want          bool
	}{
		{"src/a.go", "./src/a.go", true},
		{`src\a.go`, "src/a.go", true},
		{"src/", "src/deep/a.go", true},
		{"src/deep/a.go", "src", true},
		{"src", "src2/a.go", false},
		{"**/*.ts", "index.ts", true},
		{"*.sql", "migrations/1.sql", true},
		{"src/*.{js,ts}", "src/a.ts", true},
		{"src/*.ts", "src/deep/a.ts", false},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
		{"[", "a", false},
	} {
		if got := filepattern.Match(c.pattern, c.file); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.file, got)
		}
	}
}
