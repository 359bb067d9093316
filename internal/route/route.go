// Package route gives an agent a word of caution, and a pack of advice for the domain, when a prompt asks for risky or
// long work. Ordinary work gets nothing. The package classify decides which is which.
package route

import (
	"context"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/route/classify"
)

// offSetting has a value while routing is off.
const offSetting = "route-off"

// Switch says whether hooks route prompts.
type Switch struct {
	Enabled bool `json:"enabled"`
}

// Advice is a task's route, and what a hook would tell a new session of it.
type Advice struct {
	classify.Route
	Switch
	// Text is empty for ordinary work, and while routing is off.
	Text string `json:"text"`
	// Pack is the file that the pack came from, or "built-in".
	Pack string `json:"pack,omitempty"`
}

// Task routes a task in the working folder. It notifies the user of packs that cannot be used.
func Task(ctx context.Context, k *kernel.Kernel, task string) (Advice, error) {
	if strings.TrimSpace(task) == "" {
		return Advice{}, fault.Invalid(`the task is empty: give it as in ` + "`agent-kernel route \"Cut the release\"`")
	}

	enabled, err := kernel.View(ctx, k, isEnabled)
	advice := Advice{Route: classify.Prompt(task), Switch: Switch{enabled}}
	if err != nil || !enabled || advice.IsOrdinary() {
		return advice, err
	}

	pack, problems := packFor(ctx, k, advice.Domain)
	for _, problem := range problems {
		k.Notify(problem.Error())
	}
	advice.Text = strings.TrimSpace(line(advice.Route, cautionsFor(advice.Route, nil)) + "\n" + pack.text)
	advice.Pack = pack.source
	return advice, nil
}

func isEnabled(r *db.Reader) (bool, error) {
	off, err := r.Setting(offSetting)
	return off == "", err
}

// SetEnabled turns routing on or off, for all of the user's projects.
func SetEnabled(ctx context.Context, k *kernel.Kernel, enabled bool) (Switch, error) {
	action, value := "disable-routing", "true"
	if enabled {
		action, value = "enable-routing", ""
	}

	return Switch{enabled}, k.Write(ctx, func(tx *db.Tx) error {
		if err := tx.SetSetting(offSetting, value); err != nil {
			return err
		}
		return kernel.Audit(tx, action, &db.Config{ID: offSetting}, value)
	})
}
