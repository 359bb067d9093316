package gate

import (
	"context"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
)

// ProfileChange is a rise of the profile, or a person's taking it back.
type ProfileChange struct {
	Profile checks.Profile `json:"profile"`
	Reason  string         `json:"reason"`
}

// Standing is how much a checkout's gate may do, and asks for.
type Standing struct {
	Profile checks.Profile `json:"profile"`
	// RisenBecause is set if that is above the configured one.
	RisenBecause string `json:"risenBecause,omitempty"`
	// Trusted says that hooks may run the commands, and WasTrusted that they could before the settings changed.
	Trusted    bool `json:"trusted"`
	WasTrusted bool `json:"-"`
}

func (g *Gate) standing(r *db.Reader) (Standing, error) {
	trust, err := g.trust(r)
	if err != nil {
		return Standing{}, err
	}

	commands := g.AllCommands()
	standing := Standing{Profile: g.Profile, WasTrusted: trust.Stamp != ""}
	approved := slices.Contains(trust.Commands, checks.Digest(commands))
	nothingToTrust := len(commands) == 0 && !standing.WasTrusted
	standing.Trusted = !g.gone && len(g.Faults) == 0 && (approved || nothingToTrust)

	if trust.Profile > standing.Profile {
		standing.Profile = trust.Profile
		standing.RisenBecause = "it was " + trust.Profile.String() + " when a person last trusted the gate"
	}

	risen, err := latestLogged[ProfileChange](r, g.query("", kernel.LogProfile))
	if risen != nil && risen.Value.Profile > standing.Profile {
		standing.Profile = risen.Value.Profile
		standing.RisenBecause = risen.Value.Reason
	}
	return standing, err
}

// raise logs a rise of the profile, and reports whether it was one.
func (g *Gate) raise(tx *db.Tx, to checks.Profile, reason string) (bool, error) {
	standing, err := g.standing(&tx.Reader)
	if err != nil || to <= standing.Profile {
		return false, err
	}
	_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogProfile}, ProfileChange{to, reason})
	return err == nil, err
}

// Reset clears the count of failures and any reported gap. With profile, it also takes back a rise.
func Reset(ctx context.Context, k *kernel.Kernel, profile bool) (Status, error) {
	g, err := soundGate(k)
	if err != nil {
		return Status{}, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		_, err := kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogReset}, struct{}{})
		if err != nil || !profile {
			return err
		}

		lowered := ProfileChange{Profile: checks.Solo, Reason: "a person reset it"}
		_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogProfile}, lowered)
		return err
	})
	if err != nil {
		return Status{}, err
	}

	return ReadStatus(ctx, k, false)
}
