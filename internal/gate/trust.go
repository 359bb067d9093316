package gate

import (
	"context"
	"encoding/json"

	"agent-kernel/db"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// trustRecord is what a person has looked at in a repository. It holds several lists of commands, for its branches.
type trustRecord struct {
	Stamp    string
	Commands []string
	// Profile is the one that was configured then. An edit of the settings cannot go below it.
	Profile checks.Profile
}

const maxTrustedLists = 16

func (g *Gate) trustSetting() string { return "gate-trust:" + g.checkout.Repository.CommonDir }

func (g *Gate) trust(r *db.Reader) (trustRecord, error) {
	value, err := r.Setting(g.trustSetting())
	if err != nil || value == "" {
		return trustRecord{}, err
	}

	// A record that cannot be read grants nothing, and nor does that of an earlier repository at this path.
	var trust trustRecord
	isReadable := json.Unmarshal([]byte(value), &trust) == nil
	if !isReadable || trust.Stamp != g.checkout.Stamp {
		return trustRecord{}, nil
	}
	return trust, nil
}

// Trust is what hooks may now run.
type Trust struct {
	Root     string         `json:"root"`
	Trusted  bool           `json:"trusted"`
	Commands []checks.Check `json:"commands"`
}

// SetTrust lets hooks run this repository's commands for as long as they stay the same.
func SetTrust(ctx context.Context, k *kernel.Kernel, revoke bool) (Trust, error) {
	g, err := soundGate(k)
	if g == nil && revoke {
		g = goneGate(kernel.CheckoutAt(k.Options.Dir))
	}
	if g == nil || (err != nil && !revoke) {
		return Trust{}, err
	}

	result := Trust{Root: g.Root, Trusted: !revoke, Commands: g.AllCommands()}
	err = k.WriteAt(ctx, g.Root, true, func(tx *db.Tx, _ kernel.Workspace) error {
		earlier, err := g.trust(&tx.Reader)
		if err != nil {
			return err
		}

		var trust trustRecord
		if !revoke {
			digests := lists.Distinct(earlier.Commands, []string{checks.Digest(result.Commands)})
			trust.Stamp = g.checkout.Stamp
			trust.Commands = lists.Last(digests, maxTrustedLists)
			trust.Profile = g.Profile
		}

		if _, err := kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogTrust}, result); err != nil {
			return err
		}
		value, _ := json.Marshal(trust) // strings always encode
		return tx.SetSetting(g.trustSetting(), string(value))
	})
	return result, err
}

// lastTrust returns the id of the latest log entry in which a person trusted the gate, or revoked that.
func (g *Gate) lastTrust(r *db.Reader) (string, error) {
	entry, err := latestLogged[Trust](r, g.query("", kernel.LogTrust))
	if entry == nil {
		return "", err
	}
	return entry.ID(), nil
}
