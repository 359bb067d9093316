package web

import (
	"context"
	"net/http"
	"testing"

	"agent-kernel/internal/backup"
)

func TestServeEndsOnlyAfterItsUpkeep(t *testing.T) {
	options := filledStore(t)
	page := NewUI(options)
	listener, err := Listen("127.0.0.1", 0)
	if err != nil {
		t.Fatal(err)
	}
	ended, end := context.WithCancel(t.Context())
	end()

	want(t, ask(page, "GET /memories", ""), http.StatusOK, "Use redis")
	if err := Serve(ended, listener, page); err != nil {
		t.Fatal(err)
	}
	if backups, err := backup.List(options); err != nil || len(backups) != 1 {
		t.Errorf("want the backup that upkeep writes, got %v, %v", backups, err)
	}
}
