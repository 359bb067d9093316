package reader

import (
	"strings"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	f.Add("---\nglobs: *.go, a/{b,c}\nlist:\n  - a\n---\nTitle\n=====\nNever:\n- a\n  1. b\n\n| a | b |\n|---|---|\n| c | d |\n<!-- x --> y\n```\nz\n```\n<private>\nq</private>\n> r")
	f.Fuzz(func(t *testing.T, text string) {
		_, body := frontMatter(text)
		if !strings.HasSuffix(text, body) {
			t.Fatalf("the body is %q", body)
		}
		err := splitPassages(body, 1, func(p passage) error {
			if p.line < 1 || p.line > strings.Count(body, "\n")+1 {
				t.Fatalf("%+v lies outside the text", p)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
