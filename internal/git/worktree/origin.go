package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/text/redact"
)

// Origin is what it takes to make a copy of a checkout, later, as it was at one moment.
type Origin struct {
	At   time.Time
	Head string
	// Content is the encoded Content of that moment.
	Content []byte
	// Texts has the files that differed from the commit. Those with a secret are left out, as are those that git does
	// not track and no agent wrote.
	Texts map[string]string
	// Installed names what git ignored, from the top: each such file and folder, and the packages in those.
	Installed []string
}

// OriginOf notes a checkout whose content has just been read. Where git is missing or slow, the result can still
// tell whether the checkout has changed, but no copy can be made of it.
func OriginOf(ctx context.Context, root string, content Content, agentsOwn []string, secrets redact.Patterns) Origin {
	origin := Origin{At: time.Now(), Content: content.Encode(), Texts: map[string]string{}}
	if !isRepository(root) {
		return origin
	}

	snapshot, err := Take(ctx, root, agentsOwn)
	if err != nil {
		return origin
	}
	origin.Installed, err = installed(ctx, root)
	if err != nil {
		return origin
	}

	origin.Head = snapshot.Head
	for name, file := range snapshot.Dirty {
		if file.Text == nil || content[name] == "" {
			continue
		}
		// The snapshot's text has lost its secrets and carriage returns, and only the exact one is of use.
		exact, _ := os.ReadFile(filepath.Join(root, name))
		if storable, _ := redact.StorableWith(secrets, string(exact)); storable == string(exact) {
			origin.Texts[name] = storable
		}
	}
	return origin
}

func installed(ctx context.Context, root string) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	ignored, err := AllIgnored(ctx, root)

	for _, path := range slices.DeleteFunc(ignored, isRebuilt) {
		folders := []string{path}
		pythons, _ := os.ReadDir(filepath.Join(path, "lib"))
		for _, python := range pythons {
			folders = append(folders, filepath.Join(path, "lib", python.Name(), "site-packages"))
		}

		names = append(names, strings.TrimPrefix(path, root))
		for _, folder := range folders {
			entries, _ := os.ReadDir(folder) // a file has none
			for _, entry := range entries[:min(len(entries), maxDirty)] {
				if !strings.HasPrefix(entry.Name(), ".") {
					names = append(names, strings.TrimPrefix(filepath.Join(folder, entry.Name()), root))
				}
			}
		}
	}
	return names, err
}

// isRebuilt reports whether an ignored path is a cache, which its tool makes again when it is missing.
func isRebuilt(path string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return err == nil
	}
	caches := []string{"__pycache__", ".cache", ".turbo", ".nx", ".gradle", ".DS_Store", "coverage"}
	return slices.Contains(caches, filepath.Base(path)) || (has("CACHEDIR.TAG") && !has("pyvenv.cfg"))
}

// Disturbed returns an error if something that git ignores has been taken away since, is among the files that were
// edited, or is a file of settings such as .env and has changed. None of that can be undone in a copy, which would
// then fail as the checkout does.
func (o Origin) Disturbed(root string, edited []string) error {
	for _, name := range o.Installed {
		info, err := os.Lstat(filepath.Join(root, name))
		if err != nil {
			return fmt.Errorf("%s, which git ignores, is gone", strings.TrimLeft(name, `/\`))
		}

		wasEdited := slices.Contains(edited, strings.TrimPrefix(filepath.ToSlash(name), "/"))
		if wasEdited || (Sensitive(name) && info.ModTime().After(o.At)) {
			return fmt.Errorf("%s, which git ignores, has changed", strings.TrimLeft(name, `/\`))
		}
	}
	return nil
}

// earlierBytes returns a file that has changed since, as it was. id is its object's.
func (o Origin) earlierBytes(ctx context.Context, root, name, id string) ([]byte, error) {
	if text, kept := o.Texts[name]; kept {
		return []byte(text), nil
	}

	text, err := gitcmd.Command(ctx, root, "cat-file", "--filters", "--path="+name, id).Output()
	if err != nil {
		return nil, fmt.Errorf("the earlier text of %s is not known", name)
	}
	return text, nil
}
