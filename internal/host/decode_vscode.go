package host

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Copilot in VS Code runs the hooks that are registered for Copilot CLI, but has payloads, tools and answers of its
// own. This file follows its documentation and source, and has not been run against it.

// vsCodeEvents gives, for each of VS Code's events, the name under which the hook is registered.
var vsCodeEvents = map[string]string{
	"SessionStart":     "sessionStart",
	"SubagentStart":    "subagentStart",
	"SubagentStop":     "subagentStop",
	"UserPromptSubmit": "userPromptSubmitted",
	"PreToolUse":       "preToolUse",
	"PostToolUse":      "postToolUse",
	"PreCompact":       "preCompact",
	"Stop":             "agentStop",
}

func decodeVSCode(e *Event, name string, payload []byte) error {
	var p commonPayload
	if err := parse(payload, &p); err != nil {
		return err
	}

	e.Name = vsCodeEvents[name]
	e.VSCodeName = name
	e.Session = cmp.Or(p.Session, p.CamelSession)
	e.Subagent = p.Subagent
	e.Dir = p.Cwd

	switch name {
	case "SessionStart", "SubagentStart":
		e.Kind = Start
	case "PreCompact":
		e.Kind = Start
		e.Compaction = Compacting
	case "UserPromptSubmit":
		e.Kind = Prompt
		e.Text = p.Prompt
	case "PreToolUse":
		e.Kind = BeforeTool
		e.Tool = vsCodeTool(&p)
	case "PostToolUse":
		e.Kind = AfterTool
		e.Tool = vsCodeTool(&p)
		vsCodeResult(&e.Tool, &p)
	case "Stop":
		e.Kind = TurnEnd
		e.Continued = p.StopHookActive
	}

	return nil
}

func vsCodeTool(p *commonPayload) Tool {
	t := toolOf(p.ToolName, p.CallID, p.Input)
	a := p.Input.object

	switch p.ToolName {
	case "run_in_terminal", "send_to_terminal", "runTerminalCommand":
		t.Action = Shell
		t.Command = a.Command
	case "create_file", "createFile", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file":
		t.Action = Edit
		file := a.file()
		file.New = cmp.Or(file.New, a.Code, a.NewCode)
		t.Files = []File{file}
	case "multi_replace_string_in_file":
		t.Action = Edit
		for _, r := range a.Replacements {
			t.Files = append(t.Files, File{Path: r.FilePath, Old: r.OldString, New: r.NewString})
		}
	case "editFiles":
		t.Action = Edit
		for _, path := range a.Files {
			t.Files = append(t.Files, File{Path: path})
		}
	case "grep_search":
		t.AlsoIgnored = a.IncludeIgnoredFiles
		if pattern := a.VSCodeInclude; pattern != "" {
			t.Globs = vsCodeGlobs(pattern, p.Cwd)
		}
	}

	return t
}

// vsCodeGlobs reads a search's pattern, which may be absolute, and may name a folder.
func vsCodeGlobs(pattern, workspace string) []string {
	if filepath.IsAbs(pattern) {
		relative, err := filepath.Rel(workspace, pattern)
		if err != nil || relative == "." {
			return nil
		}
		pattern = filepath.ToSlash(relative)
	}
	pattern = strings.TrimSuffix(pattern, "/")
	return []string{pattern, pattern + "/**"}
}

func vsCodeResult(t *Tool, p *commonPayload) {
	if t.Action != Shell {
		t.exit(0, "") // the event comes only for a tool that worked
		return
	}
	if p.Input.object.inBackground() || p.Input.object.VSCodeBackground || p.Input.object.Mode == "async" {
		return
	}

	// The terminal tells an exit code only at times.
	output := strings.TrimSpace(p.Response.text)
	last := strings.LastIndexByte(output, '\n') + 1
	if code, found := numberAfter(output[last:], "Command exited with code "); found {
		t.exit(code, output[:last])
		return
	}
	t.Ending = Unreported
	t.Output = output
}
