package db_test

import (
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func TestTamperingBreaksTheEvidenceLog(t *testing.T) {
	for change, want := range map[string]string{
		"DELETE FROM evidence_log WHERE root = 'other'":               "",
		`UPDATE evidence_log SET detail = '{"ok":true}' WHERE pk = 2`: "entry 2",
		"UPDATE evidence_log SET subject = 'another' WHERE pk = 1":    "entry 1",
		"DELETE FROM evidence_log WHERE pk = 1":                       "entry 1",
		"DELETE FROM evidence_log WHERE pk = 4":                       "at its end",
	} {
		store := storetest.Open(t)
		for _, root := range []string{"app", "app", "other", "app"} {
			storetest.Update(t, store, func(tx *db.Tx) error {
				return tx.AppendLog(root, &db.LogEntry{Kind: "check", Detail: []byte(`{"ok":false}`)})
			})
		}

		rawExec(t, store.Home(), change)
		fault := storetest.Read(t, store, func(r *db.Reader) (string, error) {
			_, fault, err := r.VerifyLog("app")
			return fault, err
		})
		if (fault == "") != (want == "") || !strings.Contains(fault, want) {
			t.Errorf("%s: %q", change, fault)
		}
	}
}
