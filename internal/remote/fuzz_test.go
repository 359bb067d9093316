package remote

import (
	"bytes"
	"testing"

	"agent-kernel/db"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"record":{"id":"a","text":"b","status":"pending","tags":["c"],"createdAt":"2026-01-02T03:04:05Z"},"carried":"{}"}`))
	f.Add([]byte(`{"project":{"name":"p"},"record":{"id":"a","evidence":{"command":"make","outputExcerpt":"error: no"}}}`))
	f.Add([]byte(`{"deletedAt":"2026-01-02T03:04:05Z"}`))

	f.Fuzz(func(t *testing.T, content []byte) {
		s := new(scope)
		for _, kind := range []db.Kind{db.KindMemory, db.KindProposal, db.KindLesson, db.KindEpisode} {
			rewritten := func(content []byte) []byte {
				v, err := s.decode(key{kind, "a"}, content)
				if err != nil || v.record == nil {
					return nil
				}
				written, err := s.encode(v.record)
				if err != nil {
					t.Fatal(err)
				}
				return written
			}
			// Otherwise two machines would rewrite the file in turn for ever.
			if once := rewritten(content); once != nil && !bytes.Equal(once, rewritten(once)) {
				t.Fatalf("%s is rewritten as %s", once, rewritten(once))
			}
		}
	})
}
