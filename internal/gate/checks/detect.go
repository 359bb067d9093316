package checks

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/text/visible"
)

// toolchain is the checks of one language in a project. Any may be empty.
type toolchain struct {
	typecheck, lint, test []string
	// notes say what was left out, and why.
	notes []string
}

// single returns a toolchain with at most one command of each kind.
func single(typecheck, lint, test string) toolchain {
	list := func(command string) []string {
		if command == "" {
			return nil
		}
		return []string{command}
	}
	return toolchain{typecheck: list(typecheck), lint: list(lint), test: list(test)}
}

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

// detect fills the checks that are not set, and says what it left out. A Makefile's target stands for all languages;
// without one, each language adds its own.
func (s *Settings) detect() (notes []string) {
	project := survey{s}
	made := project.makefile()
	found := []toolchain{project.node(), project.python(), project.golang(), project.rust(), project.others()}
	notes = made.notes
	for _, t := range found {
		notes = append(notes, t.notes...)
	}

	slots := []struct {
		to     *string
		of     func(toolchain) []string
		wanted []string
	}{
		{to: &s.Typecheck, of: func(t toolchain) []string { return t.typecheck }},
		{to: &s.Lint, of: func(t toolchain) []string { return t.lint }},
		{to: &s.Test, of: func(t toolchain) []string { return t.test }},
	}

	var all []string
	for _, check := range s.Checks() {
		all = append(all, check.Command)
	}
	for i := range slots {
		slot := &slots[i]
		if *slot.to != "" {
			continue
		}

		slot.wanted = slot.of(made)
		if len(slot.wanted) == 0 {
			for _, t := range found {
				slot.wanted = append(slot.wanted, slot.of(t)...)
			}
		}
		all = append(all, slot.wanted...)
	}

	for _, slot := range slots {
		for _, command := range slot.wanted {
			at := slices.Index(all, command)
			others := slices.Delete(slices.Clone(all), at, at+1)
			if wider := project.alreadyRuns(others, command); wider != "" {
				notes = append(notes, fmt.Sprintf("Left out: `%s`, which `%s` runs already.", command, wider))
				all = others
			} else if *slot.to == "" {
				*slot.to = command
			} else {
				s.Commands = append(s.Commands, command)
			}
		}
	}
	return notes
}

// alreadyRuns returns the one among others that takes every step of a command, or "".
func (s survey) alreadyRuns(others []string, command string) string {
	steps := s.steps(command, ".")
	for _, other := range others {
		taken := s.steps(other, ".")
		isMissing := func(wanted step) bool { return !slices.ContainsFunc(taken, wanted.isDoneBy) }
		if len(steps) > 0 && !slices.ContainsFunc(steps, isMissing) {
			return other
		}
	}
	return ""
}

// isDoneBy reports whether another step makes this one needless. tsc checks the same types whether or not it emits.
func (s step) isDoneBy(other step) bool {
	return slices.Equal(s, other) || (s.String() == "tsc --noEmit" && other.String() == "tsc")
}

func (s survey) makefile() toolchain {
	text := s.makefileText()
	var notes []string
	target := func(names ...string) string {
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^` + name + `[ \t]*:($|[^=:])`).MatchString(text) {
				continue
			}
			if !slices.ContainsFunc(s.steps("make "+name, "."), step.rewrites) {
				return "make " + name
			}
			notes = append(notes, fmt.Sprintf("Left out: `make %s`, which rewrites files.", name))
		}
		return ""
	}

	made := single(target("typecheck", "type-check", "vet"), target("lint", "lint-check"), target("test", "tests"))
	made.notes = notes
	return made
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

	// Ruff's settings can have it fix what it finds.
	fixes := regexp.MustCompile(`(?m)^fix(-only)?\s*=\s*true`).MatchString(text + s.text("ruff.toml", ".ruff.toml"))
	ruff := "ruff check " + when(fixes, "--no-fix --no-fix-only ") + "."

	return single(
		cmp.Or(uses("mypy", "mypy .", "mypy.ini", ".mypy.ini"), uses("pyright", "pyright", "pyrightconfig.json")),
		cmp.Or(uses("ruff", ruff, "ruff.toml", ".ruff.toml"), uses("flake8", "flake8", ".flake8")),
		cmp.Or(uses("pytest", "pytest", "pytest.ini", "conftest.py"),
			when(s.has("manage.py"), runner+"python3 manage.py test"),
			when(strings.Contains(written, "TestCase") && !strings.Contains(written, "pytest"),
				runner+"python3 -m unittest discover -s "+folder),
			// As a module it finds the code of a project that has no settings for it.
			when(len(tests) > 0 || s.has("tests"), runner+"python3 -m pytest")),
	)
}

func (s survey) golang() toolchain {
	// ./... stops at the edge of a module, so each one of a workspace is named.
	var patterns []string
	if work, err := modfile.ParseWork("go.work", []byte(s.text("go.work")), nil); err == nil {
		for _, use := range work.Use {
			if fs.ValidPath(path.Clean(use.Path)) {
				patterns = append(patterns, quoted("./"+path.Join(use.Path, "...")))
			}
		}
	}

	var notes []string
	if len(patterns) == 0 && s.has("go.mod") {
		patterns = []string{"./..."}
		if modules := s.foldersWith("go.mod"); len(modules) > 0 {
			notes = append(notes, "`./...` does not reach the Go modules in "+visible.SomeOf(modules, 5)+
				": add their checks to `commands`.")
		}
	}
	if len(patterns) == 0 {
		return toolchain{}
	}

	packages := strings.Join(patterns, " ")
	lint := "golangci-lint run" + when(s.has("go.work"), " "+packages)
	found := single("go vet "+packages, when(s.has(".golangci.yml", ".golangci.yaml", ".golangci.toml"), lint),
		"go test "+packages)
	found.notes = notes
	return found
}

func (s survey) rust() toolchain {
	if !s.has("Cargo.toml") {
		return toolchain{}
	}

	// Without the flag, one crate's old failure would hide a new one in the next.
	const test = "cargo test --workspace --no-fail-fast"
	if s.has("clippy.toml", ".clippy.toml") {
		return single("", "cargo clippy --workspace --all-targets", test) // it does all that `cargo check` does
	}
	return single("cargo check --workspace --all-targets", "", test)
}

func (s survey) others() toolchain {
	return single("", when(s.has(".rubocop.yml"), "bundle exec rubocop"), cmp.Or(
		when(s.has("gradlew"), "./gradlew test"), when(s.has("mvnw"), "./mvnw -q test"),
		when(s.has("pom.xml"), "mvn -q test"),
		when(s.has(".rspec"), "bundle exec rspec"), when(s.has("phpunit.xml", "phpunit.xml.dist"),
			"vendor/bin/phpunit"),
		when(s.has("mix.exs"), "mix test"), when(s.has("Package.swift"), "swift test"),
		when(s.has("deno.json"), "deno test")))
}
