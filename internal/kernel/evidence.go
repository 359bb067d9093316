package kernel

import (
	"encoding/json"

	"agent-kernel/db"
)

// The kinds of entry in the evidence log. The gate's state is read from the latest of each.
const (
	LogCheck, LogReset, LogGaveWay, LogGap = "check", "reset", "gave-way", "gap"
	LogProfile, LogTrust, LogReview        = "profile", "trust", "review"
	LogCall                                = "tool"
)

func AppendLog[T any](tx *db.Tx, root string, entry db.LogEntry, detail T) (db.LogEntry, error) {
	var err error
	entry.Detail, err = json.Marshal(detail)
	if err == nil {
		err = tx.AppendLog(root, &entry)
	}
	return entry, err
}
