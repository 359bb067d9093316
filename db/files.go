package db

import (
	"database/sql"
	"path"

	"agent-kernel/internal/file/filepattern"
)

// NamedFiles returns the files, folders and globs that a record names.
func NamedFiles(record Record) []string {
	if indexed, ok := record.(searchable); ok {
		return indexed.namedFiles()
	}
	return nil
}

func (tx *Tx) putFiles(kind Kind, pk int64, patterns []string, existed bool) error {
	if existed {
		if err := tx.exec("DELETE FROM record_files WHERE kind = ? AND record = ?", kind, pk); err != nil {
			return err
		}
	}

	for _, pattern := range patterns {
		const query = "INSERT OR IGNORE INTO record_files (kind, record, pattern, is_glob) VALUES (?, ?, ?, ?)"
		if err := tx.exec(query, kind, pk, filepattern.Clean(pattern), filepattern.IsGlob(pattern)); err != nil {
			return err
		}
	}
	return nil
}

// recordsNaming returns the primary keys of the records that name any of files.
// The index narrows plain paths down; every glob has to be tried.
func (r *Reader) recordsNaming(kind Kind, files []string) ([]int64, error) {
	const from = "SELECT record, pattern FROM record_files WHERE kind = ?1 AND "
	var found []int64
	for _, file := range files {
		file = filepattern.Clean(file)
		above := []string{file}
		for folder := path.Dir(file); folder != above[len(above)-1]; folder = path.Dir(folder) {
			above = append(above, folder)
		}

		err := r.eachRow(from+"is_glob = 1 UNION ALL "+
			from+"is_glob = 0 AND pattern IN (SELECT value FROM json_each(?2)) UNION ALL "+
			from+"is_glob = 0 AND pattern > ?3 || '/' AND pattern < ?3 || '0'", // '0' follows '/'
			[]any{kind, jsonList(above), file}, func(rows *sql.Rows) error {
				var pk int64
				var pattern string
				err := rows.Scan(&pk, &pattern)
				if filepattern.Match(pattern, file) {
					found = append(found, pk)
				}
				return err
			})
		if err != nil {
			return nil, err
		}
	}

	return found, nil
}
