//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
)

// writeTranscript saves a Claude Code transcript of the agent's session. The turns alternate, the user's first.
func (a *agent) writeTranscript(turns ...string) {
	a.t.Helper()

	var lines strings.Builder
	for i, text := range turns {
		role := []string{"user", "assistant"}[i%2]
		line, err := json.Marshal(fields{
			"type": role, "sessionId": a.session, "cwd": a.dir, "timestamp": "2026-01-15T12:00:00Z",
			"message": fields{"role": role, "content": []fields{{"type": "text", "text": text}}},
		})
		must(a.t, err)
		lines.Write(append(line, '\n'))
	}
	a.write("../.claude/projects/p/"+a.session+".jsonl", lines.String())
}

func (a *agent) reply(text string) {
	a.t.Helper()
	a.send("Stop-first", fields{"last_assistant_message": text})
}

// allTold returns what a new session and a search are given about some words.
func (b *sandbox) allTold(words string) string {
	b.t.Helper()
	return b.agent(host.Codex).begin() + b.ak("context", words) + b.ak("search", words)
}

func TestAnExcludedChatIsErasedFromItsStart(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.prompt("Draft the layoff list")
	a.edit("README.md", "project", "list")
	a.reply("Listed the night shift")
	a.writeTranscript("Draft the layoff list", "Listed the night shift")
	b.ak("episode", "sync")
	a.send("PreCompact-manual")
	contains(t, b.allTold("layoff"), "layoff", "night shift")

	a.prompt(session.ExclusionMarker)
	a.run("echo severance")
	a.reply("Understood")

	lacks(t, b.allTold("layoff severance"), "layoff", "night shift", "severance", "README.md")
	for _, o := range stored[*db.Observation](b) {
		t.Errorf("kept %+v", o)
	}
	b.logIsEmpty()
}

func TestAMarkerThatOnlyTheTranscriptHasErasesTheObservations(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.prompt("Draft the layoff list")
	a.reply("Listed the night shift")

	a.writeTranscript("Draft the layoff list", "Listed the night shift", session.ExclusionMarker)
	b.ak("episode", "sync")

	lacks(t, b.allTold("layoff"), "layoff", "night shift")
}

func TestAPurgedMemoryTakesItsPromptAlong(t *testing.T) {
	const quoted, reworded = "Remember this: the DOOR code is walrus 4471", "By the way, narwhal 9902 opens the safe"

	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.prompt("Tidy the cart")
	a.reply("Done")
	a.prompt(quoted)
	a.reply("Saved that the door code is walrus 4471.")
	a.prompt(reworded)
	b.ak("propose", "The safe's code is narwhal 9902.", "--from", "claude")
	a.edit("README.md", "project", "tidy")

	proposals := b.inbox()
	b.ak("approve", "--all")
	for _, proposal := range proposals {
		b.ak("memory", "forget", proposal.ID, "--purge")
	}

	// The transcript is read only afterwards.
	a.writeTranscript("Tidy the cart", "Done", quoted, "Saved that the door code is walrus 4471.", reworded)
	b.ak("episode", "sync")

	told := b.allTold("cart door code safe")
	contains(t, told, "Tidy the cart", "[PURGED]")
	lacks(t, told, "walrus", "narwhal")
	b.sh(`rm -r "$AGENT_KERNEL_HOME/backups"`) // the purge names those, and leaves them to the user
	b.neverStored("walrus", "narwhal")
}

func TestAForgottenSessionStaysGone(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.prompt("Draft the merger letter")
	a.reply("Drafted for the okapi board")
	a.writeTranscript("Draft the merger letter", "Drafted for the okapi board")
	b.ak("episode", "sync")
	a.prompt("Mention the okapi price")

	contains(t, b.ak("session", "forget", "session_claude_"+a.session), "1 episode")

	a.prompt("Go on with the merger")
	a.reply("More for okapi")
	a.writeTranscript("Draft the merger letter", "Drafted for the okapi board", "Go on with the merger")
	b.ak("episode", "sync")

	lacks(t, b.allTold("merger okapi")+b.ak("session", "list"), "merger", "okapi", "session_claude")
	b.sh(`rm -rf "$AGENT_KERNEL_HOME/backups"`)
	b.neverStored("merger", "okapi")
	b.logIsEmpty()
}

func TestARestoreBringsBackNothingThatWasErased(t *testing.T) {
	b := newSandbox(t)
	purged := b.agent(host.Claude)
	excluded := b.agent(host.Claude)
	excluded.prompt("Draft the layoff list")
	purged.prompt("Remember this: the door code is walrus 4471")
	b.ak("backup", "../before.db")

	b.ak("memory", "forget", b.inbox()[0].ID, "--purge")
	excluded.prompt(session.ExclusionMarker)
	b.ak("restore", "../before.db")

	observations, err := json.Marshal(stored[*db.Observation](b))
	must(t, err)
	contains(t, string(observations), "[PURGED]")
	lacks(t, string(observations), "walrus", "layoff")
}

func TestAPurgedTurnIsErasedInItsOwnSessionAlone(t *testing.T) {
	for _, readFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("read first ", readFirst), func(t *testing.T) {
			b := newSandbox(t)
			other := b.agent(host.Claude)
			other.prompt("run the tests")
			other.reply("All green")
			other.writeTranscript("run the tests", "All green")

			a := b.agent(host.Claude)
			a.prompt("run the tests")
			b.ak("propose", "Tests need the walrus cache.", "--from", "claude")
			a.writeTranscript("run the tests", "I noted the walrus.", "Now tag it", "Tagged")
			wantChanged := "sessions 1, episodes 0"
			if readFirst {
				b.ak("episode", "sync")
				wantChanged = "sessions 1, episodes 1"
			}

			contains(t, b.ak("memory", "forget", b.inbox()[0].ID, "--purge"), wantChanged)
			a.reply("I noted the walrus.")
			b.ak("episode", "sync")

			var episodes string
			for _, episode := range stored[*db.Episode](b) {
				episodes += b.ak("episode", "show", episode.ID)
			}
			contains(t, episodes, "run the tests", "All green", "user: [PURGED]", "Now tag it", "Tagged")
			b.sh(`rm -rf "$AGENT_KERNEL_HOME/backups"`)
			b.neverStored("walrus")
		})
	}
}

func TestAnExcludedSessionLeavesNoLessonOfItsOwn(t *testing.T) {
	const shared, own, later = "sh fail.sh shared", "sh fail.sh layoff", "sh fail.sh severance"

	for _, byMarker := range []bool{true, false} {
		t.Run(fmt.Sprint("by marker ", byMarker), func(t *testing.T) {
			b := newSandbox(t)
			b.write("fail.sh", "echo \"Error: no such employee $1\"; exit 1")
			b.agent(host.Claude).run(shared)

			a := b.agent(host.Claude)
			a.prompt("Draft the list")
			a.run(shared)
			a.run(own)
			if byMarker {
				a.prompt(session.ExclusionMarker)
			} else {
				b.ak("session", "forget", "session_claude_"+a.session)
			}
			a.run(later)

			if left := b.onlyLesson(); left.Evidence.Command != shared {
				t.Errorf("the lesson that is left is of %q", left.Evidence.Command)
			}
		})
	}
}
