package commonmark

import (
	"strings"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	f.Add("---\nglobs: *.go, a/{b,c}\nlist:\n  - a\n---\nTitle\n=====\nNever:\n- a\n  1. b\n\n| a | b |\n|---|---|\n| c | d |\n<!-- x --> y\n```\nz\n```\n<private>\nq</private>\n> r")
	f.Fuzz(func(t *testing.T, text string) {
		_, body, _ := Parser{}.FrontMatter(text)
		if !strings.HasSuffix(text, body) {
			t.Fatalf("the body is %q", body)
		}

		for _, p := range (Parser{}).Passages(body) {
			if p.Line < 1 || p.Line > strings.Count(body, "\n")+1 {
				t.Fatalf("%+v lies outside the text", p)
			}
		}
	})
}
