package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

var errNoGate = fault.Invalid("this project has no [gate] in " + config.Name + ": run `agent-kernel gate init`")

// Gate is the gate of one checkout.
type Gate struct {
	*checks.Settings
	site *kernel.Checkout
	// held marks the settings that a turn began with, where the checkout now has others. present is the gate of
	// those, if any.
	held    bool
	present *Gate
	// gone marks the stand-in for a gate whose settings are no longer there.
	gone bool
}

// gateAt returns nil if the folder's project has no gate.
func gateAt(s *kernel.Checkout) *Gate {
	s = Configured(s)
	if settings := checks.Load(s.Repository.Root); settings != nil && !fspath.TooWide(settings.Root) {
		return &Gate{Settings: settings, site: s}
	}
	return nil
}

// Configured returns the site whose settings count here. Without git, that is the nearest folder above that has some,
// short of a shared one such as /tmp.
func Configured(s *kernel.Checkout) *kernel.Checkout {
	if s.HasGit || fspath.Exists(filepath.Join(s.Dir, config.Name)) {
		return s
	}

	for dir := filepath.Dir(s.Dir); !fspath.TooWide(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&fs.ModeSticky != 0 {
			break
		}
		if fspath.Exists(filepath.Join(dir, config.Name)) {
			return kernel.CheckoutAt(dir)
		}
	}
	return s
}

// besideTheWork holds for manifests, which only tell of it, and for what Python and macOS leave wherever they look.
func besideTheWork(name string) bool {
	return manifest.IsManifest(name) || strings.Contains("/"+name, "/__pycache__/") || path.Base(name) == ".DS_Store"
}

// content is the tree that receipts and reviews are tied to.
func (g *Gate) content(ctx context.Context) (worktree.Content, error) {
	content, err := worktree.ContentOf(ctx, g.Root)
	maps.DeleteFunc(content, func(name, _ string) bool { return besideTheWork(name) })
	return content, err
}

func (g *Gate) uncommitted(ctx context.Context) ([]string, error) {
	names, err := worktree.Uncommitted(ctx, g.Root)
	return slices.DeleteFunc(names, besideTheWork), err
}

// soundGate returns the working folder's gate, or why there is none that can be used.
func soundGate(k *kernel.Kernel) (*Gate, error) {
	g := gateAt(kernel.CheckoutAt(k.Options.Dir))
	if g == nil {
		return nil, errNoGate
	}
	return g, g.Err()
}

// logged is an entry of the evidence log with its detail read.
type logged[T any] struct {
	db.LogEntry
	Value T
}

// latestLogged returns the newest entry that a query chooses, or nil.
func latestLogged[T any](r *db.Reader, q db.LogQuery) (*logged[T], error) {
	q.Limit = 1
	entries, err := r.Log(q)
	if err != nil || len(entries) == 0 {
		return nil, err
	}

	found := &logged[T]{LogEntry: entries[0]}
	if err := json.Unmarshal(found.Detail, &found.Value); err != nil {
		return nil, fmt.Errorf("read %s: %w; `agent-kernel gate status --verify` checks the log", found.ID(), err)
	}
	return found, nil
}

func (g *Gate) query(subject string, kinds ...string) db.LogQuery {
	return db.LogQuery{Root: g.Root, Kinds: kinds, Subject: subject}
}

// gateTrust is what a person has looked at in a repository. It holds several lists of commands, for its branches.
type gateTrust struct {
	Stamp    string
	Commands []string
	// Profile is the one that was configured then. An edit of the settings cannot go below it.
	Profile checks.Profile
}

const maxTrustedLists = 16

func (g *Gate) trustSetting() string { return "gate-trust:" + g.site.Repository.CommonDir }

func (g *Gate) trust(r *db.Reader) (gateTrust, error) {
	var t gateTrust
	value, err := r.Setting(g.trustSetting())
	if value == "" || json.Unmarshal([]byte(value), &t) != nil || t.Stamp != g.site.Stamp {
		return gateTrust{}, err
	}
	return t, err
}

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
	t, err := g.trust(r)
	if err != nil {
		return Standing{}, err
	}

	commands := g.AllCommands()
	s := Standing{Profile: g.Profile, WasTrusted: t.Stamp != ""}
	s.Trusted = !g.gone && len(g.Faults) == 0 &&
		(slices.Contains(t.Commands, checks.Digest(commands)) || (len(commands) == 0 && !s.WasTrusted))
	if t.Profile > s.Profile {
		s.Profile = t.Profile
		s.RisenBecause = "it was " + t.Profile.String() + " when a person last trusted the gate"
	}

	risen, err := latestLogged[ProfileChange](r, g.query("", kernel.LogProfile))
	if risen != nil && risen.Value.Profile > s.Profile {
		s.Profile = risen.Value.Profile
		s.RisenBecause = risen.Value.Reason
	}
	return s, err
}

// raise logs a rise of the profile, and reports whether it was one.
func (g *Gate) raise(tx *db.Tx, to checks.Profile, reason string) (bool, error) {
	s, err := g.standing(&tx.Reader)
	if err != nil || to <= s.Profile {
		return false, err
	}
	_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogProfile}, ProfileChange{to, reason})
	return err == nil, err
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

	result := Trust{g.Root, !revoke, g.AllCommands()}
	return result, k.WriteAt(ctx, g.Root, true, func(tx *db.Tx, _ kernel.Workspace) error {
		t, err := g.trust(&tx.Reader)
		if err != nil {
			return err
		}

		t = gateTrust{
			g.site.Stamp,
			lists.Last(lists.Distinct(t.Commands, []string{checks.Digest(result.Commands)}), maxTrustedLists),
			g.Profile,
		}
		if revoke {
			t = gateTrust{}
		}

		value, _ := json.Marshal(t) // strings always encode
		_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogTrust}, result)
		return kernel.FirstError(err, tx.SetSetting(g.trustSetting(), string(value)))
	})
}

// Reset clears the count of failures and any reported gap. With profile, it also takes back a rise.
func Reset(ctx context.Context, k *kernel.Kernel, profile bool) (Status, error) {
	g, err := soundGate(k)
	if err == nil {
		err = k.Write(ctx, func(tx *db.Tx) error {
			_, err := kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogReset}, struct{}{})
			if err == nil && profile {
				_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogProfile},
					ProfileChange{checks.Solo, "a person reset it"})
			}
			return err
		})
	}

	if err != nil {
		return Status{}, err
	}
	return ReadStatus(ctx, k, false)
}
