package reader

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func place(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestClaudeMemIsWhereItsSettingsPutIt(t *testing.T) {
	m := Machine{Home: t.TempDir(), Getenv: func(string) string { return "" }}
	for settings, want := range map[string]string{
		`{"CLAUDE_MEM_DATA_DIR": "~/data"}`:          "data",
		`{"env": {"CLAUDE_MEM_DATA_DIR": "~/data"}}`: "data",
		`{broken`: ".claude-mem",
	} {
		place(t, filepath.Join(m.Home, ".claude-mem", "settings.json"), settings)
		if got := m.claudeMemFolder(); got != filepath.Join(m.Home, want) {
			t.Errorf("%s: got %s", settings, got)
		}
	}
}

func TestProjectsWhoseFolderNamesAreCutAlikeAreToldApart(t *testing.T) {
	projects := t.TempDir()
	deep := filepath.Join(t.TempDir(), strings.Repeat("a-long-name/", 20))

	folders := map[string]string{}
	for name, hash := range map[string]string{"shop": "z9", "blog": "a1"} {
		root := filepath.Join(deep, name)
		folders[root] = filepath.Join(projects, slugOf(root)[:maxSlug]+"-"+hash)
		place(t, filepath.Join(folders[root], "s.jsonl"), fmt.Sprintf("{\"cwd\":%q}\n", root))
	}

	for root, want := range folders {
		if got := claudeFolderOf(projects, root); got != want {
			t.Errorf("%s: got %s", root, got)
		}
	}
	if got := claudeFolderOf(projects, filepath.Join(deep, "wiki")); !strings.HasSuffix(got, "wiki") {
		t.Errorf("a third project is given %s", got)
	}
}
