package githook

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/project"
)

const simpleName = "simple-git-hooks"

// simpleGitHooks returns the manager for the first of the files that simple-git-hooks looks for.
func simpleGitHooks(c project.Checkout) []manager {
	for _, extensions := range [][]string{{".cjs", ".js", ".mjs"}, {".json"}} {
		for _, prefix := range []string{".", ""} {
			for _, extension := range extensions {
				if path := filepath.Join(c.Root, prefix+simpleName+extension); fspath.Exists(path) {
					return simpleGitHooksAt(path, nil, []byte(textOf(path)))
				}
			}
		}
	}

	path := filepath.Join(c.Root, "package.json")
	var manifest map[string]json.RawMessage
	if json.Unmarshal([]byte(textOf(path)), &manifest) != nil || manifest[simpleName] == nil {
		return nil
	}
	return simpleGitHooksAt(path, userfile.Path{simpleName}, manifest[simpleName])
}

// simpleGitHooksAt returns the manager for settings that stand at a place in a file, unless they leave the hook alone.
func simpleGitHooksAt(path string, place userfile.Path, content []byte) []manager {
	m := manager{name: simpleName, path: path}

	var settings map[string]any
	if json.Unmarshal(content, &settings) != nil {
		return []manager{m}
	}

	preserved, _ := settings["preserveUnused"].([]any)
	if settings[hookName] == nil && (settings["preserveUnused"] == true || slices.Contains(preserved, any(hookName))) {
		return nil
	}

	m.put = func(file *userfile.File, b userfile.Block, lines string) error {
		return editCommand(file, place.Key(hookName), b, b.Start+"\n"+lines+"\n"+b.End)
	}
	m.remove = func(file *userfile.File, b userfile.Block) error {
		return editCommand(file, place.Key(hookName), b, "")
	}
	return []manager{m}
}

// editCommand makes ours the block of a script that is a JSON string, or takes the block out if ours is empty.
// It works on the string as it is written, so that the user's escapes stay.
func editCommand(file *userfile.File, key userfile.Path, b userfile.Block, ours string) error {
	return editJSON(file, func(j *userfile.JSON) error {
		var written json.RawMessage
		if !j.Get(key, &written) {
			if ours == "" {
				return nil
			}
			return j.Set(key, ours)
		}
		if written[0] != '"' {
			return fmt.Errorf("%s in %s is not a command: repair it and run this again", key, file.Path())
		}

		before, rest, _ := strings.Cut(string(written[1:len(written)-1]), b.Start)
		_, after, hasBlock := strings.Cut(rest, b.End)
		if !hasBlock {
			before, after = "", `\n`+string(written[1:len(written)-1])
		}

		switch {
		case ours != "":
			return j.Set(key, json.RawMessage(`"`+before+strings.Trim(strconv.Quote(ours), `"`)+after+`"`))
		case before+after == "":
			return j.Remove(key)
		}
		return j.Set(key, json.RawMessage(`"`+before+strings.TrimPrefix(after, `\n`)+`"`))
	})
}
