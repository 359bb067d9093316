package kernel

import (
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
)

// BindLoose gives records without a project the one that their folder or name
// points to, if it exists on this machine. It counts the records that it bound,
// and those that stay unassigned. It starts no git process.
func (k *Kernel) BindLoose(tx *db.Tx) (bound, loose int, err error) {
	groups, err := tx.LooseGroups()
	if err != nil || len(groups) == 0 {
		return 0, 0, err
	}

	registry, err := ReadProjectRegistry(&tx.Reader)
	if err != nil {
		return 0, 0, err
	}

	// Folders come first, because the projects that they reveal decide whether a name is unique.
	atFolder, err := registry.RegisterFolders(tx, groups)
	if err != nil {
		return 0, 0, err
	}

	for _, group := range groups {
		p := atFolder[FolderOf(group)]
		if p == nil {
			p = registry.HintedBy(group)
		}

		if p == nil || !registry.Present(p) {
			loose += group.Records
			continue
		}

		if err := tx.Bind(group, p.ID); err != nil {
			return 0, 0, err
		}
		bound += group.Records
	}

	return bound, loose, nil
}

// RegisterFolders returns the projects of the folders, named by records or imported projects, that exist here.
func (reg *ProjectRegistry) RegisterFolders(tx *db.Tx, groups []db.LooseGroup) (map[string]*db.Project, error) {
	var folders []string
	for _, p := range reg.all(func(p *db.Project) bool { return !reg.Present(p) }) {
		folders = append(folders, p.Root)
	}
	for _, group := range groups {
		folders = append(folders, FolderOf(group))
	}

	found := map[string]*db.Project{}
	for _, folder := range folders {
		if _, seen := found[folder]; seen || !fspath.IsFolder(folder) {
			continue
		}

		checkout := CheckoutAt(folder)
		p, _ := reg.find(checkout)
		if p != nil || checkout.HasGit {
			var err error
			if p, _, _, err = reg.register(tx, checkout); err != nil {
				return nil, err
			}
		}
		found[folder] = p
	}

	return found, nil
}

// FolderOf returns the folder that a group was recorded in. An episode has only
// a name, which may be a path that lost its leading slash.
func FolderOf(group db.LooseGroup) string {
	if group.Folder == "" && strings.Contains(group.Name, "/") {
		return "/" + strings.TrimPrefix(group.Name, "/")
	}
	return group.Folder
}

// HintedBy returns the project of a group whose folder is no checkout on this machine, or nil.
func (reg *ProjectRegistry) HintedBy(group db.LooseGroup) *db.Project {
	folder := FolderOf(group)
	var best *db.Project
	var longest int

	for _, p := range reg.projects {
		roots := []string{p.Root}
		for _, c := range reg.CheckoutsOf(p) {
			roots = append(roots, c.Root)
		}

		for _, root := range roots {
			namedAfterRoot := group.Folder == "" && dashed(root) == dashed(group.Name)
			goneFromRoot := fspath.Within(root, folder) && !fspath.IsFolder(folder)
			if (namedAfterRoot || goneFromRoot) && len(root) > longest && !fspath.TooWide(root) {
				best = p
				longest = len(root)
			}
		}
	}

	if best != nil {
		return best
	}

	name := fspath.BaseName(group.Name)
	if name == "" {
		name = fspath.BaseName(folder)
	}
	if name == "" || (fspath.IsFolder(folder) && name == fspath.BaseName(folder)) {
		return nil // the name is only that of a folder, which is here and is no project
	}

	return reg.only(func(p *db.Project) bool {
		return reg.Present(p) && (strings.EqualFold(p.Name, name) || p.ID == name)
	})
}

// dashed spells a path as Claude Code names its transcript folders, without the leading dash.
func dashed(path string) string {
	return strings.Join(strings.FieldsFunc(path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
}
