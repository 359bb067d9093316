package host

import (
	"cmp"
	"strings"
)

// openCodePayload is what plugin.js sends: a handler's two arguments, and what only the plugin knows.
type openCodePayload struct {
	Cwd, ParentID string
	Input         struct {
		Type, Tool, SessionID, CallID string
		Args                          either[arguments]
		Properties                    struct{ SessionID string }
	}
	Output struct {
		Args     either[arguments]
		Output   string
		Metadata struct {
			Exit       *int
			OutputPath string
		}
		Parts []struct{ Type, Text string }
	}
}

func decodeOpenCode(e *Event, payload []byte) error {
	var p openCodePayload
	if err := parse(payload, &p); err != nil {
		return err
	}

	e.Name = cmp.Or(e.Name, p.Input.Type)
	e.Dir = p.Cwd
	e.Session = cmp.Or(p.Input.SessionID, p.Input.Properties.SessionID)
	if p.ParentID != "" {
		e.Subagent = e.Session
		e.Session = p.ParentID
	}

	switch e.Name {
	case "session.created":
		e.Kind = Start
	case "session.compacted":
		e.Kind = Start
		e.Compaction = Compacting
	case "chat.message":
		e.Kind = Prompt
		for _, part := range p.Output.Parts {
			if part.Type == "text" {
				e.Text += unquoted(part.Text) + "\n"
			}
		}
	case "tool.execute.before":
		e.Kind = BeforeTool
		e.Tool = toolOf(p.Input.Tool, p.Input.CallID, p.Output.Args)
	case "tool.execute.after":
		e.Kind = AfterTool
		e.Tool = toolOf(p.Input.Tool, p.Input.CallID, p.Input.Args)
		if e.Tool.Action != Shell {
			e.Tool.exit(0, "")
		} else if code := p.Output.Metadata.Exit; code != nil {
			e.Tool.exit(*code, strings.TrimPrefix(p.Output.Output, "(no output)"))
			if path := p.Output.Metadata.OutputPath; path != "" {
				e.Tool.Extent = MiddleMissing
				e.Tool.Saved.Path = path
			}
		}
	case "session.idle":
		if e.Subagent == "" {
			e.Kind = TurnEnd
		}
	case "file.edited", "message.part.updated", "experimental.chat.system.transform":
	default:
		return unknownEvent(e.Name)
	}

	return nil
}

// unquoted undoes the quotes that `opencode run` puts around an argument with spaces.
func unquoted(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	inner := text[1 : len(text)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}
