package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"agent-kernel/internal/architecture"
)

func (g *Guardian) readContract() architecture.Contract {
	return architecture.ReadContract(g.project.Path(architecture.ContractFile))
}

// Contract returns the project's change contract, which is an empty draft if there is none.
func (g *Guardian) Contract() (architecture.Contract, error) {
	c := g.readContract()
	return c, g.usable(c.Source)
}

// ValidateContract demands a complete and sound contract.
func (g *Guardian) ValidateContract() architecture.Validation { return g.readContract().Validate() }

// StartContract replaces the project's contract. It is active unless it says otherwise.
func (g *Guardian) StartContract(c architecture.Contract) (architecture.Contract, error) {
	g.storeless().scrub(append(pointers(c.Notes, c.RequiredTests), &c.Task, &c.Owner)...)
	lists := slices.Concat(c.AllowedFiles, c.ForbiddenFiles, c.ExpectedFiles, c.AllowedNewDependencies, c.RequiredTests)
	if err := firstError(atMost("task or note", 4000, append(slices.Clone(c.Notes), c.Task)...), atMost("owner", 200, c.Owner), checkLabels(lists)); err != nil {
		return c, err
	}
	c.Status, c.Owner = cmp.Or(c.Status, architecture.Active), cmp.Or(c.Owner, "unassigned")
	earlier := g.readContract()
	c, err := g.project.StartContract(c, g.options.now())
	if err != nil {
		return c, err
	}
	if earlier.Status == architecture.Active {
		g.notify("This replaces the active contract for: " + flat(earlier.Task, 200))
	}
	if c.Status == architecture.Active {
		g.notify(reviewModeNote(g.project, "agents are warned and not stopped")...)
	}
	return c, nil
}

// reviewModeNote tells someone who has just set a limit that it is not enforced yet. It is empty in strict mode.
func reviewModeNote(project architecture.Project, effect string) []string {
	if architecture.ReadPolicy(project.Path(architecture.PolicyFile)).Mode == architecture.Strict {
		return nil
	}
	return []string{fmt.Sprintf(`The architecture policy is in review mode, so %s. To enforce it, set "mode": "strict" in %s/%s.`,
		effect, architecture.Folder, architecture.PolicyFile)}
}

// CloseContract ends the project's contract.
func (g *Guardian) CloseContract() (architecture.Contract, error) {
	return g.project.CloseContract(g.options.Home, g.options.now())
}

// Exceptions returns them all, revoked and expired ones included.
func (g *Guardian) Exceptions() (architecture.Exceptions, error) {
	all := architecture.ReadExceptions(g.project.Path(architecture.ExceptionsFile))
	return all, g.usable(all.Source)
}

// AddException sets findings aside until a date.
func (g *Guardian) AddException(r architecture.ExceptionRequest) (architecture.Exception, error) {
	g.storeless().scrub(&r.Reason, &r.Owner)
	if err := firstError(atMost("reason", 4000, r.Reason), atMost("owner, id, rule or fingerprint", 200, r.Owner, r.ID, r.RuleID, r.Fingerprint), checkLabels(r.Files)); err != nil {
		return architecture.Exception{}, err
	}
	e, err := g.project.AddException(g.options.Home, r, g.options.now())
	if err == nil && e.Expired(g.options.now()) {
		g.notify("This exception has expired already, and has no effect.")
	}
	if p := g.readPolicy(); err == nil && r.RuleID != "" && p.Err() == nil && !p.HasRule(r.RuleID) {
		g.notify(fmt.Sprintf("No rule has the id %q, so this exception has no effect. A check prints each finding's rule id after its severity.", r.RuleID))
	}
	return e, err
}

// RevokeException ends an exception, and keeps it on record.
func (g *Guardian) RevokeException(id string) (architecture.Exception, error) {
	return g.project.RevokeException(g.options.Home, id, g.options.now())
}
