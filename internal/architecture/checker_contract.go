package architecture

import (
	"cmp"
	"fmt"
	"slices"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

func (checker *Checker) readContract() Contract {
	return ReadContract(checker.project.Path(ContractFile))
}

// Contract returns the project's change contract, which is an empty draft if there is none.
func (checker *Checker) Contract() (Contract, error) {
	c := checker.readContract()
	return c, checker.usable(c.Source)
}

// ValidateContract demands a complete and sound contract.
func (checker *Checker) ValidateContract() Validation { return checker.readContract().Validate() }

// StartContract replaces the project's contract. It is active unless it says otherwise.
func (checker *Checker) StartContract(c Contract) (Contract, error) {
	checker.storeless().Redact(append(lists.Pointers(c.Notes, c.RequiredTests), &c.Task, &c.Owner)...)
	labels := slices.Concat(c.AllowedFiles, c.ForbiddenFiles, c.ExpectedFiles,
		c.AllowedNewDependencies, c.RequiredTests)
	if err := kernel.FirstError(
		kernel.AtMost("task or note", 4000, append(slices.Clone(c.Notes), c.Task)...),
		kernel.AtMost("owner", 200, c.Owner),
		kernel.CheckLabels(labels),
	); err != nil {
		return c, err
	}

	c.Status = cmp.Or(c.Status, Active)
	c.Owner = cmp.Or(c.Owner, "unassigned")
	earlier := checker.readContract()
	c, err := checker.project.StartContract(c, checker.options.Clock())
	if err != nil {
		return c, err
	}
	if earlier.Status == Active {
		checker.notify("This replaces the active contract for: " + visible.OneLine(earlier.Task, 200))
	}
	if c.Status == Active {
		checker.notify(ReviewModeNote(checker.project, "agents are warned and not stopped")...)
	}

	return c, nil
}

// ReviewModeNote tells someone who has just set a limit that it is not enforced yet. It is empty in strict mode.
func ReviewModeNote(project Project, effect string) []string {
	if ReadPolicy(project.Path(PolicyFile)).Mode == Strict {
		return nil
	}
	return []string{fmt.Sprintf(`The architecture policy is in review mode, so %s. `+
		`To enforce it, set "mode": "strict" in %s/%s.`, effect, Folder, PolicyFile)}
}

// CloseContract ends the project's contract.
func (checker *Checker) CloseContract() (Contract, error) {
	return checker.project.CloseContract(checker.options.Home, checker.options.Clock())
}

// Exceptions returns them all, revoked and expired ones included.
func (checker *Checker) Exceptions() (Exceptions, error) {
	all := ReadExceptions(checker.project.Path(ExceptionsFile))
	return all, checker.usable(all.Source)
}

// AddException sets findings aside until a date.
func (checker *Checker) AddException(r ExceptionRequest) (Exception, error) {
	checker.storeless().Redact(&r.Reason, &r.Owner)
	if err := kernel.FirstError(
		kernel.AtMost("reason", 4000, r.Reason),
		kernel.AtMost("owner, id, rule or fingerprint", 200, r.Owner, r.ID, r.RuleID, r.Fingerprint),
		kernel.CheckLabels(r.Files),
	); err != nil {
		return Exception{}, err
	}

	e, err := checker.project.AddException(checker.options.Home, r, checker.options.Clock())
	if err != nil {
		return e, err
	}

	if e.Expired(checker.options.Clock()) {
		checker.notify("This exception has expired already, and has no effect.")
	}
	if p := checker.readPolicy(); r.RuleID != "" && p.Err() == nil && !p.HasRule(r.RuleID) {
		checker.notify(fmt.Sprintf("No rule has the id %q, so this exception has no effect. "+
			"A check prints each finding's rule id after its severity.",
			r.RuleID))
	}
	return e, nil
}

// RevokeException ends an exception, and keeps it on record.
func (checker *Checker) RevokeException(id string) (Exception, error) {
	return checker.project.RevokeException(checker.options.Home, id, checker.options.Clock())
}
