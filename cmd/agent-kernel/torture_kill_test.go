//go:build unix

package main

import (
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/migrations"
)

// killer kills commands at a random moment of their work.
type killer struct {
	random *rand.Rand
	// took is how long the command last ran when it was left alone, and idle how long the program takes to start.
	took, idle time.Duration
	kills      int
}

// run reports whether the command finished before it was killed. The first run is left alone, to time it.
func (k *killer) run(b *sandbox, args ...string) (finished bool) {
	process := exec.Command("ak", args...)
	var complaints strings.Builder
	process.Dir = b.dir
	process.Env = b.env
	process.Stderr = &complaints
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	start := time.Now()
	must(b.t, process.Start())
	if from := min(k.idle, k.took/2); k.took > 0 {
		defer time.AfterFunc(from+time.Duration(k.random.Int64N(int64(k.took-from))), func() {
			_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL)
		}).Stop()
	}

	_ = process.Wait()
	switch process.ProcessState.ExitCode() {
	case 0:
		k.took = time.Since(start)
		return true
	case -1:
		k.kills++
		k.took += k.took / 10 // the store grows
	default:
		b.t.Fatalf("%.60q after %d kills: %s", args, k.kills, complaints.String())
	}

	return false
}

// Each victim runs one command under the killer, and checks that it happened wholly or not at all.
var victims = map[string]func(*ledger, *killer){
	"import": func(l *ledger, k *killer) {
		path, marks := l.importFile(150)
		finished := k.run(l.sandbox, "migrate", "json", path)
		stored := l.storedMarks()
		l.expect(finished || stored[marks[0]], marks[0], marks[75], marks[149])
	},
	"capture": func(l *ledger, k *killer) {
		l.tried.Add(1)
		if k.run(l.sandbox, "failure", "capture", "--text", sharedFailure) {
			l.counted.Add(1)
		}
	},
	"approval": func(l *ledger, k *killer) {
		for range 2 {
			mark := l.newMark()
			l.ok("propose", "Approve "+mark+" please.")
			l.expect(true, mark)
		}

		waiting := func() int { return decoded[struct{ Count int }](l.t, l.ok("inbox", "--json")).Count }
		before := waiting()
		if finished, after := k.run(l.sandbox, "approve", "--all"), waiting(); after != 0 && (finished || after != before) {
			l.t.Errorf("%d of %d proposals still wait", after, before)
		}
	},
	"export": func(l *ledger, k *killer) {
		l.saveSome(k.random, 2)
		out := filepath.Join(l.dir, "..", "out")
		must(l.t, os.MkdirAll(out, 0o700))
		k.run(l.sandbox, "export", "json", out)

		eachFile(l.t, out, func(path string, entry fs.DirEntry) error {
			if content, _ := os.ReadFile(path); filepath.Ext(path) == ".json" && !json.Valid(content) {
				l.t.Errorf("%s is torn", path)
			}
			return nil
		})
		// An edit in the files would be refused here, so a half-written export must not look like one.
		if k.random.IntN(2) == 0 {
			l.ok("export", "json", out)
		}
	},
	"link": func(l *ledger, k *killer) {
		const own = "# The user's own words\n"

		path := filepath.Join(l.dir, "AGENTS.md")
		mark := l.newMark()
		if k.took == 0 {
			must(l.t, os.WriteFile(path, []byte(own), 0o600))
		}

		l.ok("remember", "The linked rule of "+mark+".", "--level", "critical")
		l.expect(true, mark)
		k.run(l.sandbox, "link")
		content, _ := os.ReadFile(path)
		contains(l.t, string(content), own)
		l.ok("link")
		l.ok("link", "--check")
		if litter := l.start("find", "", ".", "-name", "*.tmp*", "-o", "-name", ".tmp*").stdout; litter != "" {
			l.t.Errorf("left in the project: %s", litter)
		}
	},
	"index refresh": func(l *ledger, k *killer) {
		l.fill(l.newMark()[5:])
		l.saveSome(k.random, 1)
		l.fill("more" + l.newMark()[5:])
		k.run(l.sandbox, []string{"reindex", "--refresh"}[:1+k.kills%2]...)
	},
	"upgrade": func(l *ledger, k *killer) {
		old := newSandbox(l.t)
		path := filepath.Join(old.store, db.FileName)
		writeOldStore(l.t, 1+k.random.IntN(migrations.Latest()-1), path)
		raw := openRaw(l.t, path)
		tables := keptTables(l.t, raw)
		before := rowsOf(l.t, raw, tables)
		must(l.t, raw.Close())
		k.run(old, "status")
		contains(l.t, old.ok("memory", "search", "prices"), "whole cents")
		old.ok("doctor")
		after := rowsOf(l.t, openRaw(l.t, path), tables)
		if i := slices.IndexFunc(before, func(row string) bool { return !slices.Contains(after, row) }); i >= 0 {
			l.t.Errorf("lost: %s", before[i])
		}
	},
	"restore": func(l *ledger, k *killer) {
		l.saveSome(k.random, 1)
		l.ok("backup", "../copy.db", "--force")
		k.run(l.sandbox, "restore", "../copy.db")
	},
}

func TestTortureKills(t *testing.T) {
	for name, victim := range victims {
		t.Run(name, func(t *testing.T) {
			l := newLedger(newSandbox(t))
			k := &killer{random: seeded(len(name))}
			start := time.Now()
			l.ok("--version")
			k.idle = time.Since(start)
			l.importSome(60)
			wanted := byForm(2, 30)
			runs := 0
			for ; k.kills < wanted && runs < 10*wanted && !t.Failed(); runs++ {
				victim(l, k)
			}

			t.Logf("%d kills in %d runs", k.kills, runs)
			l.audit()
		})
	}
}
