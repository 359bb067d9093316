package checks

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"agent-kernel/internal/file/textfile"
)

// toolchain is the checks of one language in a project. Any may be empty.
type toolchain struct{ typecheck, lint, test string }

// survey looks at the files at a project's root. It runs nothing.
type survey struct{ *Settings }

func (s survey) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(s.Path(name))
		return err == nil
	})
}

func (s survey) text(names ...string) (all string) {
	for _, name := range names {
		text, _ := textfile.Read(s.Path(name), maxNoteBytes) // a file that is missing says nothing
		all += text + "\n"
	}
	return all
}

func when(holds bool, command string) string {
	if holds {
		return command
	}
	return ""
}

// detect fills the checks that are not set. A Makefile's target stands for all languages; without one, each language
// adds its own.
func (s *Settings) detect() {
	project := survey{s}
	made := project.makefile()
	found := []toolchain{project.node(), project.python(), project.golang(), project.rust(), project.others()}

	for _, slot := range []struct {
		to *string
		of func(toolchain) string
	}{
		{&s.Typecheck, func(t toolchain) string { return t.typecheck }},
		{&s.Lint, func(t toolchain) string { return t.lint }},
		{&s.Test, func(t toolchain) string { return t.test }},
	} {
		*slot.to = cmp.Or(*slot.to, slot.of(made))
		if *slot.to != "" {
			continue
		}

		for _, t := range found {
			if command := slot.of(t); *slot.to == "" {
				*slot.to = command
			} else if command != "" {
				s.Commands = append(s.Commands, command)
			}
		}
	}
}

func (s survey) makefile() toolchain {
	text := s.text("GNUmakefile", "Makefile", "makefile")
	target := func(names ...string) string {
		for _, name := range names {
			if regexp.MustCompile(`(?m)^` + name + `[ \t]*:($|[^=:])`).MatchString(text) {
				return "make " + name
			}
		}
		return ""
	}

	return toolchain{target("typecheck", "type-check", "vet"), target("lint"), target("test", "tests")}
}

func (s survey) node() toolchain {
	var manifest struct {
		Scripts        map[string]string
		PackageManager string
	}
	text := s.text("package.json")
	_ = json.Unmarshal([]byte(text), &manifest) // it goes on past a script that is no text, as comments may be
	declared, _, _ := strings.Cut(manifest.PackageManager, "@")
	manager := cmp.Or(when(slices.Contains([]string{"pnpm", "yarn", "bun", "npm"}, declared), declared),
		when(s.has("pnpm-lock.yaml"), "pnpm"), when(s.has("yarn.lock"), "yarn"),
		when(s.has("bun.lock", "bun.lockb"), "bun"), "npm")

	script := func(names ...string) string {
		for _, name := range names {
			body := " " + manifest.Scripts[name] + " "
			says := func(words ...string) bool {
				return slices.ContainsFunc(words, func(word string) bool {
					return strings.Contains(body, " "+word+" ")
				})
			}

			if strings.TrimSpace(body) != "" && !strings.Contains(body, "no test specified") &&
				!says("--watch", "--watchAll", "vitest watch") {
				// These would wait for changes for ever.
				return when(says("react-scripts test", "craco test"), "CI=true ") + manager + " run " + name +
					when(says("ng test") && !strings.Contains(body, "watch"),
						when(manager == "npm", " --")+" --watch=false")
			}
		}
		return ""
	}

	// The installed program, since a package runner would download one that is missing.
	tsc := when(s.has("tsconfig.json") && strings.Contains(text, `"typescript"`),
		cmp.Or(when(manager == "yarn", "yarn "), "node_modules/.bin/")+"tsc --noEmit")
	return toolchain{
		cmp.Or(script("typecheck", "type-check", "check-types", "check:types", "tsc"), tsc),
		script("lint"),
		script("test", "test:unit", "test:ci"),
	}
}

func (s survey) python() toolchain {
	folder := cmp.Or(when(s.has("tests"), "tests"), when(s.has("test"), "test"), ".")
	tests, _ := fs.Glob(os.DirFS(s.Root), path.Join(folder, "test_*.py")) // the pattern is sound
	if len(tests) == 0 && !s.has("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini",
		"tox.ini", "manage.py") {
		return toolchain{}
	}

	text := s.text("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
	runner := cmp.Or(when(s.has("uv.lock"), "uv run "), when(s.has("poetry.lock"), "poetry run "),
		when(s.has(".venv/bin"), ".venv/bin/"))
	uses := func(tool, command string, files ...string) string {
		return when(regexp.MustCompile(`\b`+tool+`\b`).MatchString(text) || s.has(files...), runner+command)
	}
	written := s.text(tests[:min(len(tests), 20)]...)

	return toolchain{
		cmp.Or(uses("mypy", "mypy .", "mypy.ini", ".mypy.ini"), uses("pyright", "pyright", "pyrightconfig.json")),
		cmp.Or(uses("ruff", "ruff check .", "ruff.toml", ".ruff.toml"), uses("flake8", "flake8", ".flake8")),
		cmp.Or(uses("pytest", "pytest", "pytest.ini", "conftest.py"),
			when(s.has("manage.py"), runner+"python3 manage.py test"),
			when(strings.Contains(written, "TestCase") && !strings.Contains(written, "pytest"),
				runner+"python3 -m unittest discover -s "+folder),
			// As a module it finds the code of a project that has no settings for it.
			when(len(tests) > 0 || s.has("tests"), runner+"python3 -m pytest")),
	}
}

func (s survey) golang() toolchain {
	if !s.has("go.mod") {
		return toolchain{}
	}
	return toolchain{
		"go vet ./...",
		when(s.has(".golangci.yml", ".golangci.yaml", ".golangci.toml"), "golangci-lint run"),
		"go test ./...",
	}
}

func (s survey) rust() toolchain {
	if !s.has("Cargo.toml") {
		return toolchain{}
	}
	return toolchain{
		"cargo check --workspace --all-targets",
		when(s.has("clippy.toml", ".clippy.toml"), "cargo clippy --workspace"),
		"cargo test --workspace",
	}
}

func (s survey) others() toolchain {
	return toolchain{lint: when(s.has(".rubocop.yml"), "bundle exec rubocop"), test: cmp.Or(
		when(s.has("gradlew"), "./gradlew test"), when(s.has("mvnw"), "./mvnw -q test"),
		when(s.has("pom.xml"), "mvn -q test"),
		when(s.has(".rspec"), "bundle exec rspec"), when(s.has("phpunit.xml", "phpunit.xml.dist"),
			"vendor/bin/phpunit"),
		when(s.has("mix.exs"), "mix test"), when(s.has("Package.swift"), "swift test"),
		when(s.has("deno.json"), "deno test"))}
}
