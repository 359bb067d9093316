package githook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/git/gitcmd"
)

// A hook that cannot take our block moves to a folder beside its own. There it keeps its name
// and its depth, and links stand in for the files that were next to it.
const asideSuffix = ".before-agent-kernel"

// chainScript runs the moved hook. It renews the links first, so that files added or removed later count too. Given a
// folder, ln cannot write through a link that a parallel commit made; MSYS keeps Git for Windows from copying
// instead.
func chainScript(name string) string {
	return `hooks=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd -P)
earlier="${hooks}` + asideSuffix + "/" + name + `"
[ ! -d "${earlier%/*}" ] || (
  cd "${earlier%/*}" || exit
  for name in * .[!.]* ..?*; do
    if [ -L "$name" ] && [ ! -e "$name" ] && [ "$(readlink "./$name")" = "../${hooks##*/}/$name" ]; then rm -f "./$name"; fi
  done
  for file in "$hooks"/* "$hooks"/.[!.]* "$hooks"/..?*; do
    name=${file##*/}
    case $name in ` + hookName + ` | "${0##*/}" | *.sample) continue ;; esac
    [ ! -e "$file" ] || [ -e "$name" ] || [ -L "$name" ] || MSYS=winsymlinks:nativestrict ln -s "../${hooks##*/}/$name" . || :
  done
)
[ ! -x "$earlier" ] || exec "$earlier" "$@"
`
}

// asideOf returns where the hook that was at a path is kept, and whether the file there now runs it.
// The block has the last word, because the pre-commit framework renames the file that holds it.
func asideOf(hook string) (aside string, chains bool) {
	folder := filepath.Dir(hook) + asideSuffix
	content := textfile.Start(hook, 1<<20) // a missing hook runs nothing
	for _, name := range []string{hookName, legacyName} {
		if strings.Contains(content, asideSuffix+"/"+name+`"`) {
			return filepath.Join(folder, name), true
		}
	}
	return filepath.Join(folder, filepath.Base(hook)), false
}

// isStandIn reports whether a path in the aside folder is a link that chainScript made.
func isStandIn(path string) bool {
	target, err := os.Readlink(path)
	hooks := strings.TrimSuffix(filepath.Base(filepath.Dir(path)), asideSuffix)
	return err == nil && target == filepath.Join("..", hooks, filepath.Base(path))
}

// isKept reports whether a path in the aside folder is the user's own.
func isKept(path string) bool { return fspath.Exists(path) && !isStandIn(path) }

// checkMovable refuses a move that would lose a hook, or stop it running for someone.
func checkMovable(ctx context.Context, r Request, hook hookFile) error {
	if isKept(hook.aside) {
		return fmt.Errorf("%s cannot be kept, because %s exists already: remove one of the two", hook.path, hook.aside)
	}

	refuse := func(reason string) error {
		return fmt.Errorf("%s is not a plain, executable shell script, and cannot be moved because %s. "+
			"Nothing was changed. "+
			"Have it run this shell line first, and stop if the line fails:\n%s", hook.path, reason,
			checkLines(r, hookFile{committed: hook.committed || hook.shared}, ""))
	}

	folder := filepath.Dir(hook.path)
	if hook.committed || hook.shared {
		tracked, err := gitcmd.Output(gitcmd.Command(ctx, folder, "ls-files", "--", filepath.Base(hook.path)))
		if err != nil && hook.committed { // a shared folder need not be in any repository
			return err
		}
		if tracked != "" {
			return refuse("git tracks it, and other clones would lose it")
		}
	}

	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		target, err := os.Readlink(filepath.Join(folder, entry.Name()))
		if err == nil && (target == hook.path || filepath.Join(folder, target) == hook.path) {
			return refuse(entry.Name() + " is a link to it")
		}
	}
	return err
}

// moveFile renames a file, into a folder that may not exist yet.
func moveFile(from, to string) error {
	folderErr := os.MkdirAll(filepath.Dir(to), 0o755)
	renameErr := os.Rename(from, to)
	return errors.Join(folderErr, renameErr)
}

// moveBack restores the hook, and clears the aside folder unless another hook is kept there.
// What the hook wrote beside itself goes with it, but replaces nothing.
func moveBack(hook hookFile) error {
	hooks := filepath.Dir(hook.path)
	folder := filepath.Dir(hook.aside)
	if err := moveFile(hook.aside, hook.path); err != nil {
		return err
	}
	if isKept(filepath.Join(folder, hookName)) || isKept(filepath.Join(folder, legacyName)) {
		return nil
	}

	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		from := filepath.Join(folder, entry.Name())
		to := filepath.Join(hooks, entry.Name())
		switch {
		case isStandIn(from):
			err = errors.Join(err, os.Remove(from))
		case !fspath.Exists(to):
			err = errors.Join(err, os.Rename(from, to))
		}
	}

	os.Remove(folder) // stays if it holds anything else
	return err
}
