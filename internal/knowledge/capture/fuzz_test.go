package capture

import (
	"path/filepath"
	"slices"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("Here {it} is:\n```json\n" + `{"items":[{"type":"Lesson","text":" a ","files":["a/../b","../c","/d"]},{"type":"x","text":"b"},1]}` + "\n```")
	f.Fuzz(func(t *testing.T, answer string) {
		items, _, err := Parse(answer)
		if len(items) > maxItems || (err != nil && items != nil) {
			t.Fatalf("got %d items and %v", len(items), err)
		}

		for _, it := range items {
			leaves := slices.ContainsFunc(it.Files, func(name string) bool { return !filepath.IsLocal(name) })
			if it.Text == "" || leaves || !slices.Contains(itemTypes(), string(it.Type)) {
				t.Fatalf("accepted %+v", it)
			}
		}
	})
}
