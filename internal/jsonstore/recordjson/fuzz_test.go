package recordjson

import (
	"testing"
	"time"
)

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{
		"2026-01-02T03:04:05.678+01:00",
		"1767323045",
		"Fri Jan 02 2026 03:04:05 GMT+0100 (CET)",
		"13/1/2026 3:04 PM",
		"20260102",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if read, ok := ParseTime(text); ok {
			spelled := time.UnixMilli(int64(read)).UTC().Format(time.RFC3339Nano)
			if again, ok := ParseTime(spelled); !ok || again != read {
				t.Fatalf("%s is read as %d, then as %d", spelled, read, again)
			}
		}
	})
}
