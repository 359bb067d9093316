package schema

import (
	"strings"
	"testing"

	"agent-kernel/internal/config"
)

func FuzzCheck(f *testing.F) {
	f.Add("[gate]\ntest = 1\ncommands = ['a', 2]\nrise = { failures = 'x' }\n")
	f.Add("[[guard.commands]]\npattern = []\n[[guard.commands]]\n\"a.b\".c = 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := config.File{Name: config.Name, Text: text}
		var settings struct{ Gate struct{ Test string } }
		for _, fault := range append(Check(file), file.Decode(config.GateTable, &settings)...) {
			if fault.Cause == "" || fault.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("a fault lacks its cause, or lies outside the file: %#v", fault)
			}
		}
	})
}
