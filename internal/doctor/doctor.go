package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/semantic"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// Check is one thing that the doctor looked at. It can be OK and still have advice.
type Check struct {
	Label  string `json:"label"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Advice says what to do next.
	Advice string `json:"advice,omitempty"`
}

// Diagnosis is the doctor's report.
type Diagnosis struct {
	OK bool `json:"ok"`
	// Status is "ok" or "attention required".
	Status string  `json:"status"`
	Home   string  `json:"home"`
	Checks []Check `json:"checks"`
}

// Doctor examines the store, and what is installed for agents. It opens the store itself, because one that does not
// open is a finding too.
func Doctor(ctx context.Context, options kernel.Options) Diagnosis {
	d := Diagnosis{OK: true, Status: "ok", Home: options.Home}
	if k, err := kernel.Open(ctx, options); err != nil {
		d.Checks = []Check{brokenDatabase(err)}
	} else {
		defer k.Close()
		d.Checks = examine(ctx, k)
	}

	d.Checks = append(d.Checks, checkCommitScan(ctx, options)...)
	d.Checks = append(d.Checks, checkAgents(ctx, options)...)
	if slices.ContainsFunc(d.Checks, func(c Check) bool { return !c.OK }) {
		d.OK = false
		d.Status = "attention required"
	}
	return d
}

func examine(ctx context.Context, k *kernel.Kernel) []Check {
	health, err := readHealth(ctx, k)
	if err != nil {
		return []Check{brokenDatabase(err)}
	}

	text := Check{Label: "full-text index", OK: true, Detail: "agrees with the records"}
	if len(health.Drift) > 0 {
		text.OK = false
		text.Detail = strings.Join(health.Drift, "; ")
		text.Advice = adviseReindex
	}

	return []Check{
		{Label: "database", OK: true, Detail: k.Store.Path() + " is sound"},
		checkHome(k),
		checkBackups(k),
		checkImport(ctx, k),
		text,
		checkIndex(ctx, k),
		checkMeaning(ctx, k),
		checkProjects(ctx, k),
		checkPolicy(ctx, k),
		checkGit(ctx),
		checkInbox(ctx, k),
		checkGuidance(ctx, k),
	}
}

// readHealth checks the whole database, and gives ErrDamaged for any damage.
func readHealth(ctx context.Context, k *kernel.Kernel) (db.Health, error) {
	health, err := kernel.View(ctx, k, (*db.Reader).Check)
	if err == nil && len(health.Damage) > 0 {
		err = fmt.Errorf("%w: %s", db.ErrDamaged, strings.Join(health.Damage, "; "))
	}
	if err == nil {
		err = k.Store.CheckHeader(ctx)
	}
	return health, err
}

func checkBackups(k *kernel.Kernel) Check {
	c := Check{Label: "backups", OK: true, Detail: "none yet; one is made by itself once something is saved"}
	if all := backup.AutomaticBackups(k); len(all) > 0 {
		c.Detail = fmt.Sprintf("%d automatic, the latest from %s", len(all),
			all[0].At.UTC().Local().Format("2006-01-02 15:04"))
	}
	if fspath.Exists(backup.AttemptStamp(k)) {
		c.Advice = "The latest automatic backup has not finished. " +
			"If that stays so, run `agent-kernel backup` to see why."
	}
	return c
}

const adviseReindex = "Run `agent-kernel doctor --fix`, or `agent-kernel reindex`."

func brokenDatabase(err error) Check {
	c := Check{Label: "database", Detail: strings.TrimSuffix(err.Error(), "; run `agent-kernel doctor`")}
	switch {
	case errors.Is(err, db.ErrDamaged):
		c.Advice = "Run `agent-kernel doctor --fix`. " +
			"It rebuilds the store from what can still be read and from the latest backup, and keeps the damaged file."
	case errors.Is(err, db.ErrTooNew):
		c.Advice = "Install a newer agent-kernel. This one has not changed the store."
	case errors.Is(err, db.ErrOtherMachine):
		c.Advice = "Give each machine a store of its own. This one has not touched the store."
	case errors.Is(err, db.ErrBusy):
		c.Advice = "Wait for the other process to finish, and run this again."
	default:
		c.Advice = "Check that AGENT_KERNEL_HOME names a folder that you can read and write, on a disk with free space."
	}

	return c
}

func checkHome(k *kernel.Kernel) Check {
	c := Check{Label: "home folder", OK: true, Detail: k.Home() + " is writable"}
	if k.Store.ReadOnly() {
		c.Detail = k.Home() + " is read-only here, so searches work and nothing can be saved"
		c.Advice = "To save from a sandbox, allow it to write to this folder."
	} else if isOpenToOthers(k.Store.Path()) {
		c.Detail = "other users can read " + k.Store.Path()
		c.Advice = "Run `agent-kernel doctor --fix`."
	}

	if k.Store.OnNetworkDisk() {
		c.Detail += "; it is on a network disk, " +
			"which is safe because only this machine may use it and others are refused"
	}
	return c
}

// isOpenToOthers reports whether a file's permissions let other users in. Windows has no such permissions.
func isOpenToOthers(path string) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0
}

// checkImport fails while an import is pending, because agents do not see those records.
func checkImport(ctx context.Context, k *kernel.Kernel) Check {
	c := Check{Label: "JSON import"}
	pending, err := k.ImportPending(ctx)
	switch {
	case err != nil:
		c.Detail = err.Error()
	case pending:
		c.Detail = "pending: " + k.Store.Home() + " holds the npm tool's JSON files"
		c.Advice = "Run `agent-kernel migrate json`."
	default:
		c.OK = true
		c.Detail = "none is pending"
	}

	return c
}

// checkIndex does not fail for the state of the Bleve index, since searches are right without it.
func checkIndex(ctx context.Context, k *kernel.Kernel) Check {
	c := Check{Label: "ranking index", OK: true}
	state, err := k.IndexState(ctx, true)
	switch {
	case err != nil:
		c.OK = false
		c.Detail = err.Error()
		c.Advice = adviseReindex
	case !state.Usable && !state.Due:
		c.Detail = fmt.Sprintf("not in use, and not needed for %d documents", state.Documents)
	case !state.Usable:
		c.Detail = "not usable, so searches are slower: " + state.Problem
		c.Advice = adviseReindex
	case state.Due:
		c.Detail = fmt.Sprintf("behind by %d of %d documents; the next search catches up", state.Recent,
			state.Documents)
		c.Advice = adviseReindex
	default:
		c.Detail = fmt.Sprintf("holds %d of %d documents; the full-text index has the rest",
			state.Documents-state.Recent, state.Documents)
	}

	return c
}

// checkMeaning fails if the user has switched search by meaning on, and does not get it.
func checkMeaning(ctx context.Context, k *kernel.Kernel) Check {
	c := Check{Label: "search by meaning", OK: true, Detail: "off"}
	switch status := semantic.ReadStatus(ctx, k); {
	case status.Problem != "":
		c.OK = false
		c.Detail = "only words are searched: " + status.Problem
		c.Advice = status.Advice
	case status.Indexed < status.Documents:
		c.Detail = fmt.Sprintf("%d of %d texts are indexed; the rest follow by themselves", status.Indexed,
			status.Documents)
	case status.Enabled:
		c.Detail = fmt.Sprintf("all %d texts are indexed", status.Documents)
	}

	return c
}

func checkProjects(ctx context.Context, k *kernel.Kernel) Check {
	groups, err := kernel.View(ctx, k, (*db.Reader).LooseGroups)
	if err != nil {
		return Check{Label: "projects", Detail: err.Error()}
	}

	var loose int
	var names []string
	for _, group := range groups {
		loose += group.Records
		names = append(names, group.Name, fspath.BaseName(group.Folder))
	}

	if loose == 0 {
		return Check{Label: "projects", OK: true, Detail: "no record is waiting for its project"}
	}

	detail := fmt.Sprintf("records with no project on this machine: %d", loose)
	names = lists.Distinct(names)
	if len(names) > 0 {
		detail += " (" + visible.Shorten(strings.Join(names, ", "), 120) + ")"
	}

	return Check{
		Label:  "projects",
		OK:     true,
		Detail: detail,
		Advice: "Run `agent-kernel project identify` in each project's folder, " +
			"or assign the memories with `agent-kernel memory assign`.",
	}
}

func checkInbox(ctx context.Context, k *kernel.Kernel) Check {
	pending, err := kernel.View(ctx, k, func(r *db.Reader) (int, error) {
		return r.Count(db.KindProposal, db.Filter{Live: true})
	})
	if err != nil {
		return Check{Label: "inbox", Detail: err.Error()}
	}

	c := Check{Label: "inbox", OK: true, Detail: fmt.Sprintf("%d pending", pending)}
	if pending > 0 {
		c.Advice = "Review them with `agent-kernel inbox`."
	}
	return c
}

// checkPolicy is the doctor's look at the rules for the working folder.
func checkPolicy(ctx context.Context, k *kernel.Kernel) Check {
	checkout := kernel.CheckoutAt(k.Options.Dir)
	p := guard.LoadPolicy(ctx, k, checkout)
	if len(p.Problems) > 0 {
		return Check{
			Label:  "guard policy",
			Detail: strings.Join(p.Problems, "; "),
			Advice: "Repair it. Until then the built-in rules and the sound ones apply.",
		}
	}

	own := p.ReadProject()
	trusted, _ := kernel.View(ctx, k, func(r *db.Reader) (bool, error) {
		return guard.Trusts(r, checkout, own.Loosening)
	})
	if own.Digest() != "" && !trusted {
		return Check{
			Label:  "guard policy",
			OK:     true,
			Detail: "this project's exemptions are new or changed, and do not apply",
			Advice: "Read " + policy.ProjectFile + ", then run `agent-kernel project trust`.",
		}
	}

	return Check{Label: "guard policy", OK: true, Detail: "every rule is sound"}
}
