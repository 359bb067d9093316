package checks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent-kernel/internal/config"
	"agent-kernel/internal/config/tomlfile"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/textfile"
)

// olderSettings returns the settings file of agent-md or ACK in a project, or "".
func (s *Settings) olderSettings() string {
	project := survey{s}
	if project.has("agent-md.toml") {
		return s.Path("agent-md.toml")
	}

	for _, name := range []string{".mk-agentos/settings.json", "settings.json"} {
		// Many programs have a file of that name.
		text := project.text(name)
		if strings.Contains(text, `"profile"`) && slices.ContainsFunc(Profiles(), func(p string) bool {
			return strings.Contains(text, `"`+p+`"`)
		}) {
			return s.Path(name)
		}
	}

	return ""
}

// convert takes over an older tool's settings. The notes say what has no place here.
func (s *Settings) convert(path string) (notes []string, err error) {
	text, err := textfile.Read(path, maxNoteBytes)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if file := (config.File{Name: path, Text: text}); strings.EqualFold(filepath.Ext(path), ".toml") {
		return s.fromAgentMD(file)
	}

	value, err := jsonfile.NewReader(path, strings.NewReader(text)).Document()
	if err != nil {
		return nil, err
	}
	if notes, err = s.fromACK(value.AppendCompact(nil)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return notes, nil
}

func (s *Settings) fromAgentMD(file config.File) (notes []string, err error) {
	var old struct {
		Verify struct {
			Typecheck, Lint, Test string
			LintFile              string `toml:"lint_file"`
		}
		Visual *Visual
	}

	err = tomlfile.CheckLimits([]byte(file.Text))
	if err == nil {
		err = toml.NewDecoder(strings.NewReader(file.Text)).DisallowUnknownFields().Decode(&old)
	}

	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			notes = append(notes, "Not carried over: "+strings.Join(e.Key(), ".")+".")
		}
	} else if err != nil {
		return nil, file.FaultOf(err)
	}

	s.Typecheck = old.Verify.Typecheck
	s.Lint = old.Verify.Lint
	s.Test = old.Verify.Test
	s.LintFile = old.Verify.LintFile
	s.Visual = cmp.Or(old.Visual, new(Visual))
	if (survey{s}).has(progressFile) {
		s.Progress = &Progress{progressFile, true}
	}
	return append(notes, s.detect()...), nil
}

// ackSettings is the part of ACK's settings.json that is read.
type ackSettings struct {
	Profile *Profile
	Verify  ackVerify
	Layers  struct {
		Context struct {
			OnSessionStart []string `json:"on_session_start"`
		}
		Harness struct {
			Council struct {
				Dispatcher string
				Blocked    []string `json:"blocked_clis"`
			}
			Onboarding struct {
				Command string `json:"extra_command"`
			}
		}
		Loop struct {
			MaxFailures int `json:"max_failed_attempts"`
			Verify      ackVerify
		}
		Graph struct {
			Mode   string
			Agents struct{ Executor, Reviewer string }
		}
	}
}

type ackVerify struct{ Commands []string }

// UnmarshalJSON also takes a bare list.
func (v *ackVerify) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &v.Commands) == nil {
		return nil
	}
	type object ackVerify
	return json.Unmarshal(data, (*object)(v))
}

func (s *Settings) fromACK(encoded []byte) (notes []string, err error) {
	var old ackSettings
	if err := json.Unmarshal(encoded, &old); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(wrong.Field), "the file"),
				wrong.Value)
		}
		return nil, err
	}

	if old.Profile == nil {
		return nil, errors.New("it names no profile, so it is not ACK's settings.json")
	}

	layers := old.Layers
	s.Profile = *old.Profile
	s.Commands = old.Verify.Commands
	s.MaxFailures = cmp.Or(layers.Loop.MaxFailures, 2)
	if layers.Loop.Verify.Commands != nil {
		s.Commands = layers.Loop.Verify.Commands
	}
	if layers.Graph.Mode == DualReview.String() {
		s.Profile = max(s.Profile, DualReview)
	}

	s.OnStart = layers.Harness.Onboarding.Command
	s.Review = Roles{layers.Graph.Agents.Executor, layers.Graph.Agents.Reviewer}
	if council := layers.Harness.Council; council.Dispatcher != "" {
		s.Dispatch = &Dispatch{council.Dispatcher, council.Blocked}
	}

	project := survey{s}
	reading := layers.Context.OnSessionStart
	if project.has("project-state.yaml") && s.Profile.Strict() {
		reading = append(reading, "project-state.yaml")
		if s.Profile == Governed && project.has("context-index.yaml") {
			reading = append(reading, "context-index.yaml")
		}
	}

	for _, name := range reading {
		if !s.Holds(name) || !project.has(name) {
			notes = append(notes, fmt.Sprintf("Not carried over: %q in on_session_start is no file of the project.",
				name))
		} else if !slices.Contains(s.RequiredReading, name) {
			s.RequiredReading = append(s.RequiredReading, name)
		}
	}

	if len(s.Commands) == 0 {
		notes = append(notes, s.detect()...)
	}
	return append(notes, "ACK's confirmations are the guard's job here. It asks before what cannot be undone, "+
		"but not before "+
		"an ordinary push or deploy: add those to ask_commands under [guard] if you want that."), nil
}
