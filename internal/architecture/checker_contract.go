package architecture

import (
	"cmp"
	"fmt"
	"slices"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

func (g *Checker) readContract() Contract {
	return ReadContract(g.project.Path(ContractFile))
}

// Contract returns the project's change contract, which is an empty draft if there is none.
func (g *Checker) Contract() (Contract, error) {
	c := g.readContract()
	return c, g.usable(c.Source)
}

// ValidateContract demands a complete and sound contract.
func (g *Checker) ValidateContract() Validation { return g.readContract().Validate() }

// StartContract replaces the project's contract. It is active unless it says otherwise.
func (g *Checker) StartContract(c Contract) (Contract, error) {
	g.storeless().Redact(append(lists.Pointers(c.Notes, c.RequiredTests), &c.Task, &c.Owner)...)
	lists := slices.Concat(c.AllowedFiles, c.ForbiddenFiles, c.ExpectedFiles, c.AllowedNewDependencies, c.RequiredTests)
	if err := kernel.FirstError(kernel.AtMost("task or note", 4000, append(slices.Clone(c.Notes), c.Task)...),
		kernel.AtMost("owner", 200, c.Owner), kernel.CheckLabels(lists)); err != nil {
		return c, err
	}

	c.Status = cmp.Or(c.Status, Active)
	c.Owner = cmp.Or(c.Owner, "unassigned")
	earlier := g.readContract()
	c, err := g.project.StartContract(c, g.options.Clock())
	if err != nil {
		return c, err
	}
	if earlier.Status == Active {
		g.notify("This replaces the active contract for: " + visible.OneLine(earlier.Task, 200))
	}
	if c.Status == Active {
		g.notify(ReviewModeNote(g.project, "agents are warned and not stopped")...)
	}

	return c, nil
}

// ReviewModeNote tells someone who has just set a limit that it is not enforced yet. It is empty in strict mode.
func ReviewModeNote(project Project, effect string) []string {
	if ReadPolicy(project.Path(PolicyFile)).Mode == Strict {
		return nil
	}
	return []string{fmt.Sprintf(`The architecture policy is in review mode, so %s. To enforce it, set "mode": "strict" in %s/%s.`,
		effect, Folder, PolicyFile)}
}

// CloseContract ends the project's contract.
func (g *Checker) CloseContract() (Contract, error) {
	return g.project.CloseContract(g.options.Home, g.options.Clock())
}

// Exceptions returns them all, revoked and expired ones included.
func (g *Checker) Exceptions() (Exceptions, error) {
	all := ReadExceptions(g.project.Path(ExceptionsFile))
	return all, g.usable(all.Source)
}

// AddException sets findings aside until a date.
func (g *Checker) AddException(r ExceptionRequest) (Exception, error) {
	g.storeless().Redact(&r.Reason, &r.Owner)
	if err := kernel.FirstError(kernel.AtMost("reason", 4000, r.Reason),
		kernel.AtMost("owner, id, rule or fingerprint", 200, r.Owner, r.ID, r.RuleID, r.Fingerprint),
		kernel.CheckLabels(r.Files)); err != nil {
		return Exception{}, err
	}

	e, err := g.project.AddException(g.options.Home, r, g.options.Clock())
	if err == nil && e.Expired(g.options.Clock()) {
		g.notify("This exception has expired already, and has no effect.")
	}
	if p := g.readPolicy(); err == nil && r.RuleID != "" && p.Err() == nil && !p.HasRule(r.RuleID) {
		g.notify(fmt.Sprintf("No rule has the id %q, so this exception has no effect. A check prints each finding's rule id after its severity.",
			r.RuleID))
	}
	return e, err
}

// RevokeException ends an exception, and keeps it on record.
func (g *Checker) RevokeException(id string) (Exception, error) {
	return g.project.RevokeException(g.options.Home, id, g.options.Clock())
}
