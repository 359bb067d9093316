package scan

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/git/gitcmd"
)

// listing is what git sees under a root. Folders end with a slash.
type listing struct {
	files, ignored, repositories []string
	// links has those of the files that are symbolic links.
	links map[string]bool
}

// listFiles asks git, so that every ignore rule counts exactly as it does there. Git follows no links.
func listFiles(ctx context.Context, root string) (listing, error) {
	if info, err := os.Stat(root); err != nil {
		return listing{}, fmt.Errorf("scan the project: %w", err)
	} else if !info.IsDir() {
		return listing{}, fmt.Errorf("scan the project: %s is not a folder", root)
	}

	found, err := askGit(ctx, root)
	if err == nil && len(found.files) > 0 {
		return found, nil
	}

	// Outside a checkout, or in a folder that one ignores, an empty repository lets git apply the folder's own rules.
	scratch, err := os.MkdirTemp("", "agent-kernel-scan-")
	if err != nil {
		return listing{}, fmt.Errorf("list the files of %s: %w", root, err)
	}
	defer os.RemoveAll(scratch)

	_, err = gitcmd.Output(gitcmd.Command(ctx, scratch, "init", "--quiet", "--bare", "--template="))
	if err == nil {
		found, err = askGit(ctx, root, "--git-dir="+scratch, "--work-tree=.")
	}
	if err != nil {
		return listing{}, fmt.Errorf("list the files of %s, which needs git: %w", root, err)
	}
	return found, nil
}

func askGit(ctx context.Context, root string, options ...string) (found listing, err error) {
	list := func(args ...string) (names []string) {
		if err != nil {
			return nil
		}
		var output string
		output, err = gitcmd.Output(gitcmd.Command(ctx, root,
			slices.Concat(options, []string{"ls-files", "-z"}, args)...))
		return gitcmd.Fields(output, "\x00")
	}

	for _, entry := range list("--stage") {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000") {
			found.repositories = append(found.repositories, name+"/")
		} else {
			found.files = append(found.files, name)
		}
	}

	const packages = "--exclude=node_modules/" // too many to list, even where nothing ignores them

	for _, name := range list("--others", "--exclude-standard", packages) {
		if strings.HasSuffix(name, "/") {
			found.repositories = append(found.repositories, name)
		} else {
			found.files = append(found.files, name)
		}
	}

	found.ignored = list("--others", "--exclude-standard", packages, "--ignored", "--directory")
	slices.Sort(found.files)
	found.files = slices.Compact(found.files) // a file in conflict is listed once for each side
	found.links = map[string]bool{}

	found.files = slices.DeleteFunc(found.files, func(name string) bool {
		info, err := os.Lstat(filepath.Join(root, name))
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			found.links[name] = true
		}
		return os.IsNotExist(err) // deleted, but still in the index
	})
	return found, err
}

// linkTarget returns where a link leads, counting from the root, or "" if that is nowhere in it.
func linkTarget(root, name string) (target string, isFile bool) {
	full, err := filepath.EvalSymlinks(filepath.Join(root, name))
	if err != nil {
		return "", false
	}

	info, err := os.Stat(full)
	isFile = err == nil && !info.IsDir()
	root, err = filepath.EvalSymlinks(root)
	if err == nil {
		target, err = filepath.Rel(root, full)
	}
	if err != nil || !filepath.IsLocal(target) {
		return "", isFile
	}

	return filepath.ToSlash(target), isFile
}
