// Package semantic switches search by meaning on and off, and says what state it is in.
// The model is run by search/embedding, and its vectors are kept by search/vectors.
package semantic

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/search/vectors"
)

// Status is the state of search by meaning.
type Status struct {
	Enabled bool `json:"enabled"`
	// Folder holds the model.
	Folder string `json:"folder"`
	vectors.State
	// Problem says why words serve alone although it is enabled, and Advice what to do about that.
	Problem string `json:"problem,omitempty"`
	Advice  string `json:"advice,omitempty"`
}

// ReadStatus loads the model and reads all the vectors, so it finds whatever a search could run into.
func ReadStatus(ctx context.Context, k *kernel.Kernel) Status {
	setting, err := k.Vectors.Setting()
	if errors.Is(err, vectors.ErrOff) {
		return Status{}
	}

	status := Status{Enabled: true, Folder: setting.Folder}
	var damage error
	if err == nil {
		status.State, damage = k.Vectors.State(ctx, setting)
		_, err = k.Vectors.Model(setting)
	}

	switch {
	case err != nil:
		status.Problem = err.Error()
		status.Advice = "Run `agent-kernel semantic enable` again, or `agent-kernel semantic disable`."
	case damage != nil:
		status.Problem = damage.Error()
		status.Advice = "Run `agent-kernel semantic enable` or `agent-kernel doctor --fix` to index the store again."
	}
	return status
}

// Request asks for search by meaning.
type Request struct {
	// Folder holds the model. If it is "", the one in use is kept, or the usual one is downloaded.
	Folder string
	// Downloading and Indexing are told of the progress.
	Downloading, Indexing func(done, total int)
}

// Enable switches search by meaning on, and indexes the store. If that is interrupted, it goes on later by itself.
func Enable(ctx context.Context, k *kernel.Kernel, r Request) (Status, error) {
	if k.Store.ReadOnly() {
		return Status{}, db.ErrReadOnly
	}

	setting, err := chooseModel(ctx, k, r)
	if err != nil {
		return Status{}, err
	}

	model, err := k.Vectors.Model(setting)
	if err == nil {
		err = checkScale(model)
	}
	if err != nil {
		return Status{}, fault.With(fault.BadRequest, err)
	}

	setting.Fingerprint = model.Fingerprint()
	if err := k.Vectors.SwitchOn(setting); err != nil {
		return Status{}, fmt.Errorf("switch on search by meaning: %w", err)
	}

	if _, err := k.Vectors.DropIfDamaged(ctx, setting); err != nil {
		return Status{}, err
	}
	if err := k.Vectors.CatchUp(ctx, vectors.WhileUserWaits, r.Indexing); err != nil {
		return Status{}, fmt.Errorf("index the store by meaning: %w", err)
	}
	return ReadStatus(ctx, k), nil
}

func chooseModel(ctx context.Context, k *kernel.Kernel, r Request) (vectors.Setting, error) {
	if r.Folder != "" {
		return vectors.Setting{Folder: filepath.Clean(k.Options.Absolute(r.Folder))}, nil
	}

	// Somebody who chose a folder may have done so to stay off the network.
	usual := filepath.Join(k.Home(), "models", usualModel().name())
	if inUse, err := k.Vectors.Setting(); err == nil && inUse.Folder != usual {
		if _, err := k.Vectors.Model(vectors.Setting{Folder: inUse.Folder}); err == nil {
			return vectors.Setting{Folder: inUse.Folder}, nil
		}
	}

	// Without a runtime the download would be of no use.
	if _, err := k.Vectors.Model(vectors.Setting{Folder: usual}); errors.Is(err, vectors.ErrNoRuntime) {
		return vectors.Setting{}, fault.With(fault.BadRequest, err)
	}
	return vectors.Setting{Folder: usual}, usualModel().download(ctx, usual, r.Downloading)
}

// checkScale refuses a model whose cosines do not mean what the ranking takes them to. Some give any two texts
// more than 0.7, and with one of those every query would find everything.
func checkScale(model vectors.Model) error {
	const mostForUnrelated, leastForRelated = .25, .4

	texts := []string{
		"The database connection timed out.",
		"Cannot reach the SQL server in time.",
		"Water the tomato plants every morning.",
	}

	var related, unrelated float32
	embedded := make([][]float32, len(texts))
	for i, text := range texts {
		var err error
		if embedded[i], err = model.Embed(text); err != nil {
			return err
		}
	}
	for i, value := range embedded[0] {
		related += value * embedded[1][i]
		unrelated += value * embedded[2][i]
	}

	if related >= leastForRelated && unrelated <= mostForUnrelated {
		return nil
	}
	return fmt.Errorf("this model gives related texts a cosine of %.2f and unrelated ones %.2f, "+
		"and the ranking needs at least %.2f and at most %.2f: use another, such as %s",
		related, unrelated, leastForRelated, mostForUnrelated, usualModel().repository)
}

// Disable goes back to words alone, and deletes the vectors. It keeps the model, and returns its folder.
func Disable(k *kernel.Kernel) (Status, error) {
	setting, _ := k.Vectors.Setting() // a damaged setting is removed all the same
	if err := k.Vectors.SwitchOff(); err != nil {
		return Status{}, fmt.Errorf("switch off search by meaning: %w", err)
	}
	return Status{Folder: setting.Folder}, nil
}
