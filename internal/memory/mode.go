package memory

import (
	"context"
	"errors"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/kernel"
)

// The modes say which proposals are approved without a person.
const (
	ModeApproval = "approval"
	ModeTrusted  = "trusted"
	ModeBypass   = "bypass"
)

const modeKey = "agentWriteMode"

// Modes lists the modes, the default first.
func Modes() []string { return []string{ModeApproval, ModeTrusted, ModeBypass} }

func readMode(r *db.Reader) (string, error) {
	var settings struct {
		Mode string `json:"agentWriteMode"`
	}
	err := kernel.ReadConfig(r, db.ConfigSettings, &settings)
	if err != nil || !slices.Contains(Modes(), settings.Mode) {
		return ModeApproval, err
	}
	return settings.Mode, nil
}

// Mode returns the mode in force.
func Mode(ctx context.Context, k *kernel.Kernel) (string, error) {
	return kernel.View(ctx, k, readMode)
}

// SetMode changes the mode. Proposals that are pending stay so.
func SetMode(ctx context.Context, k *kernel.Kernel, mode string) error {
	if err := kernel.OneOf("mode", mode, Modes()); err != nil {
		return err
	}
	return k.Write(ctx, func(tx *db.Tx) error {
		settings := jsonfile.Value{Kind: jsonfile.Object}
		config, err := db.Get[*db.Config](&tx.Reader, db.ConfigSettings)
		if err == nil {
			if stored, _ := jsonfile.Parse(string(config.Body)); stored.Kind == jsonfile.Object {
				settings = stored.Without(modeKey)
			}
		} else if !errors.Is(err, db.ErrNotFound) {
			return err
		}

		settings.Items = append(settings.Items, jsonfile.Text(mode).Named(modeKey))
		return kernel.Revise(tx, "set-mode", &db.Config{ID: db.ConfigSettings, Body: settings.AppendCompact(nil)}, mode)
	})
}

// approveByMode approves a new proposal if the mode says so, and returns its memory. Otherwise it returns nil.
func approveByMode(tx *db.Tx, proposal *db.Proposal) (*Approved, error) {
	mode, err := readMode(&tx.Reader)
	if err != nil || mode == ModeApproval {
		return nil, err
	}

	if mode == ModeTrusted {
		// Retiring a memory is as weighty as making it.
		affected := []*db.Statement{&proposal.Statement}
		if old, err := db.Get[*db.Memory](&tx.Reader, proposal.Supersedes); err == nil {
			affected = append(affected, &old.Statement)
		} else if !errors.Is(err, db.ErrNotFound) {
			return nil, err
		}

		needsPerson := func(s *db.Statement) bool {
			return s.ProjectID == "" || s.ProjectID != proposal.ProjectID || s.Level == db.LevelCritical
		}
		if slices.ContainsFunc(affected, needsPerson) {
			return nil, nil
		}
	}

	tx.Actor = "mode:" + mode
	if endsBlock, err := isBlocking(&tx.Reader, proposal.Supersedes); err != nil || endsBlock {
		return nil, err // in any mode, that waits for a person
	}

	approved, err := adopt(tx, proposal.Statement, []string{proposal.Supersedes}, nil)
	if err != nil {
		return nil, err
	}
	return &approved, Decide(tx, proposal, db.StatusApproved, "Approved automatically, in "+mode+" mode.")
}
