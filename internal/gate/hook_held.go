package gate

import (
	"os"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/redact"
)

// A turn is judged by the settings that it began with. They lie in the tree that the agent works on,
// where a stash, a reset or an edit would otherwise take the gate away or weaken it.

// heldSettingsFile is the journal's copy of the settings, without secrets.
const heldSettingsFile = "gate-settings"

const settingsChangedAdvice = "The gate's settings in " + config.Name +
	" have changed or gone since this work began, so the earlier ones still apply. " +
	"Put them back, or tell the user that new ones count after `agent-kernel gate trust`."

// heldSettings describes the settings that a session holds on to.
type heldSettings struct {
	Root, Branch string
	// Trusted is the digest of the commands if a person had trusted them. It serves where the store cannot be read
	// later.
	Trusted string `json:",omitempty"`
	// LastTrust is the log entry of a person's latest `gate trust`.
	LastTrust string `json:",omitempty"`
	// Left identifies the other settings that a turn left behind. While they stay, the held ones apply to later turns
	// too.
	Left string `json:",omitempty"`
}

// settingsText returns a gate's file without secrets. It is empty where there is no gate.
func settingsText(g *Gate) string {
	if g == nil {
		return ""
	}
	text, _ := redact.Storable(g.Text)
	return text
}

func (g *Gate) branch() string { return g.checkout.Repository.Branch() }

// holdSettings notes the settings of a turn that begins, and returns the gate that it will be judged by. g may be nil.
func holdSettings(call *session.Call, g *Gate) *Gate {
	earlier := stateOf(call).Held
	kept := heldInPlaceOf(call, g)
	if kept != nil && earlier.Left == kernel.Digest(settingsText(g)) && earlier.Branch == kept.branch() {
		return kept
	}

	stateOf(call).Held = heldSettings{}
	if g == nil || len(g.Faults) > 0 {
		return g
	}

	held := heldSettings{Root: g.Root, Branch: g.branch()}
	if k := call.Kernel(); k != nil {
		call.OK(k.Store.View(call.Ctx, func(r *db.Reader) error {
			standing, err := g.standing(r)
			if err != nil {
				return err
			}
			if standing.Trusted {
				held.Trusted = checks.Digest(g.AllCommands())
			}
			held.LastTrust, err = g.lastTrust(r)
			return err
		}))
	}

	err := os.WriteFile(call.Journal.Path(heldSettingsFile), []byte(settingsText(g)), 0o600)
	if call.OK(err) {
		stateOf(call).Held = held
	}
	return g
}

// heldInPlaceOf returns the held gate if the checkout's present one, which may be nil, has other settings.
func heldInPlaceOf(call *session.Call, present *Gate) *Gate {
	root := stateOf(call).Held.Root
	if root == "" || call.Journal == nil || (present != nil && present.Root != root) || !fspath.IsFolder(root) {
		return nil
	}

	text, err := os.ReadFile(call.Journal.Path(heldSettingsFile))
	if !call.OK(err) || string(text) == settingsText(present) {
		return nil
	}

	settings := checks.Parse(root, config.File{Name: config.Name, Text: string(text)})
	if settings == nil {
		return nil
	}
	return &Gate{Settings: settings, checkout: kernel.CheckoutAt(root), held: true, present: present}
}

// decidingGate chooses between a held gate and the present one. The present one counts where that is a person's doing.
func decidingGate(call *session.Call, r *db.Reader, g *Gate) (*Gate, error) {
	if g.present == nil {
		return g, nil
	}

	before, err := g.standing(r)
	if err != nil {
		return g, err
	}
	now, err := g.present.standing(r)
	if err != nil {
		return g, err
	}
	lastTrust, err := g.lastTrust(r)
	if err != nil {
		return g, err
	}

	held := stateOf(call).Held
	trustedSince := lastTrust != held.LastTrust
	ofAnotherBranch := held.Branch != g.branch() && !slices.Equal(g.Checks(), g.present.Checks())
	if !before.Trusted || (now.Trusted && (trustedSince || ofAnotherBranch)) {
		return g.present, nil
	}
	return g, nil
}

// noteSettingsLeft remembers whether the turn ends with other settings than it is judged by.
func (t *turnEnd) noteSettingsLeft() {
	stateOf(t.Call).Held.Left = ""
	if t.g.held {
		stateOf(t.Call).Held.Left = kernel.Digest(settingsText(t.g.present))
	}
}

// judgeWithoutStore runs the checks of a gate that was trusted when the turn began. The rules that need the log are
// left out.
func (t *turnEnd) judgeWithoutStore() (Report, error) {
	outcomes, err := t.g.runChecks(t.Ctx, nil)
	if err != nil {
		return Report{}, err
	}

	failed := slices.ContainsFunc(outcomes, func(check CheckOutcome) bool { return !check.OK })
	return Report{OK: !failed, Checks: outcomes, MaxFailures: t.g.MaxFailures, after: t.content}, nil
}
