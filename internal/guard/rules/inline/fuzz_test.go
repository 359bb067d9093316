package inline

import (
	"strings"
	"testing"
)

func FuzzCalls(f *testing.F) {
	f.Add("import os # a\np = os.path.join('a', f\"{b}\") + '''c'''\nPath(p).unlink(); run(['rm', p])", false)
	f.Add("/* a */ require('fs').rmSync(`${os.homedir()}/b`, {recursive: true}) // c", true)
	f.Fuzz(func(t *testing.T, code string, slashes bool) {
		calls := Calls("remove('a');\n"+code, Context{Home: "/home/dev", Slashes: slashes})
		if len(calls) == 0 || calls[0].Name != "remove" || len(calls[0].Args) != 1 {
			t.Fatalf("later code hid the first call: %+v", calls)
		}
		for _, call := range calls[1:] {
			if !strings.Contains(code, call.Name+call.Rest) {
				t.Fatalf("%+v is not in the code", call)
			}
		}
	})
}
