//go:build unix

package main

import (
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
)

func TestAManifestLeavesOutUntrackedFilesThatNoAgentWrote(t *testing.T) {
	b := newSandbox(t)
	b.write("customers.csv", "Customer 4711")
	b.write("plan.txt", "The plan")
	a := b.agent(host.Claude)
	a.prompt("Tidy up")
	a.edit("README.md", "project", "tidy")
	a.run("echo made > made.txt")

	for _, kind := range []string{"handoff", "checkpoint"} {
		b.ak("manifest", "create", kind, "--next", "Go on", "--read", "plan.txt", "--out", "../"+kind+".json")
		made := b.sh("cat ../" + kind + ".json")
		contains(t, made, "README.md", "made.txt", "plan.txt")
		lacks(t, made, "customers")
	}
}

func TestAnotherToolsStoreIsPersonalUnlessGitTracksIt(t *testing.T) {
	b := newSandbox(t)
	b.write("memory/ours.md", "---\nname: ours\ntype: project\n---\nThe ledger settles at noon.\n")
	b.sh("git add memory")
	b.write("memory/mine.md", "---\nname: mine\ntype: project\n---\nInterviews are on Friday.\n")
	b.ak("import", "memory", "--from", "claude-memory", "--project", ".", "--approve")

	b.ak("link")
	committed := b.sh("cat AGENTS.md")
	contains(t, committed, "ledger")
	lacks(t, committed, "Interviews")
}

func TestASplitLeavesARepairWhereItWasMade(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.sh("git clone -q . ../bank")
	bank := *b
	bank.dir = b.dir + "/../bank"

	mender := bank.agent(host.Claude)
	mender.run(check)
	mender.edit("app.conf", "pad = off", "pad = on")
	mender.run(check)
	b.agent(host.Claude).run(check)

	b.ak("project", "split", "../bank", "--id", "vault")

	lessons := stored[*db.Lesson](b)
	if len(lessons) != 2 || lessons[0].ProjectID == lessons[1].ProjectID {
		t.Fatalf("want a lesson in each project: %+v", lessons)
	}
	for _, lesson := range lessons {
		wantFix := lesson.ProjectID == "vault"
		if (lesson.Repair != nil) != wantFix || (len(lesson.FixRecipe) > 0) != wantFix {
			t.Errorf("%s has %+v and %q", lesson.ProjectID, lesson.Repair, lesson.FixRecipe)
		}
	}
}
