package spelling

import "testing"

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		from, to    string
		limit, want int
	}{
		{"deploy", "deploy", 2, 0},
		{"deploy", "delpoy", 2, 1},
		{"deploy", "deplo", 2, 1},
		{"größe", "grüße", 1, 1},
		{"東京", "京東", 1, 1},
		{"ca", "abc", 3, 3}, // swapped letters are not edited again
		{"a", "abcdef", 2, 3},
	} {
		if got := Distance(c.from, c.to, c.limit); got != c.want {
			t.Errorf("%s to %s: got %d, want %d", c.from, c.to, got, c.want)
		}
	}
}

func TestClosest(t *testing.T) {
	names := []string{"architecture", "last", "list", "ui", "maxFiles", "h"}
	for typed, want := range map[string]string{
		"lsit": "list", "LIST": "list", "arch": "architecture", "maxfile": "maxFiles",
		"x": "", "go": "", "deploy": "", "": "",
	} {
		if got := Closest(typed, names); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
