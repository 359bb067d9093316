package subject

import (
	"path"
	"slices"
	"strings"
)

// OfFile returns the language and areas of a file or folder, by its path from the project's root.
func OfFile(file string) Set {
	name := path.Base(file)
	ending := path.Ext(name)
	subjects := ofEnding(strings.ToLower(strings.TrimPrefix(ending, ".")))

	for _, word := range wordsOf(file) {
		switch word {
		case "test", "tests", "spec", "specs", "e2e", "fixtures", "testdata", "conftest":
			subjects |= Tests
		case "docs":
			subjects |= Docs
		case "ui", "components", "views":
			subjects |= Interface
		case "i18n", "l10n", "locale", "locales", "translations":
			subjects |= Translations
		case "migrations", "migrate", "db":
			subjects |= Database
		}
	}

	stem := strings.TrimSuffix(name, ending)
	if slices.ContainsFunc([]string{"Test", "Tests", "Spec"}, func(s string) bool { return strings.HasSuffix(stem, s) }) {
		subjects |= Tests
	}
	if name == "strings.xml" {
		subjects |= Translations
	}
	if isManifest(name) {
		subjects |= Dependencies
	}
	if isPipeline(file) {
		subjects |= CI
	}
	if lower := strings.ToLower(file); strings.Contains(lower, "changelog") || strings.Contains(lower, "changeset") {
		subjects = subjects&^Docs | Delivery
	}
	return subjects
}

func isManifest(name string) bool {
	switch name {
	case "package.json", "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "go.mod", "go.sum", "Cargo.toml",
		"pyproject.toml", "Gemfile", "pom.xml", "libs.versions.toml", "composer.json", "Package.swift", "Podfile":
		return true
	}
	return strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt")
}

func isPipeline(file string) bool {
	places := []string{".github/workflows", ".github/actions", ".circleci", ".gitlab-ci", ".buildkite", "Jenkinsfile"}
	return file == ".github" || slices.ContainsFunc(places, func(place string) bool {
		return strings.HasPrefix(file, place)
	})
}
