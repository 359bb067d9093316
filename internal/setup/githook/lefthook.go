package githook

import (
	"path/filepath"
	"strconv"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/project"
)

const lefthookSign = "call_lefthook"

// lefthooks returns a manager for each of lefthook's settings files, since its versions differ in which one they read.
func lefthooks(c project.Checkout, hook hookFile) (found []manager) {
	paths := lefthookFiles(c, "lefthook")
	if len(paths) == 0 {
		paths = lefthookFiles(c, "lefthook-local")
	}

	for _, path := range paths {
		// Given its first pre-commit command, lefthook would push the user's own hook aside.
		if mentions(textOf(path), hookName) || !hasUsersOwn(hook) || strings.Contains(textOf(hook.path), lefthookSign) {
			found = append(found, lefthookAt(path))
		}
	}
	return found
}

func lefthookFiles(c project.Checkout, name string) (paths []string) {
	for _, prefix := range []string{"", ".", ".config/"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if path := filepath.Join(c.Root, prefix+name+extension); fspath.Exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func lefthookAt(path string) manager {
	command := userfile.Path{hookName, "commands", "agent-kernel"}
	m := manager{name: "lefthook", path: path, sign: lefthookSign}

	switch filepath.Ext(path) {
	case ".toml":
		m.put = func(file *userfile.File, b userfile.Block, lines string) error {
			return file.PutTable(atEnd(b), command, "["+strings.Join(command, ".")+"]\nrun = "+strconv.Quote(lines))
		}
		m.remove = func(file *userfile.File, b userfile.Block) error { return file.RemoveTable(atEnd(b), command) }
	case ".json", ".jsonc":
		m.put = func(file *userfile.File, _ userfile.Block, lines string) error {
			return editJSON(file, func(j *userfile.JSON) error { return j.Set(command.Key("run"), lines) })
		}
		m.remove = func(file *userfile.File, _ userfile.Block) error {
			return editJSON(file, func(j *userfile.JSON) error { return j.Remove(command) })
		}
	default:
		m.put = func(file *userfile.File, b userfile.Block, lines string) error {
			return file.PutMember(b, command, "run: |\n  "+strings.ReplaceAll(lines, "\n", "\n  "))
		}
		m.remove = func(file *userfile.File, b userfile.Block) error { return file.RemoveMember(b, command) }
	}
	return m
}

// atEnd turns a script's block into one for a settings file.
func atEnd(b userfile.Block) userfile.Block {
	return userfile.Block{Start: b.Start, End: b.End, Repair: b.Repair}
}

func editJSON(file *userfile.File, change func(*userfile.JSON) error) error {
	j, err := file.JSON()
	if err != nil {
		return err
	}
	return change(j)
}
