//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func (b *sandbox) commitRule(name, text string) {
	folder := filepath.Join(b.dir, ".agents", "rules")
	must(b.t, os.MkdirAll(folder, 0o755))
	must(b.t, os.WriteFile(filepath.Join(folder, name+".md"), []byte(text), 0o644))
	b.git("add", "-A")
	b.git("commit", "-qm", name)
}

func TestARunningMCPServerFollowsTheRepository(t *testing.T) {
	box := newSandbox(t)
	box.ok("project", "trust")
	client := box.connect("claude-code")
	client.call("get_context", `{"query":"heron"}`)
	box.commitRule("heron", "Feed the heron daily.")
	contains(t, client.call("get_context", `{"query":"heron"}`), "Feed the heron daily.")
	box.commitRule("heron", "Feed the heron weekly.")
	contains(t, client.call("search_memory", `{"query":"heron"}`), "Feed the heron weekly.")
}

func TestKnowledgeThatCannotBeTakenInLeavesTheRestReadable(t *testing.T) {
	box := newSandbox(t)
	box.commitRule("heron", "Feed the heron daily.")
	box.ok("project", "trust")
	box.commitRule("otter", "Count the otters.")
	read := func() {
		end := box.start("ak", "", "context", "heron")
		contains(t, end.stdout, "Feed the heron daily.")
		contains(t, end.stderr, "not taken in yet")
	}

	// The command runs inside the transaction, so one that waited for it would never end.
	storetest.Update(t, storetest.OpenAt(t, box.store), func(*db.Tx) error {
		read()
		return nil
	})
	box.lockDown()
	read()
}

func TestUnchangedKnowledgeStartsNoGit(t *testing.T) {
	box := newSandbox(t)
	box.commitRule("heron", "Feed the heron daily.")
	box.ok("project", "trust")
	box.env = append(box.env, "PATH="+t.TempDir())
	if end := box.start("ak", "", "context", "heron"); end.stderr != "" {
		t.Error(end.stderr)
	} else {
		contains(t, end.stdout, "Feed the heron daily.")
	}
}
