package guard_test

import (
	"os"
	"path/filepath"
	"testing"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/host"
)

func TestAPersonCanAllowOneWriteOutsideTheContract(t *testing.T) {
	g := newGuarded(t)
	t.Setenv(guard.ArchitectureModeVariable, "strict")
	project := architecture.Project(g.options.Dir)

	if _, err := project.StartContract(architecture.Contract{
		Status:       architecture.Active,
		Task:         "Docs",
		Owner:        "docs",
		AllowedFiles: []string{"docs/**"},
	}, g.now); err != nil {
		t.Fatal(err)
	}

	edit := func(path string) host.Tool {
		return host.Tool{Action: host.Edit, Files: []host.File{{Path: path, New: "text"}}}
	}
	if err := os.Symlink("src", filepath.Join(g.options.Dir, "docs")); err != nil {
		t.Fatal(err)
	}

	for _, tool := range []host.Tool{
		edit("src/a.txt"),
		edit("docs/a.txt"),
		edit(project.Path(architecture.ContractFile)),
		shell("echo 5 > src/a.txt"),
	} {
		if _, err := g.allow(g.ask(tool), true); err != nil {
			t.Fatalf("%+v: %v", tool, err)
		}
		if g.ask(tool) != "" || g.ask(tool) == "" {
			t.Errorf("%+v did not pass exactly once", tool)
		}
	}
}
