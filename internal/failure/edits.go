package failure

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// A file is read just before and just after the session's own tool writes it. So what the user, another session or git
// changes meanwhile is never taken for this session's work.

// pendingWrite is a file that a running tool may write.
type pendingWrite struct {
	Call, File string
	Existed    bool `json:",omitempty"`
	// IsCompared says that Before is the file's content, and that its new content may be kept.
	IsCompared bool   `json:",omitempty"`
	Before     string `json:",omitempty"`
}

const (
	maxPendingWrites = 24
	maxComparedBytes = 128 << 10
)

// writtenFiles returns the absolute paths that the event's tool may write.
func writtenFiles(call *session.Call) (files []string) {
	if call.Event.Tool.Action == host.Edit {
		files = call.ToolFiles()
	} else if command := call.Event.Tool.Command; call.HasCommand() && mayWrite(command) {
		files = filesWrittenBy(command, call.CommandLine(call.Absolute(call.Event.Tool.Dir)).Dir)
	}

	for i, file := range files {
		files[i] = fspath.Real(file)
	}
	return lists.Last(files, maxPendingWrites)
}

// mayWrite spares most commands a second parsing.
func mayWrite(command string) bool {
	return strings.Count(command, ">") > strings.Count(command, ">&") || strings.Contains(command, "tee ") ||
		strings.Contains(command, "sed ") || strings.Contains(command, "perl ")
}

// filesWrittenBy returns the files that a command line edits. One that merely takes a program's output is no edit.
func filesWrittenBy(command, dir string) (files []string) {
	if !cmdline.HoldsFileContent(command) {
		return nil
	}

	var logs []string
	for _, step := range cmdline.Parse(command, dir).Steps {
		if !cmdline.HoldsFileContent(step.Text) {
			logs = append(logs, cmdline.Writes(step.Text)...)
		}
	}

	for _, target := range cmdline.Writes(command) {
		isFile := !strings.HasPrefix(target, "/dev/") && !strings.HasPrefix(target, "-") &&
			!strings.ContainsAny(target, "\n$")
		if !isFile || slices.Contains(logs, target) {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}

		// A word of `sed -i` may be its script and no file.
		if cleaned, _ := redact.Storable(target); cleaned == target {
			files = append(files, target)
		}
	}
	return lists.Distinct(files)
}

// expectWrites notes the files that the event's tool may write, with their content if a failure is being followed.
func expectWrites(call *session.Call, state *sessionState, written []string) {
	for _, file := range written {
		write := pendingWrite{Call: call.ToolCallID(), File: file, Existed: fspath.Exists(file)}
		if !write.Existed && call.HasCommand() && !strings.Contains(filepath.Base(file), ".") &&
			!fspath.IsFolder(filepath.Dir(file)) {
			continue // a script such as s/a/b/
		}

		isOwn := !write.Existed || state.Trail.Owns(file)
		isWatched := state.Trail.IsWatching(file)
		if isWatched && mayKeepContent(call.Ctx, call.State.Dir, file, isOwn) {
			write.Before, write.IsCompared = readText(call, file)
		}
		if isWatched || isOwn {
			state.Writes = lists.Last(append(state.Writes, write), maxPendingWrites)
		}
	}
}

// mayKeepContent reports whether lines of a file may go into a lesson. Those of one that holds secrets, that git
// ignores, or that lies outside the project and is not the agent's own, may not.
func mayKeepContent(ctx context.Context, sessionDir, file string, isOwn bool) bool {
	if worktree.Sensitive(file) {
		return false
	}

	start := fspath.Real(sessionDir)
	root := kernel.CheckoutAt(start).Repository.Root
	project := cmp.Or(root, start)
	if !fspath.Within(project, file) || fspath.TooWide(project) {
		return isOwn && fspath.Within(fspath.Real(os.TempDir()), file)
	}

	name, err := filepath.Rel(project, file)
	return err == nil && (root == "" || len(worktree.Ignored(ctx, root, []string{filepath.ToSlash(name)})) == 0)
}

// readSmallFile returns a file's content, and "" for a missing one. It reports false for a large or irregular file.
func readSmallFile(file string) (content string, isRead bool) {
	info, err := os.Lstat(file)
	if err != nil {
		return "", os.IsNotExist(err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxComparedBytes {
		return "", false
	}

	data, err := os.ReadFile(file)
	return string(data), err == nil
}

// readText is readSmallFile for a file that holds text, which it returns without secrets.
func readText(call *session.Call, file string) (text string, isText bool) {
	content, isRead := readSmallFile(file)
	if !isRead || !utf8.ValidString(content) {
		return "", false
	}

	text, _ = redact.StorableWith(call.Secrets, content)
	return text, true
}

// NoteEdits is the step that shows the learner what the event's tool has written.
func NoteEdits(call *session.Call) {
	state := stateOf(call)
	var expected, others []pendingWrite
	for _, write := range state.Writes {
		if write.Call == call.ToolCallID() {
			expected = append(expected, write)
		} else {
			others = append(others, write)
		}
	}
	state.Writes = others

	tool := call.Event.Tool
	if tool.Action == host.Edit && tool.Ending != host.Exited {
		return
	}

	var seen []string
	for _, write := range expected {
		if edit, isChanged := editSince(call, state, write); isChanged {
			state.Trail.Edited(edit)
			seen = append(seen, write.File)
		}
	}
	if tool.Action != host.Edit {
		return
	}

	// The tool's own account serves for a large file, and where the host sent no event before the tool.
	for _, file := range tool.Files {
		path, _ := redact.Storable(fspath.Real(call.Absolute(file.Path)))
		if slices.Contains(seen, path) || !state.Trail.IsWatching(path) {
			continue
		}

		edit := learn.Edit{File: path}
		if mayKeepContent(call.Ctx, call.State.Dir, path, state.Trail.Owns(path)) {
			edit.Before, _ = redact.Storable(file.Old)
			edit.After, _ = redact.Storable(file.New)
		}
		state.Trail.Edited(edit)
	}
}

// editSince returns what has become of a file since just before the tool ran.
func editSince(call *session.Call, state *sessionState, write pendingWrite) (_ learn.Edit, isChanged bool) {
	info, err := os.Lstat(write.File)
	if err != nil || !info.Mode().IsRegular() {
		return learn.Edit{}, false
	}

	edit := learn.Edit{File: write.File, Created: !write.Existed}
	switch {
	case write.IsCompared:
		after, isText := readText(call, write.File)
		if isText {
			edit.Before = write.Before
			edit.After = after
		}
		return edit, !isText || after != write.Before
	case (edit.Created || state.Trail.Owns(write.File)) && !state.Trail.IsWatching(write.File) &&
		!worktree.Sensitive(write.File):
		edit.After, _ = readText(call, write.File) // only for the names in it
		edit.Before = edit.After
		return edit, true
	}
	return edit, edit.Created || call.HasCommand()
}
