package parsers

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	seeds := []struct{ file, text string }{
		{"a.go", "//go:build a\npackage a\nimport b \"c\"\n// D is.\nfunc (e *E[T]) D() {}"},
		{"a.ts", "import type {a} from 'b'; export * from './c'; /** d */ export class E { f() { require('g') } }"},
		{"a.py", "from . import a as b\nclass C:\n  def d(self):\n    '''e'''\n    __import__('f')"},
		{"a.rs", "use a::{b::*, c as d}; #[path = \"e\"] mod f; impl G { pub fn h() { crate::i::j!() } }"},
		{"A.java", "package a; import static b.C.*; public class A { void d() {} }"},
		{"a.kt", "package a\nimport b.C as D\nfun e() = 1"},
		{"A.cs", "using static A.B; namespace C { public class D { void E() {} } }"},
		{"a.rb", "require_relative 'a'\nmodule B\n  def self.c; end\nend"},
		{"a.php", "<?php namespace A; use B\\{C, D as E}; require __DIR__ . '/f.php'; function g() {}"},
		{"a.vue", "<template><a :b='c'>{{ d }}</a></template><script lang=ts src='./e'>import f from 'g'</script>"},
		{"a.svelte", "<script>import a from 'b'</script>{#await import('c')}<d e={f}/>{/await}"},
		{"a.astro", "---\nimport a from 'b'\n---\n{c && <script>import 'd'</script>}"},
		{"a.swift", "@testable import A\npublic struct B { func c() {} }"},
	}

	for i, seed := range seeds {
		f.Add(uint8(i), seed.text)
	}

	f.Fuzz(func(t *testing.T, language uint8, text string) {
		source := New().Parse(seeds[int(language)%len(seeds)].file, []byte(text))
		last := strings.Count(text, "\n") + 1
		for _, found := range source.Imports {
			if found.Line < 1 || found.Line > last {
				t.Fatalf("%+v lies outside the text", found)
			}
		}

		for _, found := range source.Symbols {
			if found.Line < 1 || found.Line > last {
				t.Fatalf("%+v lies outside the text", found)
			}
		}
	})
}
