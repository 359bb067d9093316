package userfile

import (
	"strings"
	"testing"

	"agent-kernel/internal/text/markdown"
)

func FuzzJSON(f *testing.F) {
	f.Add("{\r\n\t// ours\r\n\t\"a\": [1, {\"b\": null},], /* c */\r\n}")
	f.Add(`{"a":{"b":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		file := Draft()
		path := Path{"added here", "b"}
		file.text = text
		file.exists = true
		j, err := file.JSON()
		if err != nil || j.Has(path.parent()) {
			return
		}
		if err := j.Set(path, "c"); err != nil || !j.Equals(path, "c") {
			t.Fatalf("setting gave %q, %v", file.text, err)
		}
		if err := j.Remove(path); err != nil || file.text != text {
			t.Fatalf("undoing gave %q, %v", file.text, err)
		}
	})
}

func FuzzBlock(f *testing.F) {
	f.Add([]byte("\uFEFF---\r\na: b\r\n---\r\n# Title\r\n```\r\ncode\r\n```"))
	f.Add([]byte("\xff\xfea\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, _, err := decode(data)
		file := Draft()
		block := MarkdownBlock()
		file.text = text
		file.exists = true
		if front, rest := markdown.CutFrontMatter(text); front+rest != text {
			t.Fatalf("cut into %q and %q", front, rest)
		}
		if err != nil || block.HoldsMarker(text) || file.PutBlock(block, "ours") != nil {
			return
		}
		if !strings.Contains(file.text, "ours") {
			t.Fatalf("putting gave %q", file.text)
		}

		if err := file.RemoveBlock(block); err != nil || file.text != text {
			t.Fatalf("undoing gave %q, %v", file.text, err)
		}
	})
}
