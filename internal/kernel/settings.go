package kernel

import (
	"context"
	"encoding/json"
	"errors"

	"agent-kernel/db"
)

// ReadConfig fills into from an imported document. A missing one, or one of another shape, leaves it as it is.
func ReadConfig(r *db.Reader, id string, into any) error {
	config, err := db.Get[*db.Config](r, id)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}
	if err == nil {
		_ = json.Unmarshal(config.Body, into)
	}
	return err
}

// StrictMode returns the npm tool's setting of that name, which is on by default.
func (k *Kernel) StrictMode(ctx context.Context) (bool, error) {
	return View(ctx, k, func(r *db.Reader) (bool, error) {
		settings := struct{ StrictMode bool }{true}
		err := ReadConfig(r, db.ConfigSettings, &settings)
		return settings.StrictMode, err
	})
}

// PolicyPack returns the stored policy pack, or an empty one.
func (k *Kernel) PolicyPack(ctx context.Context) (json.RawMessage, error) {
	return View(ctx, k, func(r *db.Reader) (json.RawMessage, error) {
		pack := json.RawMessage(`{"version":1,"denyCommands":[],"secretPatterns":[],"forbiddenContentPatterns":[]}`)
		err := ReadConfig(r, db.ConfigPolicies, &pack)
		return pack, err
	})
}
