package ban

import (
	"path"
	"strings"
	"unicode"
)

const (
	packageManagers = "npm npx yarn pnpm bun bunx pip pipx pipenv poetry conda uv"
	// plainPrograms are known as programs even without backquotes, because they are no English words.
	plainPrograms = packageManagers + " git gh sudo docker docker-compose podman kubectl terraform tofu pulumi cargo " +
		"rustup gradle gradlew mvn xcodebuild dotnet pytest tox mypy pyright ruff flake8 pylint isort jest vitest mocha " +
		"tsc eslint prettier biome webpack ts-node tsx deno rspec rubocop phpunit gofmt golangci-lint curl wget grep sed " +
		"awk rm rsync scp ssh chmod chown apt apt-get brew psql mysql prisma alembic gcloud cmake bazel pkill killall"
	// quotedPrograms are programs if they stand between backquotes.
	quotedPrograms = "make go python node ruby gem bundle rails rake php composer swift pod java helm aws az black " +
		"playwright cypress vite turbo nx lerna just cat find ls cd mv cp kill head tail rg ninja mix flutter dart " +
		"pre-commit hatch pdm bash sh perl"
	// subcommands may follow a program's name in prose.
	subcommands = "install i ci add remove uninstall update upgrade publish run exec dlx x test build start init create " +
		"link audit push pull commit amend rebase reset merge stash checkout switch clean restore tag apply destroy delete " +
		"deploy migrate compose up down prune system db fmt freeze sync why list ls info view outdated"
	// libraries are known as packages even without backquotes.
	libraries = "lodash underscore ramda jquery axios moment dayjs luxon bluebird enzyme sinon chai redux mobx " +
		"styled-components node-fetch numpy pandas scipy matplotlib tensorflow pytz httpx urllib3 unittest argparse " +
		"pickle pydantic sqlalchemy logrus testify gorm anyhow lombok"
	// sharedBranches are known as branches wherever a rule speaks of pushing to them.
	sharedBranches  = "main master trunk develop dev staging production release stable"
	styleExtensions = ".css .scss .sass .less .styl .vue .svelte .astro .html"
	// everydayNames stand for so many things in code that none can be forbidden.
	everydayNames = "type log data name value id key string error err if for this self true false True False None " +
		"return new default test result index"
	// builtIns are not the methods of the same name: model.eval() is no eval().
	builtIns       = "any all eval exec print open input fetch require assert alert exit len map filter"
	fileExtensions = ".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte .py .pyi .rb .go .rs .java .kt .kts .swift .c .h .cc " +
		".cpp .hpp .cs .php .sh .sql .css .scss .html .md .mdx .txt .rst .json .jsonc .yaml .yml .toml .ini .cfg .conf .xml " +
		".lock .sum .mod .env .proto .snap .gradle .properties .csv .png .svg .rbi .pbxproj .tf .po .com .org .io .net .dev"
)

func isProgram(word string) bool {
	name := programName(word)
	return oneOf(name, plainPrograms) || oneOf(name, quotedPrograms)
}

// looksLikeCommand reports whether a quoted text is a command, whatever is said of it.
func looksLikeCommand(text string) bool {
	words := strings.Fields(strings.TrimPrefix(text, "$ "))
	switch {
	case len(words) == 0:
		return false
	case strings.HasPrefix(words[0], "--"):
		return true
	case !couldBeCommand(text):
		return false
	case isProgram(words[0]):
		return !strings.Contains(words[0], "/") || strings.Contains(words[0], "bin/") || words[0][0] == '.'
	}
	return len(words) > 1 && (strings.HasPrefix(words[0], "./") || strings.Contains(text, " --") || isFlag(words[1]))
}

// couldBeCommand reports whether a text is a command if a rule speaks of running it.
func couldBeCommand(text string) bool {
	program, _, _ := strings.Cut(strings.TrimPrefix(text, "$ "), " ")
	return program != "" && !isFlag(program) && !unicode.IsUpper(rune(program[0])) &&
		!strings.ContainsAny(program, "=:@#<") && !strings.ContainsAny(text, "()") && !strings.Contains(text, " = ")
}

func looksLikePath(text string) bool {
	if strings.ContainsAny(text, " ()<>=\"'") || strings.HasPrefix(text, "//") || oneOf(text, "process.env import.meta.env") {
		return false
	}
	return strings.Contains(text, "/") || oneOf(path.Ext(text), fileExtensions) || strings.HasPrefix(text, ".env") ||
		strings.HasPrefix(text, "*.") || oneOf(text, "Makefile Dockerfile Gemfile .gitignore node_modules")
}

// isDistinctive reports whether a text can only be one thing in code, unlike a plain word such as class or Error.
func isDistinctive(text string) bool {
	if len(text) < 2 {
		return false
	}
	hasInnerCapital := strings.ContainsFunc(text[1:], unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
	return hasInnerCapital || strings.ContainsAny(text, "._(@#!<") || strings.Contains(text, "::")
}

// extensionsOf returns the extensions of a language's files, or "" if the word names no language.
func extensionsOf(word string) string {
	const typeScript = ".ts .tsx .mts .cts .vue .svelte .astro"

	switch word {
	case "TypeScript", "Typescript", "typescript", "JavaScript", "Javascript", "javascript":
		return typeScript + " .js .jsx .mjs .cjs .html"
	case "Python", "python":
		return ".py .pyi .ipynb"
	case "Go", "Golang":
		return ".go"
	case "Rust":
		return ".rs"
	case "Ruby":
		return ".rb .rake .erb"
	case "Swift":
		return ".swift"
	case "Java", "Kotlin":
		return ".java .kt .kts"
	case "PHP":
		return ".php"
	case "C++":
		return ".cpp .cc .cxx .hpp .h"
	}
	return ""
}
