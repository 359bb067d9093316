package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

var errOff = fault.Invalid("capture is off: turn it on with `agent-kernel capture enable --command COMMAND`")

// Status is the setting, and what went wrong of late.
type Status struct {
	Enabled bool `json:"enabled"`
	Command
	// Waiting counts the diffs that have had no usable answer.
	Waiting int                `json:"waiting"`
	Errors  []kernel.HookError `json:"errors"`
}

func readCommand(r *db.Reader) (c Command, err error) {
	value, err := r.Setting(commandSetting)
	if err == nil && value != "" {
		err = json.Unmarshal([]byte(value), &c)
	}
	return c, err
}

// ReadStatus says whether sessions are captured.
func ReadStatus(ctx context.Context, k *kernel.Kernel) (Status, error) {
	c, err := kernel.View(ctx, k, readCommand)

	weekAgo := k.Options.Clock().AddDate(0, 0, -7)
	logged := kernel.RecentHookErrors(k.Home(), weekAgo)
	logged = slices.DeleteFunc(logged, func(e kernel.HookError) bool { return e.Event != agentName })

	return Status{
		Enabled: c.Line != "",
		Command: c,
		Waiting: len(journal.List(waitingFolder(k.Home()))),
		Errors:  append([]kernel.HookError{}, lists.Last(logged, 5)...),
	}, err
}

// Enable sets the command that reads each session's changes.
func Enable(ctx context.Context, k *kernel.Kernel, c Command) (Status, error) {
	c.TimeoutSeconds = cmp.Or(c.TimeoutSeconds, DefaultSeconds)
	_, secrets := redact.Storable(c.Line)
	switch {
	case strings.TrimSpace(c.Line) == "":
		return Status{}, fault.Invalid("the command is empty: give one with --command, such as 'claude -p " +
			"--model haiku'")
	case len(secrets) > 0:
		return Status{}, fault.Invalid("the command holds a secret, which is never stored: " +
			"let it read a variable or a file instead")
	case c.TimeoutSeconds > maxSeconds:
		return Status{}, fault.Invalidf("the time-out is %d s, and the limit is %d", c.TimeoutSeconds, maxSeconds)
	}

	encoded, _ := json.Marshal(c) // a string and a number always encode
	return setCommand(ctx, k, "enable-capture", string(encoded))
}

// Disable stops capturing, also for the sessions that are under way. Diffs that wait stay.
func Disable(ctx context.Context, k *kernel.Kernel) (Status, error) {
	sweepBaselines(ctx, k, 0)
	return setCommand(ctx, k, "disable-capture", "")
}

func setCommand(ctx context.Context, k *kernel.Kernel, action, value string) (Status, error) {
	if err := k.Write(ctx, func(tx *db.Tx) error {
		if err := tx.SetSetting(commandSetting, value); err != nil {
			return err
		}
		return kernel.Audit(tx, action, &db.Config{ID: commandSetting}, value)
	}); err != nil {
		return Status{}, err
	}
	return ReadStatus(ctx, k)
}

func enabledCommand(ctx context.Context, k *kernel.Kernel) (Command, error) {
	command, err := kernel.View(ctx, k, readCommand)
	if err == nil && command.Line == "" {
		err = errOff
	} else if Running() {
		err = fault.Invalid("capture cannot be run by its own command")
	}
	return command, err
}
