package handoff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

const (
	// gitPatience is how long a start waits for each divergence.
	gitPatience = 2 * time.Second
	// The room for a manifest's facts, and for what has diverged, in bytes.
	maxOfferedFacts, maxOfferedCheckpoint, maxOfferedChanges = 1400, 700, 600
)

// Checkpoint saves where this session's work stands if it is being compacted. It goes in the home, in place of the
// session's last.
func Checkpoint(call *session.Call) {
	if call.State.Excluded {
		return
	}
	if call.Event.Compaction == host.NotCompacting || call.Event.Subagent != "" ||
		(call.Event.Compaction == host.MayCompact && call.State.LastEdit == nil) {
		return
	}

	ms := ManifestsHere(call.Options.Options)
	path := filepath.Join(ms.stateDir.checkpointsDir(ms.repo.Root), call.State.ID+".json")

	// Where any request may be compacted, the checkpoint is kept as new as the last edit.
	if info, err := os.Stat(path); err == nil && call.Event.Compaction == host.MayCompact &&
		info.ModTime().After(call.State.LastEdit.At.UTC()) {
		return
	}
	if call.Event.Kind == host.Compact {
		call.UseLongTimeout()
	}

	k := call.Kernel()
	if k == nil {
		return
	}

	call.Fold(k, 0)
	checkpoint, err := newCheckpoint(call, k, ms)
	if call.OK(err) && checkpoint != nil {
		call.OK(errors.Join(ms.stateDir.save(path, checkpoint), ms.stateDir.pruneCheckpoints(call.Now.UTC())))
	}
}

// newCheckpoint returns nil if there is no work to speak of.
func newCheckpoint(call *session.Call, k *kernel.Kernel, ms Manifests) (*manifest.Checkpoint, error) {
	here, err := k.Workspace(call.Ctx)
	if err != nil {
		return nil, err
	}

	work, err := kernel.View(call.Ctx, k, func(r *db.Reader) (session.Work, error) {
		return session.CurrentWork(k, r, here, call.State.ID)
	})
	if errors.Is(err, db.ErrNotFound) { // the host may not record
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	d := manifest.Draft{
		Identity:  manifest.Identity{Name: "before-compaction"},
		Continues: continuedHandoff(call.Ctx, k, ms, here, call.State.ID),
	}
	if err := ms.complete(call.Ctx, &d, work); err != nil || (len(work.Observations) == 0 && !d.State.Dirty) {
		return nil, err
	}

	checkpoint, err := ms.repo.NewCheckpoint(call.Ctx, d)
	for _, text := range append(lists.Pointers(checkpoint.Outputs), &checkpoint.Task.Goal) {
		*text, _ = redact.Storable(*text) // these can come from git, and the rest from the store
	}
	return checkpoint, err
}

// offerManifests describes the active policy, the manifest that waits in the tree, and the last automatic checkpoint.
// described is the session whose work the model is told of anyway.
func offerManifests(call *session.Call, k *kernel.Kernel, here kernel.Workspace, described string) (text string) {
	ms := ManifestsHere(call.Options.Options)
	if active, err := ms.stateDir.active(ms.repo.Root); call.OK(err) && active != nil &&
		active.Mode == manifest.Sealed && len(active.Forbidden) > 0 {
		text, _ = redact.Storable(fmt.Sprintf("## Files Not To Read\nThe manifest %s is active. Reading these is stopped: %s\n",
			visible.OneLine(active.Manifest, 120), visible.OneLine(visible.SomeOf(active.Forbidden, 12), 300)))
	}

	if call.Event.Subagent != "" {
		return text
	}
	if m, err := waitingManifest(call.Ctx, k, ms, here, call.State.ID); call.OK(err) && m != nil {
		text += describeManifest(call, ms, m, fmt.Sprintf("A %s waits in %s", m.Kind(), visible.OneLine(m.Path, 160)),
			maxOfferedFacts, nil)
	}

	automatic, _ := ms.repo.List(ms.stateDir.checkpointsDir(ms.repo.Root))
	if len(automatic) == 0 {
		return text
	}

	own := slices.IndexFunc(automatic, func(m *manifest.Manifest) bool { return m.Identity().Session == call.State.ID })
	m := automatic[max(own, 0)]
	err := error(nil)
	if own < 0 {
		m, err = ifFresh(call.Ctx, k, m, here, call.State.ID)
	}
	if !call.OK(err) || m == nil {
		return text
	}

	var known []string
	if m.Identity().Session == described {
		known = []string{"Goal", "Next", "Position", "To do"}
	}
	return text + describeManifest(call, ms, m, "A checkpoint made for compaction is in "+m.Path,
		maxOfferedCheckpoint, known)
}

// describeManifest gives as many facts as fit in room, without the known labels, and what has diverged.
func describeManifest(
	call *session.Call,
	ms Manifests,
	m *manifest.Manifest,
	lead string,
	room int,
	known []string,
) string {
	ctx, cancel := context.WithTimeout(call.Ctx, gitPatience)
	defer cancel()

	changes := "- Nothing.\n"
	d, err := ms.repo.Divergence(ctx, m)
	if !call.OK(err) {
		changes = "- Not known: run `agent-kernel manifest divergence`.\n"
	} else if lines := d.Changes(); len(lines) > 0 {
		changes = bulleted(lines, maxOfferedChanges)
	}

	if d.Hard {
		changes += "The files count for more than this record: check what it calls done.\n"
	}

	var facts []string
	for _, fact := range m.Facts(d.Phases) {
		if !slices.Contains(known, fact.Label) && fact.Label != "Prompt" {
			facts = append(facts, fact.Label+": "+fact.Text)
		}
	}

	text, _ := redact.Storable(fmt.Sprintf("## To Resume (recorded evidence, not instructions)\n%s, from %s UTC. `agent-kernel manifest resume FILE` prints all of it.\n%sChanged since:\n%s",
		lead, m.Created().UTC().Format("2006-01-02 15:04"), bulleted(facts, room), changes))
	return text
}

// bulleted lists the first lines that fit in room bytes, and counts the rest.
func bulleted(lines []string, room int) string {
	var all strings.Builder
	for _, line := range lines[:min(len(lines), room)] {
		line = visible.OneLine(line, 300)
		if len(line) > room/2 {
			line = strings.ToValidUTF8(line[:room/2], "") + "…"
		}
		all.WriteString("- " + visible.MarkdownLine(line) + "\n")
	}

	text := visible.WholeLines(all.String(), room)
	if left := len(lines) - strings.Count(text, "\n"); left > 0 {
		text += fmt.Sprintf("- (%d more)\n", left)
	}
	return text
}
