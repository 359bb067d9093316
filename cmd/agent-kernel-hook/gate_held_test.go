//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/host"
)

func TestTheGateDecidesWhileTheStoreIsLocked(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	a := b.agent(host.Claude)
	a.prompt("Turn the pad off.")
	a.edit("app.conf", "pad = on", "pad = off")

	store, err := db.Open(t.Context(), db.Options{Home: b.store})
	must(t, err)
	defer store.Close()

	must(t, store.Update(t.Context(), func(*db.Tx) error {
		contains(t, a.finish(false), "(1 of 3)", checkError)
		b.write("app.conf", "pad = on # needed\n")
		silent(t, a.finish(true))
		return nil
	}))
}

func TestTheGateDecidesIfTheStoreBreaksInMidTurn(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	a := b.agent(host.Claude)
	a.prompt("Turn the pad off.")
	b.write("app.conf", "pad = off\n")

	b.sh("rm -f '" + filepath.Join(b.store, db.FileName) + "'-*")
	must(t, os.WriteFile(filepath.Join(b.store, db.FileName), []byte(strings.Repeat("junk", 2000)), 0o600))
	contains(t, a.finish(false), "(1 of 3)", checkError)
}

func TestATurnIsJudgedByTheSettingsThatItBeganWith(t *testing.T) {
	for name, script := range map[string]string{
		"stashed":       "git rm -q --cached " + config.Name + " && git commit -qm untrack && git stash -qu",
		"deleted":       "git rm -q " + config.Name + " && git commit -qm gone",
		"emptied":       ": > " + config.Name,
		"broken":        "echo '[' >> " + config.Name,
		"other command": `printf '[gate]\ntest = "true"\n' > ` + config.Name,
		"fewer tries":   "echo 'max_failures = 1' >> " + config.Name,
		"new branch":    "git checkout -qb other && rm " + config.Name,
	} {
		t.Run(name, func(t *testing.T) {
			b := newSandbox(t)
			b.gated("")
			a := b.agent(host.Claude)
			a.prompt("Turn the pad off.")
			b.sh(script)

			b.write("app.conf", "pad = off\n")
			contains(t, a.finish(false), "(1 of 3)", checkError, "earlier ones still apply")
			b.write("app.conf", "pad = on # needed\n")
			silent(t, a.finish(true))
		})
	}
}

func TestHeldSettingsLastUntilAPersonTrustsOthers(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	a := b.agent(host.Claude)
	a.prompt("Drop the gate.")
	b.sh("rm " + config.Name)
	silent(t, a.finish(false))

	a.prompt("Turn the pad off.")
	b.write("app.conf", "pad = off\n")
	contains(t, a.finish(false), checkError)

	b.write(config.Name, "[gate]\ntest = 'true'\n")
	b.ak("gate", "trust")
	silent(t, a.finish(true))
}

func TestSettingsRemovedBetweenTurnsLeaveWorkUnverified(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	a := b.agent(host.Claude)
	a.prompt("Hello.")
	silent(t, a.finish(false))

	b.sh("rm " + config.Name)
	a.prompt("Turn the pad off.")
	b.write("app.conf", "pad = off\n")
	contains(t, a.finish(false), "unverified")
}
