package scan

import (
	"path"
	"slices"
	"strings"
)

// Language is the language of a source file.
type Language string

// The languages.
const (
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Vue        Language = "vue"
	Svelte     Language = "svelte"
	Astro      Language = "astro"
	Python     Language = "python"
	Go         Language = "go"
	Rust       Language = "rust"
	Java       Language = "java"
	Kotlin     Language = "kotlin"
	CSharp     Language = "csharp"
	Ruby       Language = "ruby"
	PHP        Language = "php"
	Swift      Language = "swift"
)

// LanguageOf returns the language that a file's name stands for, or "" if it is not source code.
func LanguageOf(file string) Language {
	switch strings.ToLower(path.Ext(file)) {
	case ".js", ".mjs", ".cjs", ".jsx":
		return JavaScript
	case ".ts", ".tsx", ".mts", ".cts":
		return TypeScript
	case ".vue":
		return Vue
	case ".svelte":
		return Svelte
	case ".astro":
		return Astro
	case ".py", ".pyi":
		return Python
	case ".go":
		return Go
	case ".rs":
		return Rust
	case ".java":
		return Java
	case ".kt", ".kts":
		return Kotlin
	case ".cs":
		return CSharp
	case ".rb":
		return Ruby
	case ".php":
		return PHP
	case ".swift":
		return Swift
	}
	return ""
}

// IsTest reports whether a file holds tests, by the customs of its language.
func IsTest(file string) bool {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	folders := strings.Split(path.Dir(file), "/")
	under := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}

	switch LanguageOf(file) {
	case Go:
		return strings.HasSuffix(name, "_test")
	case JavaScript, TypeScript, Vue, Svelte, Astro:
		return hasSuffix(name, ".test", ".spec", ".test-d", ".cy", "-spec") ||
			under("test", "tests", "__tests__", "__mocks__", "e2e", "cypress")
	case Python:
		return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test") || name == "conftest" ||
			name == "tests" || under("tests") || folders[0] == "test"
	case Rust:
		return name == "tests" || under("tests", "benches")
	case Java, Kotlin:
		if at := slices.Index(folders, "src"); at >= 0 && at+1 < len(folders) {
			set := folders[at+1]
			if set == "main" || hasSuffix(set, "Main") {
				return false
			}
			if set == "it" || strings.HasPrefix(set, "test") || hasSuffix(set, "Test") {
				return true
			}
		}
		return under("test", "tests")
	case Ruby:
		return hasSuffix(name, "_spec", "_test") || folders[0] == "test" || under("spec")
	case CSharp, PHP, Swift:
		return hasSuffix(name, "Test", "Tests") || under("test", "tests") ||
			slices.ContainsFunc(folders, func(folder string) bool { return hasSuffix(folder, "Tests", ".Test") })
	}

	return false
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
