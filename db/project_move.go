package db

// MoveRecords gives another project those of a project's records that were saved from certain folders, and counts
// them by kind. Like Bind, it is no edit. An episode that was not made from a transcript has no folder, and stays.
func (tx *Tx) MoveRecords(from string, to *Project, savedFrom func(folder string) bool) (map[Kind]int, error) {
	const transcriptFolder = "coalesce((SELECT bookmark ->> 'folder' FROM transcripts WHERE episode_id = r.id), '')"

	moved := map[Kind]int{}
	for _, kind := range append(SearchableKinds(), KindSession, KindObservation) {
		table := kind.table().name
		folder := "r.folder"
		where := "r.project_id = ? AND " + notMirrored
		if kind == KindEpisode {
			folder = transcriptFolder
		}

		folders, err := values[string](&tx.Reader, "SELECT DISTINCT "+folder+" FROM "+table+" r WHERE "+where, from)
		if err != nil {
			return nil, err
		}
		var leaving []string
		for _, recorded := range folders {
			if savedFrom(recorded) {
				leaving = append(leaving, recorded)
			}
		}

		set := "project_id = ?"
		args := []any{to.ID}
		if kind == KindLesson || kind == KindEpisode {
			set += ", project_name = ?"
			args = append(args, to.Name)
		}
		ids, err := values[string](&tx.Reader, "UPDATE "+table+" AS r SET "+set+" WHERE "+where+" AND "+folder+
			" IN (SELECT value FROM json_each(?)) RETURNING id", append(args, from, jsonList(leaving))...)
		if err != nil {
			return nil, err
		}
		moved[kind] = len(ids)
	}
	return moved, nil
}
