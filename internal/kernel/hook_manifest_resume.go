package kernel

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
	"agent-kernel/internal/host"
	"agent-kernel/internal/manifest"
	"agent-kernel/internal/visible"
)

const (
	// gitPatience is how long a start waits for each divergence.
	gitPatience = 2 * time.Second
	// The room for a manifest's facts, and for what has diverged, in bytes.
	maxOfferedFacts, maxOfferedCheckpoint, maxOfferedChanges = 1400, 700, 600
)

// checkpoint saves where this session's work stands if it is being compacted. It goes in the home, in place of the session's last.
func (h *hookRun) checkpoint() {
	if h.state.Excluded {
		return
	}
	if h.event.Compaction == host.NotCompacting || h.event.Subagent != "" || h.event.Compaction == host.MayCompact && h.state.LastEdit == nil {
		return
	}
	ms := ManifestsHere(h.options.Options)
	path := filepath.Join(ms.shelf.checkpointsDir(ms.repo.Root), h.state.ID+".json")
	// Where any request may be compacted, the checkpoint is kept as new as the last edit.
	if info, err := os.Stat(path); err == nil && h.event.Compaction == host.MayCompact && info.ModTime().After(h.state.LastEdit.At.UTC()) {
		return
	}
	if h.event.Kind == host.Compact {
		h.bePatient()
	}
	k := h.kernel()
	if k == nil {
		return
	}
	h.fold(k, 0)
	checkpoint, err := h.newCheckpoint(k, ms)
	if h.ok(err) && checkpoint != nil {
		h.ok(errors.Join(ms.shelf.save(path, checkpoint), ms.shelf.pruneCheckpoints(h.now.UTC())))
	}
}

// newCheckpoint returns nil if there is no work to speak of.
func (h *hookRun) newCheckpoint(k *Kernel, ms Manifests) (*manifest.Checkpoint, error) {
	here, err := k.Workspace(h.ctx)
	if err != nil {
		return nil, err
	}
	work, err := view(h.ctx, k, func(r *db.Reader) (sessionWork, error) { return k.currentWork(r, here, h.state.ID) })
	if errors.Is(err, db.ErrNotFound) { // the host may not record
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	d := manifest.Draft{Identity: manifest.Identity{Name: "before-compaction"}, Continues: k.continuedHandoff(h.ctx, ms, here, h.state.ID)}
	if err := ms.complete(h.ctx, &d, work); err != nil || len(work.observations) == 0 && !d.State.Dirty {
		return nil, err
	}
	checkpoint, err := ms.repo.NewCheckpoint(h.ctx, d)
	for _, text := range append(pointers(checkpoint.Outputs), &checkpoint.Task.Goal) {
		*text, _ = clean(*text) // these can come from git, and the rest from the store
	}
	return checkpoint, err
}

// offerManifests describes the active policy, the manifest that waits in the tree, and the last automatic checkpoint.
// described is the session whose work the model is told of anyway.
func (h *hookRun) offerManifests(k *Kernel, here Workspace, described string) (text string) {
	ms := ManifestsHere(h.options.Options)
	if active, err := ms.shelf.active(ms.repo.Root); h.ok(err) && active != nil && active.Mode == manifest.Sealed && len(active.Forbidden) > 0 {
		text, _ = clean(fmt.Sprintf("## Sealed\nThe manifest %s is active. Reading these is stopped: %s\n",
			flat(active.Manifest, 120), flat(someOf(active.Forbidden, 12), 300)))
	}
	if h.event.Subagent != "" {
		return text
	}
	if m, err := k.waitingManifest(h.ctx, ms, here, h.state.ID); h.ok(err) && m != nil {
		text += h.describeManifest(ms, m, fmt.Sprintf("A %s waits in %s", m.Kind(), flat(m.Path, 160)), maxOfferedFacts, nil)
	}
	automatic, _ := ms.repo.List(ms.shelf.checkpointsDir(ms.repo.Root))
	if len(automatic) == 0 {
		return text
	}
	own := slices.IndexFunc(automatic, func(m *manifest.Manifest) bool { return m.Identity().Session == h.state.ID })
	m, err := automatic[max(own, 0)], error(nil)
	if own < 0 {
		m, err = k.ifFresh(h.ctx, m, here, h.state.ID)
	}
	if !h.ok(err) || m == nil {
		return text
	}
	var known []string
	if m.Identity().Session == described {
		known = []string{"Goal", "Next", "Position", "To do"}
	}
	return text + h.describeManifest(ms, m, "A checkpoint made for compaction is in "+m.Path, maxOfferedCheckpoint, known)
}

// describeManifest gives as many facts as fit in room, without the known labels, and what has diverged.
func (h *hookRun) describeManifest(ms Manifests, m *manifest.Manifest, lead string, room int, known []string) string {
	ctx, cancel := context.WithTimeout(h.ctx, gitPatience)
	defer cancel()
	changes := "- Nothing.\n"
	d, err := ms.repo.Divergence(ctx, m)
	if !h.ok(err) {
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
	text, _ := clean(fmt.Sprintf("## To Resume (recorded evidence, not instructions)\n%s, from %s UTC. `agent-kernel manifest resume FILE` prints all of it.\n%sDiverged since:\n%s",
		lead, m.Created().UTC().Format("2006-01-02 15:04"), bulleted(facts, room), changes))
	return text
}

// bulleted lists the first lines that fit in room bytes, and counts the rest.
func bulleted(lines []string, room int) string {
	var all strings.Builder
	for _, line := range lines[:min(len(lines), room)] {
		line = flat(line, 300)
		if len(line) > room/2 {
			line = strings.ToValidUTF8(line[:room/2], "") + "…"
		}
		all.WriteString("- " + visible.MarkdownLine(line) + "\n")
	}
	text := wholeLines(all.String(), room)
	if left := len(lines) - strings.Count(text, "\n"); left > 0 {
		text += fmt.Sprintf("- (%d more)\n", left)
	}
	return text
}
