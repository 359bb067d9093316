package githook

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/git/project"
)

const (
	huskyFolder = ".husky"
	// huskyGenerated is the folder, inside the project's, that Husky 9 fills and has git use.
	huskyGenerated = "_"
)

// huskies returns the Husky that has yet to start in this clone, and will then turn git away from the present hook.
func huskies(ctx context.Context, c project.Checkout, present hookFile) []manager {
	folder := huskyFolderOf(ctx, c)
	hook := hookFile{path: filepath.Join(folder, hookName), byHusky: true}
	if folder == "" || present.byHusky || fspath.Real(folder) == filepath.Dir(present.path) {
		return nil
	}

	m := manager{name: "Husky", path: hook.path}
	if takesBlock(hook) {
		m.remove = (*userfile.File).RemoveBlock
		m.put = func(file *userfile.File, b userfile.Block, lines string) error {
			file.CreateWith(0o755)
			return file.PutBlock(b, lines)
		}
	}
	return []manager{m}
}

// huskyFolderOf returns the folder of the project's Husky scripts, or "" if it has none.
func huskyFolderOf(ctx context.Context, c project.Checkout) string {
	named, starts := huskyStartIn(filepath.Join(c.Root, "package.json"))
	if named != "" {
		return filepath.Join(c.Root, named)
	}

	usual := filepath.Join(c.Root, huskyFolder)
	entries, _ := os.ReadDir(usual) // a missing folder has no scripts
	if starts || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != huskyGenerated }) {
		return usual
	}

	// A package below the top goes up, and names its folder from there. One that does not is a template or a sample.
	nested, _ := gitcmd.Output(gitcmd.Command(ctx, c.Root, "ls-files", "-z", "--", ":(glob)*/**/"+huskyFolder+"/*"))
	for _, script := range gitcmd.Fields(nested, "\x00") {
		folder := filepath.Dir(filepath.Join(c.Root, script))
		named, _ := huskyStartIn(filepath.Join(filepath.Dir(folder), "package.json"))
		if filepath.Join(c.Root, named) == folder {
			return folder
		}
	}
	return ""
}

// huskyStartIn reports whether installing a package starts Husky, and returns the folder that it names, if any.
func huskyStartIn(manifest string) (folder string, starts bool) {
	var content struct {
		Scripts struct{ Prepare, Postinstall string }
	}
	if json.Unmarshal([]byte(textOf(manifest)), &content) != nil {
		return "", false
	}

	start := regexp.MustCompile(`(?:^|[\s;&|(])husky(?: +install)?(?: +([a-zA-Z_.][\w./-]*))?(?:$|[\s;&|)])`)
	match := start.FindStringSubmatch(content.Scripts.Prepare + "\n" + content.Scripts.Postinstall)
	if match == nil || match[1] == "init" || !filepath.IsLocal(match[1]) {
		return "", match != nil
	}
	return match[1], true
}

// isHuskyGenerated reports whether git's hooks folder is one that Husky fills, whether or not it has yet.
func isHuskyGenerated(ctx context.Context, c project.Checkout, folder string) bool {
	scripts := filepath.Dir(folder)
	return filepath.Base(folder) == huskyGenerated && (filepath.Base(scripts) == huskyFolder ||
		fspath.Exists(filepath.Join(folder, "h")) || scripts == huskyFolderOf(ctx, c))
}
