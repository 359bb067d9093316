package guard

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/ban"
)

// A deed is one thing that a tool would do, and where: a command in a folder, or a change to a file.
type deed struct {
	action *ban.Action
	// dir is "" where a command's folder is not known.
	dir   string
	words []string
	file  string
}

// deedsOfTool returns what the event's tool would do.
func deedsOfTool(call *session.Call) (deeds []deed) {
	tool := call.Event.Tool
	if tool.Action == host.Shell {
		return deedsOfCommand(BuiltInVerdict(call))
	}
	if tool.Action != host.Edit {
		return nil
	}

	// The edits of one file count together, so that code which only moves is not new.
	edits := map[string][]host.File{}
	for _, file := range tool.Files {
		path := fspath.Real(call.Absolute(file.Path))
		edits[path] = append(edits[path], file)
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		deeds = append(deeds, deedOfEdits(path, edits[path]))
	}
	return deeds
}

func deedOfEdits(path string, edits []host.File) deed {
	var before, after strings.Builder
	for _, edit := range edits {
		edit = inWholeLines(path, edit)
		before.WriteString(edit.Old + "\n")
		after.WriteString(edit.New + "\n")
	}

	return writing(path, after.String(), func() string {
		if len(edits) == 1 && edits[0].Old == "" { // the whole file is written anew
			return presentText(path)
		}
		return before.String()
	})
}

// deedsOfCommand returns what a command line would run, and the files that it would change, with any text
// that it spells out for them.
func deedsOfCommand(v rules.Verdict) (deeds []deed) {
	for _, run := range v.Runs {
		for _, action := range ban.Running(run.Words, run.Launchers) {
			deeds = append(deeds, deed{action: action, dir: run.Dir, words: run.Words})
		}
	}

	changed := slices.AppendSeq(slices.Clone(v.Writes), maps.Keys(v.Texts))
	slices.Sort(changed)
	for _, path := range slices.Compact(changed) {
		deeds = append(deeds, writing(path, v.Texts[path], func() string {
			if slices.Contains(v.Appended, path) {
				return ""
			}
			return presentText(path)
		}))
	}
	return deeds
}

func writing(path, text string, replaced func() string) deed {
	return deed{action: ban.Writing(filepath.ToSlash(path), text, replaced), dir: filepath.Dir(path), file: path}
}

func presentText(path string) string {
	const largest = 4 << 20

	text, _ := textfile.Read(path, largest) // a new file has none
	return text
}
