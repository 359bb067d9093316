package kernel

import (
	"context"
	"encoding/json"
	"errors"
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
	"agent-kernel/internal/gate"
	"agent-kernel/internal/manifest"
	"agent-kernel/internal/worktree"
)

// The kinds of entry in the evidence log. The gate's state is read from the latest of each.
const (
	logCheck, logReset, logGaveWay, logGap = "check", "reset", "gave-way", "gap"
	logProfile, logTrust, logReview        = "profile", "trust", "review"
	logCall                                = "tool"
)

// Refusal is the error of a gate or a review that says no.
type Refusal struct{ error }

func refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

var errNoGate = errors.New("this project has no [gate] in " + config.Name + ": run `agent-kernel gate init`")

// projectGate is the gate of one checkout.
type projectGate struct {
	*gate.Settings
	site *site
	// held marks the settings that a turn began with, where the checkout now has others. present is the gate of those, if any.
	held    bool
	present *projectGate
	// gone marks the stand-in for a gate whose settings are no longer there.
	gone bool
}

// gateAt returns nil if the folder's project has no gate.
func gateAt(s *site) *projectGate {
	s = s.configured()
	if settings := gate.Load(s.checkout.Root); settings != nil && !tooWide(settings.Root) {
		return &projectGate{Settings: settings, site: s}
	}
	return nil
}

// configured returns the site whose settings count here. Without git, that is the nearest folder above that has some,
// short of a shared one such as /tmp.
func (s *site) configured() *site {
	if s.git || exists(filepath.Join(s.dir, config.Name)) {
		return s
	}
	for dir := filepath.Dir(s.dir); !tooWide(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&fs.ModeSticky != 0 {
			break
		} else if exists(filepath.Join(dir, config.Name)) {
			return siteOf(dir)
		}
	}
	return s
}

// besideTheWork holds for manifests, which only tell of it, and for what Python and macOS leave wherever they look.
func besideTheWork(name string) bool {
	return manifest.IsManifest(name) || strings.Contains("/"+name, "/__pycache__/") || path.Base(name) == ".DS_Store"
}

// content is the tree that receipts and reviews are tied to.
func (g *projectGate) content(ctx context.Context) (worktree.Content, error) {
	content, err := worktree.ContentOf(ctx, g.Root)
	maps.DeleteFunc(content, func(name, _ string) bool { return besideTheWork(name) })
	return content, err
}

func (g *projectGate) uncommitted(ctx context.Context) ([]string, error) {
	names, err := worktree.Uncommitted(ctx, g.Root)
	return slices.DeleteFunc(names, besideTheWork), err
}

// soundGate returns the working folder's gate, or why there is none that can be used.
func (k *Kernel) soundGate() (*projectGate, error) {
	g := gateAt(siteOf(k.options.Dir))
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

func (g *projectGate) query(subject string, kinds ...string) db.LogQuery {
	return db.LogQuery{Root: g.Root, Kinds: kinds, Subject: subject}
}

func appendLog[T any](tx *db.Tx, root string, entry db.LogEntry, detail T) (db.LogEntry, error) {
	var err error
	if entry.Detail, err = json.Marshal(detail); err == nil {
		err = tx.AppendLog(root, &entry)
	}
	return entry, err
}

// gateTrust is what a person has looked at in a repository. It holds several lists of commands, for its branches.
type gateTrust struct {
	Stamp    string
	Commands []string
	// Profile is the one that was configured then. An edit of the settings cannot go below it.
	Profile gate.Profile
}

const maxTrustedLists = 16

func (g *projectGate) trustSetting() string { return "gate-trust:" + g.site.checkout.CommonDir }

func (g *projectGate) trust(r *db.Reader) (gateTrust, error) {
	var t gateTrust
	value, err := r.Setting(g.trustSetting())
	if value == "" || json.Unmarshal([]byte(value), &t) != nil || t.Stamp != g.site.stamp {
		return gateTrust{}, err
	}
	return t, err
}

// ProfileChange is a rise of the profile, or a person's taking it back.
type ProfileChange struct {
	Profile gate.Profile `json:"profile"`
	Reason  string       `json:"reason"`
}

// Standing is how much a checkout's gate may do, and asks for.
type Standing struct {
	Profile gate.Profile `json:"profile"`
	// RisenBecause is set if that is above the configured one.
	RisenBecause string `json:"risenBecause,omitempty"`
	// Trusted says that hooks may run the commands, and WasTrusted that they could before the settings changed.
	Trusted    bool `json:"trusted"`
	WasTrusted bool `json:"-"`
}

func (g *projectGate) standing(r *db.Reader) (Standing, error) {
	t, err := g.trust(r)
	if err != nil {
		return Standing{}, err
	}
	commands := g.AllCommands()
	s := Standing{Profile: g.Profile, WasTrusted: t.Stamp != ""}
	s.Trusted = !g.gone && len(g.Faults) == 0 &&
		(slices.Contains(t.Commands, gate.Digest(commands)) || len(commands) == 0 && !s.WasTrusted)
	if t.Profile > s.Profile {
		s.Profile, s.RisenBecause = t.Profile, "it was "+t.Profile.String()+" when a person last trusted the gate"
	}
	risen, err := latestLogged[ProfileChange](r, g.query("", logProfile))
	if risen != nil && risen.Value.Profile > s.Profile {
		s.Profile, s.RisenBecause = risen.Value.Profile, risen.Value.Reason
	}
	return s, err
}

// raise logs a rise of the profile, and reports whether it was one.
func (g *projectGate) raise(tx *db.Tx, to gate.Profile, reason string) (bool, error) {
	s, err := g.standing(&tx.Reader)
	if err != nil || to <= s.Profile {
		return false, err
	}
	_, err = appendLog(tx, g.Root, db.LogEntry{Kind: logProfile}, ProfileChange{to, reason})
	return err == nil, err
}

// GateTrust is what hooks may now run.
type GateTrust struct {
	Root     string       `json:"root"`
	Trusted  bool         `json:"trusted"`
	Commands []gate.Check `json:"commands"`
}

// TrustGate lets hooks run this repository's commands for as long as they stay the same.
func (k *Kernel) TrustGate(ctx context.Context, revoke bool) (GateTrust, error) {
	g, err := k.soundGate()
	if g == nil && revoke {
		g = goneGate(siteOf(k.options.Dir))
	}
	if g == nil || err != nil && !revoke {
		return GateTrust{}, err
	}
	result := GateTrust{g.Root, !revoke, g.AllCommands()}
	return result, k.writeAt(ctx, g.Root, true, func(tx *db.Tx, _ Workspace) error {
		t, err := g.trust(&tx.Reader)
		if err != nil {
			return err
		}
		t = gateTrust{g.site.stamp, lastOf(union(t.Commands, []string{gate.Digest(result.Commands)}), maxTrustedLists), g.Profile}
		if revoke {
			t = gateTrust{}
		}
		value, _ := json.Marshal(t) // strings always encode
		_, err = appendLog(tx, g.Root, db.LogEntry{Kind: logTrust}, result)
		return firstError(err, tx.SetSetting(g.trustSetting(), string(value)))
	})
}

// ResetGate clears the count of failures and any reported gap. With profile, it also takes back a rise.
func (k *Kernel) ResetGate(ctx context.Context, profile bool) (GateStatus, error) {
	g, err := k.soundGate()
	if err == nil {
		err = k.write(ctx, func(tx *db.Tx) error {
			_, err := appendLog(tx, g.Root, db.LogEntry{Kind: logReset}, struct{}{})
			if err == nil && profile {
				_, err = appendLog(tx, g.Root, db.LogEntry{Kind: logProfile}, ProfileChange{gate.Solo, "a person reset it"})
			}
			return err
		})
	}
	if err != nil {
		return GateStatus{}, err
	}
	return k.GateStatus(ctx, false)
}
