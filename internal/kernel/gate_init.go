package kernel

import (
	"fmt"
	"path/filepath"

	"agent-kernel/internal/config"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/userfile"
)

// GateSetup is what InitGate did, or would do.
type GateSetup struct {
	SetupReport
	// From is the older tool's file that was converted.
	From     string       `json:"from,omitempty"`
	Profile  gate.Profile `json:"profile"`
	Commands []gate.Check `json:"commands"`
}

// InitGate adds a [gate] table to the project's settings. It changes neither a table nor a memory/ file that is there.
func InitGate(options Options, wish gate.Wish, dryRun bool) (result GateSetup, err error) {
	if wish.From != "" && !filepath.IsAbs(wish.From) {
		wish.From = filepath.Join(options.Dir, wish.From)
	}
	result.SetupReport, err = runSetup(options, Setup{Project: ".", DryRun: dryRun}, func(run *setupRun) error {
		project := &gate.Settings{Root: run.Project}
		open := func(name string) (*userfile.File, error) {
			if !project.Holds(name) {
				return nil, fmt.Errorf("%s leads out of the project, through a link; nothing was changed", name)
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
		parse := func() *gate.Settings {
			return gate.Parse(run.Project, config.File{Name: config.Name, Text: file.Text()})
		}
		if parse() != nil {
			run.Notes = append(run.Notes, config.Name+" has a [gate] already, which was left as it is.")
		} else {
			draft, err := gate.NewDraft(run.Project, wish)
			if err != nil {
				return err
			}
			file.Append(draft.Table)
			result.From, run.Notes = draft.From, append(run.Notes, draft.Notes...)
		}
		settings := parse()
		if err := settings.Err(); err != nil {
			return fmt.Errorf("%w; nothing was changed", err)
		}
		result.Profile, result.Commands = settings.Profile, settings.AllCommands()
		if !wish.Memory {
			return nil
		}
		for _, name := range gate.MemoryFiles() {
			if file, err := open(name); err != nil {
				return err
			} else if !file.Exists() {
				file.Append(gate.MemoryText(name))
			}
		}
		return nil
	})
	return result, err
}
