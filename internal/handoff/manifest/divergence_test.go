package manifest

import (
	"errors"
	"strings"
	"testing"
)

// mismatches spells the events that are no match, with their files, and the invalidated phases.
func (f fixture) mismatches(m *Manifest) (text string, hard bool) {
	f.t.Helper()
	d, err := f.Divergence(f.t.Context(), m)
	must(f.t, err)
	var words []string
	for _, e := range d.Events {
		if e.Status != match {
			words = append(append(words, e.Event, e.Path), e.Files...)
		}
	}

	return strings.Join(strings.Fields(strings.Join(append(words, d.Invalidated()...), " ")), " "), d.Hard
}

type divergenceCase struct {
	script, want string
	hard         bool
}

func TestAHandoffsDivergence(t *testing.T) {
	for _, c := range []divergenceCase{
		{"true", "", false},
		{"mkdir -p _meta/handoffs build && touch _meta/handoffs/h.json m.json build/out", "", false},
		{"git checkout -qb other", "branch_diverged", true},
		{"git commit -q --amend -m other", "commit_diverged", true},
		{"echo >> src/pay.go && git commit -qam more", "commit_advanced src/pay.go", false},
		{
			"mkdir -p db/v2 && touch db/v2/a.sql && git add -A && git commit -qm more",
			"commit_advanced db/v2/a.sql schema",
			false,
		},
		{"rm src/pay.go && touch 'new file'", "dirty_changed files_changed new file src/pay.go", false},
		{"echo >> docs/plan.md", "dirty_changed artifact_hash_mismatch docs/plan.md design", true},
		{"rm docs/plan.md", "dirty_changed artifact_missing docs/plan.md", true},
		{
			"mv docs/plan.md ../outside && ln -s ../../outside/plan.md docs",
			"dirty_changed artifact_missing docs/plan.md",
			true,
		},
	} {
		f := newFixture(t)
		m := f.parse(f.sample("2026-03-01", "2020-03-01"))
		f.sh(c.script)
		if got, hard := f.mismatches(m); got != c.want || hard != c.hard {
			t.Errorf("%s: got %q, hard %t; want %q", c.script, got, hard, c.want)
		}
	}
}

func TestACheckpointsDivergence(t *testing.T) {
	for _, c := range []divergenceCase{
		{"true", "", false},
		{"git commit -qam same", "commit_advanced src/pay.go", false},
		{"mkdir -p _meta/checkpoints && echo {} > _meta/checkpoints/c.json && git add _meta", "", false},
		{"echo again >> src/pay.go", "dirty_tree_hash_mismatch files_changed src/pay.go", true},
		{"git checkout -q src/pay.go", "dirty_tree_hash_mismatch files_changed src/pay.go", true},
		{"echo again >> new.go", "files_changed new.go", false},
		{"rm new.go", "files_changed new.go", false},
	} {
		f := newFixture(t)
		f.sh("echo more >> src/pay.go && echo new > new.go")
		m := f.checkpoint()
		if want := f.sh("git diff --binary HEAD") + "\n"; m.Checkpoint.Provenance.DirtyTree != hashOf([]byte(want)) {
			t.Fatal("the hash is not that of git's diff")
		}

		f.sh(c.script)
		if got, hard := f.mismatches(m); got != c.want || hard != c.hard {
			t.Errorf("%s: got %q, hard %t; want %q", c.script, got, hard, c.want)
		}
	}
}

func TestCheckoutsWithoutABranchOrACommit(t *testing.T) {
	for _, script := range []string{
		"git checkout -q --detach",
		"rm -rf .git && git init -q && git add src",
		"rm -rf .git",
	} {
		f := newFixture(t)
		handoff := f.parse(f.sample())
		f.sh(script)
		f.Git = script != "rm -rf .git"
		if got, _ := f.mismatches(f.checkpoint()); got != "" {
			t.Errorf("%s: a new checkpoint has %s", script, got)
		}
		if got, hard := f.mismatches(handoff); !hard {
			t.Errorf("%s: the older handoff has only %q", script, got)
		}
	}
}

func TestPreflightFailsOnlyTheCheckThatDoesNotHold(t *testing.T) {
	for script, failing := range map[string]int{
		"true":                        -1,
		"git checkout -qb other":      0,
		"rm -r src":                   1,
		"echo 'space ' >> src/pay.go": 2,
	} {
		f := newFixture(t)
		m := f.parse(f.sample())
		f.sh(script)
		p := f.Preflight(t.Context(), m)
		for i, check := range p.Checks {
			if check.Passed == (i == failing) || p.Passed != (failing < 0) || len(p.Checks) != 3 {
				t.Errorf("%s: %+v", script, p)
			}
		}
	}
}

func TestNewestGoesByTheInstantAndRefusesATie(t *testing.T) {
	f := newFixture(t)
	const created = "2026-03-01T09:30:00+01:00"

	newest := func() (string, int, error) {
		listed, broken := f.List(f.abs(HandoffDir), f.abs(CheckpointDir))
		m, err := Newest(listed)
		return m.Path, len(broken), err
	}

	f.write(HandoffDir+"/a.json", string(f.sample()))
	f.write(HandoffDir+"/b.json", string(f.sample(created, "2026-03-01T09:00:00Z")))
	f.write(HandoffDir+"/broken.json", "{")
	f.write("../outside/c.json", string(f.sample(created, "2026-04-01T09:00:00Z")))
	f.sh("ln -s ../../../outside/c.json " + HandoffDir)
	if path, broken, err := newest(); path != HandoffDir+"/b.json" || broken != 2 || err != nil {
		t.Errorf("got %s, %d broken, %v", path, broken, err)
	}

	c := f.checkpoint().Checkpoint
	c.Identity.Created = "2026-03-01T10:00:00+01:00"
	f.write(CheckpointDir+"/c.json", string(Encode(c)))
	if _, _, err := newest(); !errors.Is(err, ErrTie) {
		t.Errorf("want a tie, got %v", err)
	}

	c.Task.HandoffRef = HandoffDir + "/b.json"
	f.write(CheckpointDir+"/c.json", string(Encode(c)))
	if path, _, err := newest(); path != CheckpointDir+"/c.json" || err != nil {
		t.Errorf("got %s, %v", path, err)
	}
}
