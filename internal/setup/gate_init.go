package setup

import (
	"fmt"
	"path/filepath"

	"agent-kernel/internal/config"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
)

// GateSetup is what InitGate did, or would do.
type GateSetup struct {
	Report
	// From is the older tool's file that was converted.
	From     string         `json:"from,omitempty"`
	Profile  checks.Profile `json:"profile"`
	Commands []checks.Check `json:"commands"`
	// Rise says when the profile goes up, if it can.
	Rise string `json:"rise,omitempty"`
}

// InitGate adds a [gate] table to the project's settings. It changes neither a table nor a memory/ file that is there.
func InitGate(options kernel.Options, asked checks.Wish, dryRun bool) (result GateSetup, err error) {
	if asked.From != "" && !filepath.IsAbs(asked.From) {
		asked.From = filepath.Join(options.Dir, asked.From)
	}

	result.Report, err = RunWith(options, Request{Project: ".", DryRun: dryRun}, func(run *Run) error {
		project := &checks.Settings{Root: run.Project}
		open := func(name string) (*userfile.File, error) {
			if !project.Holds(name) {
				return nil, fault.Invalidf("%s leads out of the project, through a link; nothing was changed", name)
			}
			return run.Plan.File(project.Path(name))
		}

		file, err := open(config.Name)
		if err != nil {
			return err
		}
		if err := file.DecodeTOML(new(struct{})); err != nil {
			return err
		}

		parse := func() *checks.Settings {
			return checks.Parse(run.Project, config.File{Name: config.Name, Text: file.Text()})
		}
		if parse() != nil {
			run.Notes = append(run.Notes, config.Name+" has a [gate] already, which was left as it is.")
		} else {
			draft, err := checks.NewDraft(run.Project, asked)
			if err != nil {
				return err
			}
			file.Append(draft.Table)
			result.From = draft.From
			run.Notes = append(run.Notes, draft.Notes...)
		}

		settings := parse()
		if err := settings.Err(); err != nil {
			return fmt.Errorf("%w; nothing was changed", err)
		}

		result.Profile = settings.Profile
		result.Rise = settings.DescribeRise()
		result.Commands = settings.AllCommands()
		if !asked.Memory {
			return nil
		}

		for _, name := range checks.MemoryFiles() {
			file, err := open(name)
			if err != nil {
				return err
			}
			if !file.Exists() {
				file.Append(checks.MemoryText(name))
			}
		}
		return nil
	})

	return result, err
}
