package statefile

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	f.Add("tasks:\n  - &a {status: verified, id: 1}\n  - *a\n---\nstatus: accepted\n", "verified")
	f.Add("// state\n{\"tasks\": [{\"status\": \"verified\",},]}", "a\tb")
	f.Fuzz(func(t *testing.T, text, status string) {
		if items, err := Read(text); err != nil && items != nil {
			t.Fatalf("got items beside %v", err)
		}
		status = strings.ToValidUTF8(status, "")
		quoted, _ := json.Marshal(status)
		if items, err := Read("[\n{\"Status\":" + string(quoted) + "}]"); err != nil || len(items) != 1 ||
			items[0].Line != 2 || items[0].Fields["status"] != status {
			t.Fatalf("%s was read as %+v, %v", quoted, items, err)
		}
	})
}
