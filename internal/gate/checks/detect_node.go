package checks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"agent-kernel/internal/text/visible"
)

// nodeProject is a package.json at the root, with the packages of its workspace.
type nodeProject struct {
	survey
	manager  string
	packages []string
	notes    []string
}

// script is a package's way to do one kind of check.
type script struct {
	dir, name string
	// command runs it in dir. plain says that this takes no more than its name.
	command string
	plain   bool
	steps   []step
}

func (s survey) node() toolchain {
	declared, _, _ := strings.Cut(s.packageIn(".").PackageManager, "@")
	manager := cmp.Or(when(isPackageManager(declared), declared),
		when(s.has("pnpm-lock.yaml", "pnpm-workspace.yaml"), "pnpm"), when(s.has("yarn.lock"), "yarn"),
		when(s.has("bun.lock", "bun.lockb"), "bun"), "npm")
	n := &nodeProject{survey: s, manager: manager, packages: s.workspacePackages()}

	found := toolchain{
		typecheck: n.commands("typecheck", "type-check", "check-types", "check:types",
			"test:types", "test:typecheck", "tsc"),
		lint: n.commands(n.lintScripts()...),
		test: n.commands("test", "test:unit", "test:ci", "test:run"),
	}
	if len(found.typecheck) == 0 && s.has("tsconfig.json") && strings.Contains(s.text("package.json"), `"typescript"`) {
		found.typecheck = []string{n.installed() + "tsc --noEmit"}
	}
	found.notes = n.notes
	return found
}

// lintScripts returns the usual names, and then any other script of the root that is just a linter's command.
func (n *nodeProject) lintScripts() []string {
	names := []string{"lint", "lint:check", "lint:ci", "check:lint", "test:lint"}
	for _, name := range slices.Sorted(maps.Keys(n.packageIn(".").Scripts)) {
		steps := n.steps("npm run "+name, ".")
		if len(steps) == 1 && slices.Contains([]string{"eslint", "oxlint"}, steps[0][0]) && !steps[0].has("--init") {
			names = append(names, name)
		}
	}
	return names
}

// installed starts a program of the project's own, since a package runner would download one that is missing.
func (n *nodeProject) installed() string {
	return cmp.Or(when(n.manager == "yarn", "yarn "), "node_modules/.bin/")
}

// workspacePackages returns the folders of the workspace's packages, in order.
func (s survey) workspacePackages() (dirs []string) {
	// The patterns are a list, or a table with one. What is neither names no package.
	var listed struct{ Packages []string }
	_ = json.Unmarshal(s.packageIn(".").Workspaces, &listed.Packages)
	_ = json.Unmarshal(s.packageIn(".").Workspaces, &listed)
	_ = yaml.Unmarshal([]byte(s.text("pnpm-workspace.yaml")), &listed)

	isMember := func(dir string) (member bool) {
		for _, pattern := range listed.Packages {
			pattern, excludes := strings.CutPrefix(pattern, "!")
			if doublestar.MatchUnvalidated(path.Clean(pattern), dir) {
				if excludes {
					return false
				}
				member = true
			}
		}
		return member
	}

	if len(listed.Packages) == 0 {
		return nil
	}
	return slices.DeleteFunc(s.foldersWith("package.json"), func(dir string) bool { return !isMember(dir) })
}

// foldersWith returns the folders below the root that have a file, other than those of dependencies and test data.
func (s survey) foldersWith(file string) (dirs []string) {
	const maxDepth = 5
	_ = fs.WalkDir(os.DirFS(s.Root), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == "." {
			return nil //nolint:nilerr // a folder that cannot be read has nothing to check
		}
		if strings.HasPrefix(entry.Name(), ".") || strings.Count(dir, "/") >= maxDepth ||
			slices.Contains([]string{"node_modules", "vendor", "testdata", "target"}, entry.Name()) {
			return fs.SkipDir
		}
		if s.has(path.Join(dir, file)) {
			dirs = append(dirs, dir)
		}
		return nil
	})
	return dirs
}

// commands returns what does one kind of check for the root and for all packages. names are that kind's scripts, the
// best first.
func (n *nodeProject) commands(names ...string) (commands []string) {
	root, hasRoot := n.choose(".", names)
	if hasRoot {
		commands = append(commands, root.command)
	}
	if slices.ContainsFunc(root.steps, step.reachesPackages) {
		return commands
	}

	var own []script
	var covered []string
	for _, dir := range n.packages {
		chosen, found := n.choose(dir, names)
		switch {
		case !found:
		case hasRoot && sameTool(root, chosen):
			covered = append(covered, dir)
		default:
			own = append(own, chosen)
		}
	}

	if len(covered) > 0 {
		n.notes = append(n.notes, fmt.Sprintf("`%s` is taken to cover %s, whose scripts use the same tool.",
			root.command, visible.SomeOf(covered, 5)))
	}
	return append(commands, n.inPackages(own)...)
}

// sameTool reports whether the root's script runs the program that a package's ends with.
func sameTool(root, inPackage script) bool {
	return len(inPackage.steps) > 0 && slices.ContainsFunc(root.steps, func(s step) bool {
		return s[0] == inPackage.steps[len(inPackage.steps)-1][0]
	})
}

// choose returns the first of a package's scripts that ends by itself and changes no file.
func (n *nodeProject) choose(dir string, names []string) (chosen script, found bool) {
	scripts := n.packageIn(dir).Scripts
	rewriting := ""
	for _, name := range names {
		body := strings.TrimSpace(scripts[name])
		steps := n.steps(n.manager+" run "+name, dir)
		if body == "" || strings.Contains(body, "no test specified") || slices.ContainsFunc(steps, step.watches) {
			continue
		}
		if n.rewrites(steps) {
			rewriting = cmp.Or(rewriting, name)
			continue
		}

		// These would wait for changes for ever.
		runs := func(program string) bool {
			return slices.ContainsFunc(steps, func(s step) bool { return s[0] == program && s.has("test") })
		}
		before := when(runs("react-scripts") || runs("craco"), "CI=true ")
		after := when(runs("ng") && !strings.Contains(body, "watch"), when(n.manager == "npm", " --")+" --watch=false")
		return script{dir, name, before + n.manager + " run " + name + after, before+after == "", steps}, true
	}

	if rewriting == "" {
		return chosen, false
	}

	where := path.Join(dir, "package.json")
	if command := withoutFixing(scripts[rewriting]); command != "" && dir == "." {
		n.notes = append(n.notes, fmt.Sprintf("The script %q of %s rewrites files, so its linter is run without that.",
			rewriting, where))
		return script{dir: dir, command: n.installed() + command, steps: simpleCommands(command)}, true
	}
	n.notes = append(n.notes, fmt.Sprintf("Left out: the script %q of %s, which rewrites files.", rewriting, where))
	return chosen, false
}

// rewrites also looks at the packages' scripts that the steps start.
func (n *nodeProject) rewrites(steps []step) bool {
	for _, s := range steps {
		if s.rewrites() {
			return true
		}
		if !s.reachesPackages() {
			continue
		}

		for _, dir := range n.packages {
			for name := range n.packageIn(dir).Scripts {
				if s.has(name) && slices.ContainsFunc(n.steps("npm run "+name, dir), step.rewrites) {
					return true
				}
			}
		}
	}
	return false
}

// withoutFixing returns a script that is one linter's command without its flag for fixing, or "" for any other script.
func withoutFixing(body string) string {
	commands := simpleCommands(body)
	linters := []string{"eslint", "stylelint", "oxlint", "biome", "xo", "standard", "next"}
	if len(commands) != 1 || !slices.Contains(linters, strings.Fields(body)[0]) {
		return ""
	}

	words := slices.DeleteFunc(strings.Split(body, " "), func(word string) bool {
		return word == "--unsafe" || slices.Contains(rewritingFlags(), word)
	})
	if len(words) == len(strings.Split(body, " ")) {
		return "" // what rewrites is a script that runs before or after it
	}
	return strings.Join(words, " ")
}

// inPackages returns the commands that run the packages' scripts. Each package runs though another fails, or an old
// failure would hide a new one.
func (n *nodeProject) inPackages(scripts []script) (commands []string) {
	var names []string
	dirsByName := map[string][]string{}
	for _, s := range scripts {
		if !s.plain || (n.manager != "pnpm" && n.manager != "npm") {
			commands = append(commands, "cd "+quoted("./"+s.dir)+" && "+s.command)
			continue
		}
		if dirsByName[s.name] == nil {
			names = append(names, s.name)
		}
		dirsByName[s.name] = append(dirsByName[s.name], s.dir)
	}

	for _, name := range names {
		// Where all that have the script are wanted, none is named, so that a new package is checked too.
		all := !slices.ContainsFunc(n.packages, func(dir string) bool {
			return n.packageIn(dir).Scripts[name] != "" && !slices.Contains(dirsByName[name], dir)
		})

		var filters, workspaces string
		for _, dir := range dirsByName[name] {
			filters += " --filter " + quoted("./"+dir)
			workspaces += " --workspace " + quoted("./"+dir)
		}
		if all {
			filters, workspaces = " -r", " --workspaces --if-present"
		}

		if n.manager == "pnpm" {
			commands = append(commands, "pnpm"+filters+" --no-bail run "+name)
		} else {
			commands = append(commands, "npm run "+name+workspaces)
		}
	}
	return commands
}

// quoted makes a folder's name one word of a command.
func quoted(name string) string {
	word, err := syntax.Quote(name, syntax.LangPOSIX)
	if err != nil { // it has a control character, which sh takes as it is between single quotes
		return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return word
}
