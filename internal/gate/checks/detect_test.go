package checks

import (
	"strings"
	"testing"
)

func TestDetectedTestsCanRunAndEnd(t *testing.T) {
	type files = map[string]string

	scripts := func(body string) files { return files{"package.json": `{"scripts": {` + body + `}}`} }
	for _, c := range []struct {
		files files
		want  string
	}{
		{scripts(`"//": ["a comment"], "test": "jest"`), "npm run test"},
		{scripts(`"test": "jest --watchAll", "test:ci": "jest"`), "npm run test:ci"},
		{scripts(`"test": "react-scripts test"`), "CI=true npm run test"},
		{scripts(`"test": "ng test"`), "npm run test -- --watch=false"},
		{scripts(`"test": "ng test --watch=false"`), "npm run test"},
		{files{"tests/test_a.py": "class A(unittest.TestCase): pass"}, "python3 -m unittest discover -s tests"},
		{files{"test_a.py": "def test_a(): pass"}, "python3 -m pytest"},
		{files{"requirements.txt": "pytest-cov\ntrufflehog\nmypy_extensions"}, "pytest"},
		{files{"manage.py": "", "tests/test_a.py": "class A(TestCase): pass"}, "python3 manage.py test"},
	} {
		s := project(t, "")
		for name, text := range c.files {
			write(t, s, name, text, 0)
		}
		s.detect()
		if len(s.Checks()) != 1 || s.Test != c.want {
			t.Errorf("%v: %v", c.files, s.Checks())
		}
	}
}

// detected returns the commands and the notes of a project with these files.
func detected(t *testing.T, files map[string]string) (commands, notes string) {
	s := project(t, "")
	for name, text := range files {
		write(t, s, name, text, 0)
	}
	notes = strings.Join(s.detect(), "\n")

	var all []string
	for _, check := range s.Checks() {
		all = append(all, check.Command)
	}
	return strings.Join(all, "; "), notes
}

type detection struct {
	files      map[string]string
	want, note string
}

func expectDetected(t *testing.T, cases []detection) {
	t.Helper()
	for _, c := range cases {
		if commands, notes := detected(t, c.files); commands != c.want || !strings.Contains(notes, c.note) {
			t.Errorf("%v:\n%s\n%s", c.files, commands, notes)
		}
	}
}

func withScripts(body string) map[string]string {
	return map[string]string{"package.json": `{"scripts": {` + body + `}}`}
}

func TestNoCheckRewritesFiles(t *testing.T) {
	const note = "rewrites files"
	expectDetected(t, []detection{
		{withScripts(`"lint": "eslint . --fix", "test": "vitest run"`), "node_modules/.bin/eslint .; npm run test", note},
		{withScripts(`"lint": "eslint . --fix", "lint:check": "eslint ."`), "npm run lint:check", ""},
		{withScripts(`"lint": "run-s lint:*", "lint:a": "tslint", "lint:b": "prettier -w ."`), "", note},
		{withScripts(`"lint": "npm run style -- --fix", "style": "stylelint ."`), "", note},
		{withScripts(`"pretest": "npx prettier --write .", "test": "jest"`), "", note},
		{withScripts(`"test": "jest -u"`), "", note},
		{withScripts(`"test": "jest -w 2", "lint": "eslint . --fix-dry-run"`), "npm run lint; npm run test", ""},
		{map[string]string{"Makefile": "lint: fmt\n\tstaticcheck\nfmt:\n\t@$(GO) fmt ./...\n"}, "", note},
		{map[string]string{"Makefile": "lint:\n\tblack --check .\nfmt:\n\tblack .\n"}, "make lint", ""},
		{map[string]string{"pyproject.toml": "[tool.ruff]\nfix = true\n"}, "ruff check --no-fix --no-fix-only .", ""},
	})
}

func TestNoCheckRunsTwice(t *testing.T) {
	const note = "runs already"
	expectDetected(t, []detection{
		{withScripts(`"lint": "eslint .", "test": "npm run lint && jest"`), "npm run test", note},
		{withScripts(`"lint": "tsc", "typecheck": "npx tsc"`), "npm run lint", note},
		{withScripts(`"lint": "eslint .", "test": "eslint src && npm test"`), "npm run lint; npm run test", ""},
		{map[string]string{"go.mod": "module a", "Makefile": "test: lint\n\tgo test ./...\nlint:\n\tgo vet ./...\n"},
			"make test", note},
		{map[string]string{"Cargo.toml": "", "clippy.toml": ""},
			"cargo clippy --workspace --all-targets; cargo test --workspace --no-fail-fast", ""},
	})
}

func TestAWorkspacesPackagesAreCovered(t *testing.T) {
	workspace := func(root string, more ...string) map[string]string {
		files := map[string]string{
			"package.json":                root,
			"packages/site/package.json":  `{"scripts": {"test": "vitest run", "lint": "eslint ."}}`,
			"packages/a b/package.json":   `{"scripts": {"lint": "eslint . --fix"}}`,
			"examples/other/package.json": `{"scripts": {"typecheck": "tsc"}}`,
		}
		for i := 0; i < len(more); i += 2 {
			files[more[i]] = more[i+1]
		}
		return files
	}
	const listed = `{"workspaces": ["packages/*"], `

	expectDetected(t, []detection{
		{workspace(`{}`, "pnpm-workspace.yaml", "packages:\n  - packages/*\n"),
			"pnpm --filter ./packages/site --no-bail run lint; pnpm -r --no-bail run test", "packages/a b/package.json"},
		{workspace(`{}`, "pnpm-workspace.yaml", "packages: ['packages/**', '!**/a b']"),
			"pnpm -r --no-bail run lint; pnpm -r --no-bail run test", ""},
		{workspace(listed + `"private": true}`),
			"npm run lint --workspace ./packages/site; npm run test --workspaces --if-present", ""},
		{workspace(`{"workspaces": {"packages": ["./packages/*"]}}`, "yarn.lock", "",
			"packages/a b/package.json", `{"scripts": {"test": "jest"}}`),
			"cd ./packages/site && yarn run lint; cd './packages/a b' && yarn run test; cd ./packages/site && yarn run test", ""},
		{workspace(listed + `"scripts": {"test": "turbo run test", "lint": "turbo run lint"}}`),
			"npm run lint --workspace ./packages/site; npm run test", "rewrites files"},
		{workspace(listed + `"scripts": {"test": "vitest run", "lint": "eslint ."}}`),
			"npm run lint; npm run test", "taken to cover packages/site"},
		{map[string]string{"go.work": "go 1.22\nuse (\n.\n./b\n)\n"}, "go vet ./... ./b/...; go test ./... ./b/...", ""},
		{map[string]string{"go.mod": "module a", "b/go.mod": "module b"}, "go vet ./...; go test ./...", "modules in b"},
	})
}
