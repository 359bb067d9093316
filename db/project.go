package db

import (
	"database/sql"
	"errors"

	"agent-kernel/internal/fault"
)

// Project is one body of work, wherever it is checked out.
type Project struct {
	ID   string `json:"projectId"`
	Name string `json:"name"`
	// Root is where the project was first seen, perhaps on another machine.
	Root        string `json:"root"`
	Remote      string `json:"repoRemote"`
	RootCommit  string `json:"rootCommit,omitempty"`
	Fingerprint string `json:"fingerprint"`
	CreatedAt   Time   `json:"createdAt"`
	UpdatedAt   Time   `json:"updatedAt"`
	Carried     string `json:"-"`
}

// Checkout is a place on this disk that belongs to a project.
type Checkout struct {
	// Path is the git common directory, or the folder of a project without git.
	Path string `json:"path"`
	Root string `json:"root"`
	// Stamp tells this directory from a later one at the same path, where the system can.
	Stamp     string `json:"-"`
	ProjectID string `json:"projectId"`
}

// Kind implements Record.
func (*Project) Kind() Kind { return KindProject }

// RecordID implements Record.
func (p *Project) RecordID() string { return p.ID }

func (p *Project) columns() []column {
	return []column{
		{"id", plain(&p.ID)}, {"name", text{&p.Name}}, {"root", text{&p.Root}}, {"remote", text{&p.Remote}},
		{"root_commit", plain(&p.RootCommit)}, {"fingerprint", text{&p.Fingerprint}},
		{"created_at", plain(&p.CreatedAt)}, {"updated_at", plain(&p.UpdatedAt)}, {"carried", carried{&p.Carried}},
	}
}

// Checkouts returns every known checkout, by path.
func (r *Reader) Checkouts() ([]Checkout, error) {
	return collect(r, func(c *Checkout) []any { return []any{&c.Path, &c.Root, &c.Stamp, &c.ProjectID} },
		"SELECT path, root, stamp, project_id FROM checkouts ORDER BY path")
}

// PutCheckout saves a checkout, replacing the one at its path.
func (tx *Tx) PutCheckout(c Checkout) error {
	tx.secrets = nil
	return tx.exec("INSERT OR REPLACE INTO checkouts (path, root, stamp, project_id) VALUES (?, ?, ?, ?)", c.Path,
		c.Root, c.Stamp, c.ProjectID)
}

// DeleteCheckout removes the checkout at a path.
func (tx *Tx) DeleteCheckout(path string) error {
	return tx.exec("DELETE FROM checkouts WHERE path = ?", path)
}

// CurrentProjectID returns the id that a project has now, following changed ids
// and merges, or "" if no project ever had this id.
func (r *Reader) CurrentProjectID(id string) (current string, err error) {
	err = r.row(`SELECT id FROM projects WHERE id = ?1
		UNION ALL SELECT project_id FROM project_aliases WHERE alias = ?1`, id).Scan(&current)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return current, err
}

// SetProjectID gives a project another id. Its records follow, and the old id stays as an alias.
func (tx *Tx) SetProjectID(from, to string) error {
	if _, err := tx.primaryKey(KindProject, from); err != nil || from == to {
		return err
	}

	taken, err := tx.Has(KindProject, to)
	if err != nil {
		return err
	}
	if taken {
		return fault.Invalidf("a project with the id %q exists already: merge the two instead", to)
	}
	if err := tx.exec("UPDATE projects SET id = ?, updated_at = ? WHERE id = ?", to, tx.now, from); err != nil {
		return err
	}
	if err := tx.exec("DELETE FROM tombstones WHERE kind = ? AND record_id = ?", KindProject, to); err != nil {
		return err
	}

	return tx.redirectProject(from, to)
}

// FingerprintAlias starts an alias that is a merged project's fingerprint, by which other machines go on calling it.
const FingerprintAlias = "fingerprint:"

// MergeProjects moves everything of one project into another, and removes the first.
func (tx *Tx) MergeProjects(from, into string) error {
	if from == into {
		return fault.Invalid("a project cannot be merged into itself")
	}
	if _, err := tx.primaryKey(KindProject, into); err != nil {
		return err
	}
	if err := tx.keepVersion(KindProject, from, "merge"); err != nil {
		return err
	}
	if err := tx.redirectProject(from, into); err != nil {
		return err
	}

	if err := tx.exec("INSERT OR REPLACE INTO project_aliases SELECT ? || fingerprint, ? "+
		"FROM projects WHERE id = ? AND fingerprint <> ''", FingerprintAlias, into, from); err != nil {
		return err
	}
	return tx.delete(KindProject, from)
}

func (tx *Tx) redirectProject(from, to string) error {
	for _, name := range []string{
		"memories", "proposals", "lessons", "episodes", "sessions", "observations", "checkouts", "project_aliases",
	} {
		if err := tx.exec("UPDATE "+name+" SET project_id = ? WHERE project_id = ?", to, from); err != nil {
			return err
		}
	}

	if err := tx.exec("DELETE FROM project_aliases WHERE alias = ?", to); err != nil {
		return err
	}
	err := tx.exec("INSERT OR REPLACE INTO project_aliases (alias, project_id) VALUES (?, ?)", from, to)
	if err != nil {
		return err
	}
	return tx.bury(KindProject, from)
}

// LooseGroup is the records of one kind that belong to no project yet, and say the same about theirs.
type LooseGroup struct {
	Kind Kind
	// Folder and Name are what the records say of their project. Either may be empty.
	Folder, Name string
	Records      int
}

// looseSQL returns a kind's hints as SQL, and the condition for wanting a project.
func looseSQL(kind Kind) (folder, name, where string) {
	switch kind {
	case KindLesson:
		return "folder", "project_name", "project_id IS NULL"
	case KindEpisode:
		return "''", "project_name", "project_id IS NULL AND project_name <> ''"
	}
	return "folder", "''", "project_id IS NULL AND scope = 'project'"
}

// LooseGroups returns the records that still want a project.
func (r *Reader) LooseGroups() ([]LooseGroup, error) {
	var all []LooseGroup
	for _, kind := range SearchableKinds() {
		folder, name, where := looseSQL(kind)
		groups, err := collect(r, func(g *LooseGroup) []any {
			g.Kind = kind
			return []any{&g.Folder, &g.Name, &g.Records}
		}, "SELECT "+folder+", "+name+", count(*) FROM "+kind.table().name+" WHERE "+where+" GROUP BY 1, 2")
		if err != nil {
			return nil, err
		}

		all = append(all, groups...)
	}

	return all, nil
}

// Bind puts a group's records into a project. That is not an edit: nothing else about them changes.
func (tx *Tx) Bind(group LooseGroup, projectID string) error {
	folder, name, where := looseSQL(group.Kind)
	query := "UPDATE " + group.Kind.table().name + " SET project_id = ?" +
		" WHERE " + where + " AND " + folder + " = ? AND " + name + " = ?"
	return tx.exec(query, projectID, group.Folder, group.Name)
}
