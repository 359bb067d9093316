package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/file/textfile"
)

// Decode reads a payload. event names it where the payload does not, and may be empty otherwise.
func (n Name) Decode(event string, payload []byte) (Event, error) {
	e := Event{Host: n, Name: event}
	payload = bytes.TrimSpace(textfile.DecodeBytes(payload))
	if len(payload) == 0 {
		payload = []byte("{}")
	} else if payload[0] != '{' {
		return e, errors.New("the payload is not a JSON object")
	}

	var err error
	switch n {
	case OpenCode:
		err = decodeOpenCode(&e, payload)
	case Cursor:
		err = decodeCursor(&e, payload)
	case Copilot:
		err = decodeCopilot(&e, payload)
	case Antigravity:
		err = decodeAntigravity(&e, payload)
	default:
		err = decodeCommon(&e, payload)
	}

	if err != nil {
		e.Kind = Ignored
	}
	e.Text = withoutInjected(e.Text)
	return e, err
}

func unknownEvent(name string) error {
	if name == "" {
		return errors.New("the payload names no event, and none was given as an argument")
	}
	return fmt.Errorf("unknown event %.60q", name)
}

// parse fills what it can. A field of an unexpected type is left empty, since hosts change and MCP tools reuse names.
func parse[T any](payload []byte, into *T) error {
	var mismatch *json.UnmarshalTypeError
	if err := json.Unmarshal(payload, into); err != nil && !errors.As(err, &mismatch) {
		return fmt.Errorf("the payload is not valid JSON: %w", err)
	}
	return nil
}

// either is a value that hosts send as an object, as text, or as an object encoded in text.
type either[T any] struct {
	object T
	text   string
}

func (v *either[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return parse(data, &v.object)
	}
	err := json.Unmarshal(data, &v.text)
	if strings.HasPrefix(v.text, "{") || strings.HasPrefix(v.text, `["`) {
		_ = parse([]byte(v.text), &v.object) // it may just be text that starts so
	}
	return err
}

// arguments has every host's names for the arguments of its shell and file tools. Keys match in any letter case.
type arguments struct {
	Command, CommandLine, PatchText, Input   string
	Workdir, Cwd                             string
	FilePath, Path, AbsolutePath, TargetFile string
	OldString, TargetContent                 string
	NewString, ReplacementContent            string
	Content, CodeContent                     string

	DirPath          string `json:"dir_path"`
	WorkingDirectory string `json:"working_directory"`
	SnakePath        string `json:"file_path"`
	NotebookPath     string `json:"notebook_path"`
	SnakeOld         string `json:"old_string"`
	SnakeNew         string `json:"new_string"`
	OldStr           string `json:"old_str"`
	NewStr           string `json:"new_str"`
	FileText         string `json:"file_text"`
	NewSource        string `json:"new_source"`
	RunInBackground  bool   `json:"run_in_background"`
	IsBackground     bool   `json:"is_background"`

	Glob, Include  globs
	IncludePattern globs `json:"include_pattern"`
	NoIgnore       bool  `json:"no_ignore"`
	Paths          either[[]string]

	Edits, ReplacementChunks replacements

	// PID is a job of Gemini's.
	PID int

	// These are VS Code's.
	Code, NewCode, Mode string
	Files               []string
	Replacements        []struct{ FilePath, OldString, NewString string }
	IncludeIgnoredFiles bool
	VSCodeInclude       string `json:"includePattern"`
	VSCodeBackground    bool   `json:"isBackground"`
}

// replacements is a list of edits, joined as it is read, so that a long one takes no more memory than its text.
type replacements struct{ old, new []byte }

func (r *replacements) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return nil
	}

	list := json.NewDecoder(bytes.NewReader(data))
	_, err := list.Token()
	for err == nil && list.More() {
		var edit struct {
			OldString, TargetContent, NewString, ReplacementContent string
			SnakeOld                                                string `json:"old_string"`
			SnakeNew                                                string `json:"new_string"`
		}

		err = list.Decode(&edit)
		if errors.As(err, new(*json.UnmarshalTypeError)) {
			err = nil
		}
		r.old = append(append(r.old, cmp.Or(edit.SnakeOld, edit.OldString, edit.TargetContent)...), '\n')
		r.new = append(append(r.new, cmp.Or(edit.SnakeNew, edit.NewString, edit.ReplacementContent)...), '\n')
	}

	return err
}

// globs is a list, or a text in which spaces part them, and commas do unless there are braces.
type globs []string

func (g *globs) UnmarshalJSON(data []byte) error {
	var given either[[]string]
	err := given.UnmarshalJSON(data)
	*g = append(given.object, strings.FieldsFunc(given.text, func(r rune) bool {
		return r == ' ' || (r == ',' && !strings.Contains(given.text, "{"))
	})...)
	return err
}

func (a arguments) inBackground() bool { return a.RunInBackground || a.IsBackground }

func (a arguments) file() File {
	f := File{
		Path: cmp.Or(a.SnakePath, a.FilePath, a.NotebookPath, a.AbsolutePath, a.TargetFile, a.Path),
		Old:  cmp.Or(a.SnakeOld, a.OldString, a.OldStr, a.TargetContent),
		New: cmp.Or(a.SnakeNew, a.NewString, a.NewStr, a.ReplacementContent, a.Content, a.FileText, a.CodeContent,
			a.NewSource),
	}

	for _, edits := range []replacements{a.Edits, a.ReplacementChunks} {
		f.Old = f.Old + string(edits.old)
		f.New = f.New + string(edits.new)
	}
	return f
}

// ToolOf reads a call of a tool from a host's log.
func ToolOf(name string, input json.RawMessage) Tool {
	var given either[arguments]
	_ = parse(input, &given) // a call without arguments still has its name
	return toolOf(name, "", given)
}

func toolOf(name, callID string, given either[arguments]) Tool {
	t := Tool{Name: name, CallID: callID}
	a := given.object
	switch strings.ToLower(name) {
	case "bash", "powershell", "shell", "run_shell_command", "run_command":
		t.Action = Shell
		t.Command = cmp.Or(a.Command, a.CommandLine)
		t.Dir = cmp.Or(a.DirPath, a.Workdir, a.WorkingDirectory, a.Cwd)
	case "read", "read_file", "view", "view_file":
		t.Action = Read
	case "grep", "rg", "grep_search", "search_file_content", "read_many_files":
		t.Action = Search
		t.Within = a.Paths.object
		if len(t.Within) == 0 {
			t.Within = []string{cmp.Or(a.Paths.text, a.Path, a.DirPath, ".")}
		}
		t.Globs = slices.Concat(a.Glob, a.Include, a.IncludePattern)
		t.AlsoIgnored = a.NoIgnore
	case "apply_patch", "patch":
		t.Action = Edit
		t.Files = patchedFiles(cmp.Or(a.Command, a.PatchText, a.Input, given.text))
	case "write", "edit", "multiedit", "notebookedit", "delete", "create", "write_file", "replace",
		"write_to_file", "replace_file_content", "multi_replace_file_content":
		t.Action = Edit
	}

	if file := a.file(); file.Path != "" && (t.Action == Read || t.Action == Edit) {
		file.Wiped = file.New == "" && slices.Contains([]string{"write", "write_file", "delete"}, strings.ToLower(name))
		t.Files = append(t.Files, file)
	}
	return t
}

// patchedFiles reads the patch format of OpenAI's models.
func patchedFiles(patch string) (files []File) {
	var removed, added strings.Builder
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(line, ": ")
		switch {
		case header == "*** Add File" || header == "*** Update File" || header == "*** Delete File" ||
			header == "*** Move to":
			file := File{Path: strings.TrimSpace(path), Wiped: header == "*** Delete File"}
			if header == "*** Move to" && len(files) > 0 {
				file.MovedFrom = files[len(files)-1].Path
			}
			files = append(files, file)
			removed = strings.Builder{}
			added = strings.Builder{}
		case len(files) > 0 && line[0] == '-':
			removed.WriteString(line[1:])
			files[len(files)-1].Old = removed.String()
		case len(files) > 0 && line[0] == '+':
			added.WriteString(line[1:])
			files[len(files)-1].New = added.String()
		}
	}

	return files
}

// numberAfter returns the number that follows the last label in text.
func numberAfter(text, label string) (int, bool) {
	at := strings.LastIndex(text, label)
	if at < 0 {
		return 0, false
	}
	rest := text[at+len(label):]
	number, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "-0123456789"))])
	return number, err == nil
}

// WithoutReferencedFiles drops the files that Gemini appends to a prompt for each @path in it.
func WithoutReferencedFiles(prompt string) string {
	typed, _, _ := strings.Cut(prompt, "--- Content from referenced files ---")
	return typed
}

// withoutInjected drops what some hosts pass off as part of a prompt: the text of hooks, news of a subagent or a job,
// and what an editor has open.
func withoutInjected(text string) string {
	for _, pair := range [][2]string{
		{"<hook_context>", "</hook_context>"},
		{OpenMarker, CloseMarker},
		{"<task-notification>", "</task-notification>"},
		{"<ide_opened_file>", "</ide_opened_file>"},
		{"<ide_selection>", "</ide_selection>"},
		{"<ide_diagnostics>", "</ide_diagnostics>"},
		{"<system_notification>", "</system_notification>"},
	} {
		var kept strings.Builder
		for {
			before, inside, opened := strings.Cut(text, pair[0])
			_, after, closed := strings.Cut(inside, pair[1])
			if !opened || !closed {
				break
			}
			kept.WriteString(before)
			text = after
		}

		text = kept.String() + text
	}
	return strings.TrimSpace(WithoutEditorPreamble(WithoutReferencedFiles(text)))
}
