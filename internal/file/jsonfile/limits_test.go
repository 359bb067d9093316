package jsonfile

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzCheckLimits(f *testing.F) {
	f.Add(`]]"\`, uint8(MaxDepth))
	f.Add(`[[/*\"`, uint8(MaxDepth+1))
	f.Fuzz(func(t *testing.T, text string, depth uint8) {
		quoted, _ := json.Marshal(text)
		comments := "/*" + strings.ReplaceAll(text, "*", "") +
			"*/ //" + strings.NewReplacer("\n", "", "\r", "").Replace(text) + "\n"
		document := "[" + string(quoted) + comments + "," + strings.Repeat("[", int(depth)) +
			strings.Repeat("]", int(depth)+1)
		if err := CheckLimits([]byte(document)); (err != nil) != (depth >= MaxDepth) {
			t.Fatalf("%q gave %v", document, err)
		}
	})
}
