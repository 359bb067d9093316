package cli

import (
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/kernel"
)

// leftErrand is the answer of a command that has saved nothing itself.
type leftErrand struct {
	Saved  bool   `json:"saved"`
	Errand string `json:"errand"`
}

// useOrLeave is use for a command that an agent may give in a sandbox. Where the store cannot be written, it leaves
// the errand to the hook.
func useOrLeave[T any](c *call, errand gate.Errand, useCase func(*kernel.Kernel) (T, error), show func(T)) error {
	k, err := c.kernel()
	if err != nil {
		return err
	}

	result, err := useCase(k)
	inAgentsShell := kernel.WhoCalls("").Name != ""
	if !errors.Is(err, db.ErrReadOnly) || !inAgentsShell {
		return present(c, result, err, show)
	}

	path, err := gate.LeaveErrand(k, errand)
	return present(c, leftErrand{Errand: path}, err, func(left leftErrand) {
		c.printf("The store cannot be written from this sandbox, so the request is left in the file below. "+
			"The hook carries it out when it sees that line, "+
			"and tells you the result. If it tells nothing, nothing was saved.\nErrand: %s\n", left.Errand)
	})
}
