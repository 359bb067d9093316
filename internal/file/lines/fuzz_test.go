package lines

import (
	"strings"
	"testing"
)

func FuzzNext(f *testing.F) {
	f.Add("\uFEFFa\r\n\nlonger than the limit\nb", uint8(8))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		reader := NewReader(strings.NewReader(text), int64(limit))
		for want := range strings.Lines(text) {
			line, err := reader.Next()
			if err != nil || line.Size != int64(len(want)) || line.TooLong != (len(want) > int(limit)) ||
				!strings.Contains(want, string(line.Text)) {
				t.Fatalf("%q is read as %+v, %v", want, line, err)
			}
		}

		if line, err := reader.Next(); err == nil {
			t.Fatalf("%+v follows the end", line)
		}
	})
}
