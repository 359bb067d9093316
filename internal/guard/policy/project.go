package policy

import (
	"agent-kernel/internal/config"
)

// ProjectFile holds a project's settings, from its root.
const ProjectFile = config.Name

// ReadProject returns the [guard] table of the project's settings. What is wrong with it goes into Problems.
func (p *Policy) ReadProject() Pack {
	file, faults := config.Read(p.Root)
	var settings struct {
		Guard Pack `toml:"guard"`
	}
	for _, fault := range append(faults, file.Decode(config.GuardTable, &settings)...) {
		if fault.Column > 0 {
			fault.Cause += "; the rules from there on do not apply"
		}
		p.problem(fault.Place(), "%s", fault.Cause)
	}

	return settings.Guard
}
