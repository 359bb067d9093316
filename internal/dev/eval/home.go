package main

import (
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/db/upgrade"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/markdown/commonmark"
	"agent-kernel/search/bleveindex"
)

// enterScratchHome makes a new home folder, and replaces the process's environment until leave is called.
// The hooks and git would otherwise read the user's own settings, and GIT_DIR would aim a reset at real work.
func enterScratchHome(scratch string, with *indexes) (home string, options kernel.Options, leave func(), err error) {
	if home, err = os.MkdirTemp(scratch, ""); err != nil {
		return "", options, nil, err
	}
	// The hooks speak of a folder by its real path.
	if home, err = filepath.EvalSymlinks(home); err != nil {
		return "", options, nil, err
	}

	options = kernel.Options{
		Home:      filepath.Join(home, ".agent-kernel"),
		Upgrade:   upgrade.Run,
		Markdown:  commonmark.Parser{},
		LoadModel: with.loader,
	}
	if with.bleve {
		options.Index = func(dir string) kernel.Index { return bleveindex.New(dir) }
	}

	before := os.Environ()
	setEnvironment([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "AGENT_KERNEL_HOME=" + options.Home,
		"GIT_CONFIG_NOSYSTEM=1",
	})
	return home, options, func() { setEnvironment(before) }, nil
}

func setEnvironment(variables []string) {
	os.Clearenv()
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // only a variable without a name is refused
	}
}
