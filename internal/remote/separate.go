package remote

import (
	"encoding/json"
	"slices"

	"agent-kernel/db"
)

// separateSetting lists the projects that once had a remote of their own. Their records never go to the personal one.
const separateSetting = "separate-projects"

// keepSeparate notes that a project has had a remote of its own, which is being removed.
func keepSeparate(tx *db.Tx, projectID string) error {
	ids, err := separateProjects(&tx.Reader)
	if err != nil || slices.Contains(ids, projectID) {
		return err
	}
	return tx.SetSetting(separateSetting, encoded(append(ids, projectID)))
}

// separateProjects returns the present ids of those projects.
func separateProjects(r *db.Reader) ([]string, error) {
	value, err := r.Setting(separateSetting)
	if err != nil || value == "" {
		return nil, err
	}
	var ids []string
	if err := json.Unmarshal([]byte(value), &ids); err != nil {
		return nil, err
	}

	for i, id := range ids {
		current, err := r.CurrentProjectID(id)
		if err != nil {
			return nil, err
		}
		if current != "" {
			ids[i] = current
		}
	}
	return ids, nil
}
