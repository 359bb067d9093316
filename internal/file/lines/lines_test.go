package lines

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	reader := NewReader(strings.NewReader("\uFEFFa\r\n\n"+long+"\n"+long+long+"\nlast"), 300_000)
	for i, want := range []Line{
		{Text: []byte("a"), Size: 6, Ended: true},
		{Text: []byte{}, Size: 1, Ended: true},
		{Text: []byte(long), Size: 200_001, Ended: true},
		{Size: 400_001, Ended: true, TooLong: true},
		{Text: []byte("last"), Size: 4},
	} {
		got, err := reader.Next()
		sameText := string(got.Text) == string(want.Text)
		got.Text = nil
		want.Text = nil
		if err != nil || !sameText || !reflect.DeepEqual(got, want) {
			t.Fatalf("line %d: got %+v (%v, same text: %v), want %+v", i, got, err, sameText, want)
		}
	}

	if _, err := reader.Next(); !errors.Is(err, io.EOF) {
		t.Fatalf("after the last line: %v", err)
	}
}
