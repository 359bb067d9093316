package memory_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

// desk is a person with one store and two projects.
type desk struct {
	*testing.T
	shop, blog *kernel.Kernel
}

func newDesk(t *testing.T) desk {
	t.Setenv("HOME", t.TempDir())
	k, err := kernel.Open(t.Context(), kernel.Options{Home: t.TempDir(), Channel: "ui", Upgrade: upgrade.Run})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { k.Close() })

	project := func() *kernel.Kernel {
		dir := t.TempDir()
		if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
			t.Fatal(err)
		}
		return k.SeenFrom(dir)
	}
	return desk{t, project(), project()}
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) remember(k *kernel.Kernel, draft memory.Draft) string {
	saved, err := memory.Remember(d.Context(), k, draft)
	d.must(err)
	return saved.Record.RecordID()
}

func (d desk) propose(draft memory.Draft) *db.Statement {
	saved, err := memory.Propose(d.Context(), d.shop, memory.Suggestion{Draft: draft})
	d.must(err)
	return saved.Statement()
}

// expect compares the texts that hold in a project.
func (d desk) expect(k *kernel.Kernel, want ...string) {
	d.Helper()
	here, err := k.Workspace(d.Context())
	d.must(err)

	held, err := kernel.View(d.Context(), k, func(r *db.Reader) ([]*db.Memory, error) {
		return db.List[*db.Memory](r, db.Filter{Live: true, InScope: true, ScopeProject: here.ProjectID()})
	})
	d.must(err)

	var got []string
	for _, m := range held {
		got = append(got, m.Text)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		d.Errorf("these hold: %q, want %q", got, want)
	}
}

const usePnpm, useNpm, useYarn, pinNode = "Use pnpm everywhere.", "Use npm here.", "Use yarn here.", "Pin Node 20."

func TestAProjectsMemoryOverridesAGlobalOneThereAlone(t *testing.T) {
	d := newDesk(t)
	global := d.remember(d.shop, memory.Draft{Text: usePnpm, Level: db.LevelCritical})
	d.remember(d.blog, memory.Draft{Text: pinNode, Scope: db.ScopeProject})

	own := d.remember(d.shop, memory.Draft{Text: useNpm, Scope: db.ScopeProject, Supersedes: global})
	d.expect(d.shop, useNpm)
	d.expect(d.blog, usePnpm, pinNode)

	_, err := memory.Forget(d.Context(), d.shop, own)
	d.must(err)
	d.expect(d.shop, usePnpm)
}

func TestAnApprovalReplacesAllThatWasNamedAndCanBeUndone(t *testing.T) {
	for name, c := range map[string]struct {
		verdict    func(global, other string) memory.Verdict
		shop, blog []string
	}{
		"as proposed": {
			func(_, _ string) memory.Verdict { return memory.Verdict{} },
			[]string{useNpm, usePnpm, pinNode}, []string{usePnpm},
		},
		"with two more": {
			func(global, other string) memory.Verdict { return memory.Verdict{Supersedes: []string{global, other}} },
			[]string{useNpm}, []string{usePnpm},
		},
		"retiring the global one": {
			func(global, _ string) memory.Verdict {
				return memory.Verdict{Retires: []string{global}, KeepsReplaced: true}
			},
			[]string{useNpm, useYarn, pinNode}, nil,
		},
		"for every project": {
			func(global, _ string) memory.Verdict {
				return memory.Verdict{Supersedes: []string{global}, Scope: db.ScopeGlobal}
			},
			[]string{useNpm, pinNode}, []string{useNpm},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			global := d.remember(d.shop, memory.Draft{Text: usePnpm})
			other := d.remember(d.shop, memory.Draft{Text: pinNode, Scope: db.ScopeProject})
			replaced := d.remember(d.shop, memory.Draft{Text: useYarn, Scope: db.ScopeProject})
			proposal := d.propose(memory.Draft{Text: useNpm, Supersedes: replaced})

			verdict := c.verdict(global, other)
			verdict.IDs = []string{proposal.ID}
			for range 2 { // what was undone can be decided again
				approved, err := memory.Approve(t.Context(), d.shop, verdict)
				d.must(err)
				d.expect(d.shop, c.shop...)
				d.expect(d.blog, c.blog...)

				d.must(memory.UndoApproval(t.Context(), d.shop, approved))
				d.expect(d.shop, usePnpm, useYarn, pinNode)
				d.expect(d.blog, usePnpm)
			}
		})
	}
}

func TestAnUndoNeverTakesALaterEdit(t *testing.T) {
	d := newDesk(t)
	id := d.propose(memory.Draft{Text: useNpm}).ID
	approved, err := memory.Approve(t.Context(), d.shop, memory.Verdict{IDs: []string{id}})
	d.must(err)
	_, err = memory.Edit(t.Context(), d.shop, id, memory.Draft{Text: useYarn})
	d.must(err)

	if err := memory.UndoApproval(t.Context(), d.shop, approved); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %v", err)
	}
	d.expect(d.shop, useYarn)
}

func TestARejectionCanBeUndoneAndAChangedProposalIsNotDecided(t *testing.T) {
	d := newDesk(t)
	proposal := d.propose(memory.Draft{Text: useNpm})
	ids := []string{proposal.ID}

	_, err := memory.Reject(t.Context(), d.shop, memory.Verdict{IDs: ids})
	d.must(err)
	d.must(memory.UndoRejection(t.Context(), d.shop, ids))

	asRead := *proposal
	asRead.Level = db.LevelNote
	_, err = memory.Approve(t.Context(), d.shop,
		memory.Verdict{IDs: ids, Seen: map[string]string{proposal.ID: memory.Fingerprint(&asRead)}})
	if err == nil {
		t.Error("a proposal that differs from what was read was approved")
	}

	_, err = memory.Approve(t.Context(), d.shop,
		memory.Verdict{IDs: ids, Seen: map[string]string{proposal.ID: memory.Fingerprint(proposal)}})
	d.must(err)
	d.expect(d.shop, useNpm)
}
