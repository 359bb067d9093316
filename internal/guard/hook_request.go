package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// usePermissionOrLog uses a person's permission for this exact call, or else logs the call and returns the id that
// a person can allow.
func usePermissionOrLog(
	call *session.Call,
	k *kernel.Kernel,
	checkout *kernel.Checkout,
	p *policy.Policy,
	j Judgement,
) (id string, allowed bool) {
	if k == nil {
		return "", false
	}

	tool := call.Event.Tool
	request := db.GuardRequest{
		Host:   string(call.Event.Host),
		Folder: checkout.Dir,
		Action: describeAction(call, p),
		Level:  j.Level.String(),
		Digest: kernel.Digest(fmt.Sprintf("%q %q %#v", checkout.Dir, tool.Command, tool.Files)),
	}

	caller := ""
	if tool.CallID != "" {
		caller = call.Event.Session + " " + tool.CallID
	}

	save := func(tx *db.Tx) (err error) {
		id, err = tx.UseGuardPermission(request.Digest, caller)
		if err != nil || id != "" {
			allowed = true
			return err
		}

		request.Findings, err = json.Marshal(j.Findings)
		if err != nil {
			return err
		}
		err = tx.AddGuardRequest(&request)
		id = request.ID
		return err
	}

	// A hook waits only briefly for the store. A stop is worth a longer wait, since a permission may lie there.
	tries := 1
	if j.Level.Stops() {
		tries = int(session.LongTimeout / session.BusyTimeout)
	}

	var err error
	for range tries {
		err = k.Store.Update(call.Ctx, save)
		if !errors.Is(err, db.ErrBusy) {
			break
		}
	}
	if !call.OK(err) {
		return "", false
	}
	return id, allowed
}

// describeAction is what a person is shown of a call: its command, or its diffs, without the policy's secrets.
func describeAction(call *session.Call, p *policy.Policy) string {
	tool := call.Event.Tool
	if tool.Action != host.Edit {
		return p.Mask(tool.Command)
	}

	var action strings.Builder
	for _, file := range tool.Files {
		owner := p.Of(call.Absolute(file.Path))
		diff := owner.Mask(worktree.DiffOf(file.Path, file.Old, file.New))
		fmt.Fprintf(&action, "change %s\n%s\n", file.Path, diff)
	}
	return action.String()
}
