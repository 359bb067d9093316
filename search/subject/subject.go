// Package subject reads what a rule, a task and a file are about, and how much a rule is an order.
// Most rules that a task needs share no word with it: a change to a test needs the rules on testing, whatever it tests.
// So a context ranks with these subjects beside the words.
//
// It knows English words and common file names. Start at ReadRule, OfTask and OfFile.
package subject

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Set is some subjects.
type Set uint64

// The subjects.
const (
	Go Set = 1 << iota
	Python
	JavaScript
	Ruby
	Rust
	JVM
	Swift
	C
	CSharp
	PHP
	Shell

	Tests
	Docs
	CI
	Dependencies
	Interface
	Translations
	Database
	// Delivery is what follows a change: commits, pull requests and releases.
	Delivery

	Fixes
	PublicAPI
	Features
	Generated
	Security
	Performance
	Errors
	Concurrency

	end
)

// The three families of subjects.
const (
	Languages = Tests - Go
	// Areas are parts of a project that have rules of their own.
	Areas = Fixes - Tests
	// Work is the kinds of change, which no file's name tells.
	Work = end - Fixes
)

// Has reports whether two sets share a subject.
func (s Set) Has(other Set) bool { return s&other != 0 }

// String lists the subjects' names.
func (s Set) String() string {
	var names []string
	for _, entry := range lexicon {
		if s.Has(entry.subject) {
			names = append(names, entry.name)
		}
	}
	return strings.Join(names, ", ")
}

// lexicon has the words that speak of each subject, and the endings of its files.
var lexicon = []struct {
	subject              Set
	name, words, endings string
}{
	{Go, "Go", "golang gofmt goroutine goroutines godoc gomock testify", "go"},
	{Python, "Python", "python pytest ruff pyright mypy asyncio django pydantic pep", "py pyi"},
	{JavaScript, "JavaScript", "javascript typescript eslint vitest jest react vue svelte jsx tsx tsconfig playwright",
		"js jsx ts tsx mjs cjs mts cts vue svelte astro"},
	{Ruby, "Ruby", "ruby rspec rubocop sorbet rails", "rb rbi rake erb"},
	{Rust, "Rust", "rust clippy rustfmt cargo crate crates", "rs"},
	{JVM, "Java or Kotlin", "java kotlin scala junit gradle maven jetpack javadoc", "java kt kts gradle scala"},
	{Swift, "Swift or Objective-C", "swift swiftui xctest objc", "swift m mm h"},
	{C, "C or C++", "c++ cpp clang cmake", "c h cc cpp hpp cxx"},
	{CSharp, "C#", "c# csharp dotnet nuget xunit", "cs csproj"},
	{PHP, "PHP", "php phpunit laravel symfony", "php"},
	{Shell, "shell scripts", "bash shellcheck", "sh bash zsh"},

	{Tests, "tests", "test tests testing spec specs mock mocks mocking fixture fixtures snapshot snapshots coverage " +
		"e2e flaky pytest vitest jest rspec playwright junit", "test snap"},
	{Docs, "documentation", "docs doc documentation markdown readme prose spelling document typo typos",
		"md mdx rst adoc"},
	{CI, "CI", "ci workflows", ""},
	{Dependencies, "dependencies", "dependency dependencies deps lockfile bump upgrade", "lock"},
	{Interface, "the user interface", "ui frontend css styling vue react svelte accessibility a11y button modal tailwind",
		"vue svelte astro tsx jsx css scss less html"},
	{Translations, "translations", "i18n l10n translation translations translate internationalization localization " +
		"localisation locale locales", "po pot xliff xcstrings"},
	{Database, "the database", "database migration migrations sql schema orm", "sql prisma"},
	{Delivery, "commits and releases", "commit commits committing pr prs pull push pushing branch branching reviewers " +
		"changelog changeset changesets release releases", ""},

	{Fixes, "bug fixes", "fix fixes fixing bug bugs bugfix regression crash", ""},
	{PublicAPI, "the public API", "api apis public breaking deprecate deprecated deprecation compatibility rename " +
		"remove drop", ""},
	{Features, "new features", "feat feature features functionality add adding new implement support", ""},
	{Generated, "generated code", "generated regenerate generate codegen", ""},
	{Security, "security", "security auth authentication secret secrets credentials untrusted sanitize", ""},
	{Performance, "performance", "performance perf optimize optimise speed slow faster benchmark benchmarks", ""},
	{Errors, "errors and logging", "error errors exception exceptions logging log logs", ""},
	{Concurrency, "concurrency", "concurrency concurrent thread threads race mutex async deadlock", ""},
}

// tables is built on first use, since most hooks never need it.
var tables = sync.OnceValues(func() (byWord, byEnding map[string]Set) {
	byWord = map[string]Set{}
	byEnding = map[string]Set{}
	for _, entry := range lexicon {
		for word := range strings.FieldsSeq(entry.words) {
			byWord[word] |= entry.subject
		}
		for ending := range strings.FieldsSeq(entry.endings) {
			byEnding[ending] |= entry.subject
		}
	}
	return byWord, byEnding
})

func ofWord(word string) Set {
	byWord, _ := tables()
	return byWord[word]
}

func ofEnding(ending string) Set {
	_, byEnding := tables()
	return byEnding[ending]
}

// wordsOf returns a text's words in lower case, without a final "'s". "C++", "C#" and "don't" are one word each.
func wordsOf(text string) []string {
	words := make([]string, 0, len(text)/5)
	for word := range strings.FieldsFuncSeq(strings.ToLower(strings.ReplaceAll(text, "’", "'")), endsWord) {
		if word = strings.Trim(strings.TrimSuffix(word, "'s"), "'"); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#' && r != '\''
}

// ofText returns every subject that a text speaks of.
func ofText(text string) Set { return ofParts(text, wordsOf(text), pathsIn(text)) }

// ofParts is ofText for a caller that has the text's words and paths already.
func ofParts(text string, words, paths []string) (subjects Set) {
	for i, word := range words {
		isInjection := word == "dependency" && i+1 < len(words) && words[i+1] == "injection"
		if !isInjection {
			subjects |= ofWord(word)
		}
	}

	if namesGo(text) {
		subjects |= Go
	}
	for _, name := range paths {
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 && len(name)-dot > 2 {
			subjects |= ofEnding(name[dot+1:]) & Languages
		}
	}
	return subjects
}

// namesGo tells the language from the verb by its capital, and by the word after it.
func namesGo(text string) bool {
	if !strings.Contains(text, "Go") {
		return false
	}

	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		isVerb := i+1 < len(words) && slices.Contains(
			[]string{"to", "ahead", "on", "back", "through", "for", "with", "into", "over", "and"}, words[i+1])
		if word == "Go" && !isVerb {
			return true
		}
	}
	return false
}

// pathsIn returns the words of a text that look like a file or a folder, without the slashes and wildcards around them.
func pathsIn(text string) (paths []string) {
	isPathLetter := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '/' || r == '_' || r == '-'
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isPathLetter(r) }) {
		word = strings.TrimRight(strings.TrimPrefix(word, "./"), ".")
		if name := strings.Trim(word, "/"); name != "" && strings.ContainsAny(word, "./") {
			paths = append(paths, name)
		}
	}
	return paths
}

// wordSet makes a set of the words of a list, on first use.
func wordSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}
