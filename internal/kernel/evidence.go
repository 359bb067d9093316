package kernel

import (
	"encoding/json"

	"agent-kernel/db"
)

// MaxEvidenceBytes is the largest log or episode that is accepted.
const MaxEvidenceBytes = 64 << 20

// The kinds of entry in the evidence log. The gate's state is read from the latest of each.
const (
	LogCheck    = "check"
	LogBaseline = "baseline"
	LogReset    = "reset"
	LogGaveWay  = "gave-way"
	LogGap      = "gap"
	LogProfile  = "profile"
	LogTrust    = "trust"
	LogReview   = "review"
	LogCall     = "tool"
)

// AppendLog adds an entry, with its detail as JSON, to the evidence log of the checkout at root.
// It returns the entry as it was saved.
func AppendLog[T any](tx *db.Tx, root string, entry db.LogEntry, detail T) (db.LogEntry, error) {
	var err error
	entry.Detail, err = json.Marshal(detail)
	if err != nil {
		return entry, err
	}

	err = tx.AppendLog(root, &entry)
	return entry, err
}
