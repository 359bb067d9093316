//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agent-kernel/db"
)

func TestTortureACrowd(t *testing.T) {
	l := newLedger(newSandbox(t))
	workers := byForm(8, 32)
	end := time.Now().Add(byForm(4*time.Second, time.Minute))
	var crowd sync.WaitGroup
	var commands atomic.Int64
	l.prepare = func(*exec.Cmd) { commands.Add(1) }

	for worker := range workers {
		crowd.Go(func() {
			for random := seeded(worker); !t.Failed(); {
				l.work(random)
				if time.Now().After(end) {
					return
				}
			}
		})
	}

	crowd.Wait()
	t.Logf("%d processes ran %d commands, which saved or forgot %d records and counted one error %d times", workers,
		commands.Load(), len(l.present), l.counted.Load())
	l.audit()
}

// work saves a record, and then does one more thing that agents and people do. Nothing may fail.
func (l *ledger) work(random *rand.Rand) {
	mark, end := l.save(random)
	if end.code != 0 {
		l.t.Errorf("save %s: %+v", mark, end)
	}

	switch n := random.IntN(40); {
	case n < 12:
		contains(l.t, l.ok("search", mark), mark)
	case n < 18:
		l.ok("context", "--query", "the rule of "+mark)
	case n < 26:
		l.tried.Add(1)
		l.ok("failure", "capture", "--text", sharedFailure)
		l.counted.Add(1)
	case n < 31:
		mark = l.newMark()
		l.ok("approve", decoded[record](l.t, l.ok("propose", "Approve "+mark+" please.", "--json")).ID)
		l.expect(true, mark)
	case n < 36:
		mark = l.newMark()
		l.ok("memory", "forget", decoded[record](l.t, l.ok("remember", "Forget "+mark+" soon.", "--json")).ID)
		l.expect(false, mark)
	case n < 38:
		l.ok("reindex")
	case n < 39:
		l.ok("backup", filepath.Join(l.t.TempDir(), "copy.db"))
	default:
		l.ok("export", filepath.Join(l.t.TempDir(), "bundle.json"))
	}
}

func (l *ledger) saveSome(random *rand.Rand, n int) {
	for range n {
		if mark, end := l.save(random); end.code != 0 {
			l.t.Fatalf("save %s: %+v", mark, end)
		}
	}
}

// importFile writes new records to a file, and returns their marks.
func (l *ledger) importFile(n int) (path string, marks []string) {
	var lines strings.Builder
	for range n {
		marks = append(marks, l.newMark())
		fmt.Fprintf(&lines, `{"id":"rule_%s","type":"rule","text":"The imported rule of %[1]s holds."}`+"\n",
			marks[len(marks)-1])
	}
	path = filepath.Join(l.t.TempDir(), "records.jsonl")
	must(l.t, os.WriteFile(path, []byte(lines.String()), 0o600))
	return path, marks
}

func (l *ledger) importSome(n int) {
	path, marks := l.importFile(n)
	l.ok("migrate", "json", path)
	l.expect(true, marks...)
}

func TestTortureADamagedIndex(t *testing.T) {
	l := newLedger(newSandbox(t))
	random := seeded(0)
	index := filepath.Join(l.store, "bleve")
	earlier := t.TempDir()
	l.importSome(80)
	must(t, os.CopyFS(earlier, os.DirFS(index)))

	for round := range byForm(4, 24) {
		l.saveSome(random, 2)
		l.ok("reindex")
		switch harm := round % 4; harm {
		case 0, 1:
			must(t, os.RemoveAll(index))
			if harm == 1 {
				must(t, os.CopyFS(index, os.DirFS(earlier)))
			}
		default:
			eachFile(t, index, func(path string, entry fs.DirEntry) error {
				content, _ := os.ReadFile(path)
				if len(content) == 0 || random.IntN(3) == 0 {
					return nil
				}
				if harm == 2 {
					return os.WriteFile(path, content[:random.IntN(len(content))], 0o600)
				}
				for range 20 {
					content[random.IntN(len(content))] ^= 0xff
				}

				return os.WriteFile(path, content, 0o600)
			})
		}

		l.audit()
	}
}

func TestTortureADamagedDatabase(t *testing.T) {
	const page = 4096

	rounds := byForm(3, 30)
	noticed := 0
	newer := 0
	lost := 0

	for round := range rounds {
		l := newLedger(newSandbox(t))
		random := seeded(round)
		l.importSome(100)
		l.saveSome(random, 3)
		l.ok("backup")
		path, marks := l.importFile(100)
		l.ok("migrate", "json", path)
		database := filepath.Join(l.store, db.FileName)
		content, err := os.ReadFile(database)
		must(t, err)

		switch at := random.IntN(len(content)/page) * page; round % 3 {
		case 0:
			content = content[:len(content)-1-random.IntN(len(content)/8)]
		case 1:
			clear(content[at : at+page])
		default:
			for i := range content[at:min(at+3*page, len(content))] {
				content[at+i] = byte(random.Uint32())
			}
		}

		must(t, os.WriteFile(database, content, 0o600))
		// Whatever a command can no longer do, it must say so rather than crash, or answer from an empty store.
		if end := l.start("ak", "", "status"); (end.code == 0 && strings.Contains(end.stdout, "memories: 0")) ||
			(end.code != 0 && !strings.Contains(end.stderr, "doctor")) {
			t.Errorf("round %d: %+v", round, end)
		}

		said := l.ok("doctor", "--fix")
		if strings.Contains(said, "Rebuilt the database") {
			noticed++
		}

		stored := l.audit()
		for _, mark := range marks {
			newer++
			if !stored[mark] {
				lost++
				if !strings.Contains(said, "may be missing") {
					t.Fatalf("round %d: %s is lost without a word:\n%s", round, mark, said)
				}
			}
		}
	}

	t.Logf("%d of %d databases had to be rebuilt; all that the backup had was kept, and %d of %d newer records were lost",
		noticed, rounds, lost, newer)
}

func TestTortureAReadOnlyHome(t *testing.T) {
	l := newLedger(newSandbox(t))
	random := seeded(0)
	l.importSome(60)
	mark, _ := l.save(random)

	t.Run("locked", func(t *testing.T) {
		locked := *l.sandbox
		locked.t = t
		locked.lockDown()
		contains(t, locked.ok("search", mark), mark)
		for range byForm(4, 20) {
			refused := l.newMark()
			locked.refused("read-only", "", saving(random, refused)...)
			l.expect(false, refused)
		}
	})

	l.audit()
}

// smallDisk names a folder on a file system of a few megabytes, in the process that has mounted it.
const smallDisk = "TORTURE_SMALL_DISK"

func TestTortureAFullDisk(t *testing.T) {
	disk := os.Getenv(smallDisk)
	if disk == "" {
		mounted := func(then ...string) *exec.Cmd {
			disk := t.TempDir()
			shell := exec.Command("unshare",
				append([]string{"-rm", "sh", "-c", `mount -t tmpfs -o size=6m none "$0" && exec "$@"`, disk},
					then...)...)
			shell.Env = append(os.Environ(), smallDisk+"="+disk)
			return shell
		}

		if output, err := mounted("true").CombinedOutput(); err != nil && !*long {
			t.Skipf("this machine lets no test mount a small disk: %v %s", err, output)
		}

		output, err := mounted(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-long=", *long),
			fmt.Sprint("-seed=", *seed)).CombinedOutput()
		t.Logf("%s", output)
		if err != nil {
			t.Fatal(err)
		}
		return
	}

	b := newSandbox(t)
	b.store = filepath.Join(disk, "store")
	b.env = append(b.env, "AGENT_KERNEL_HOME="+b.store)
	l := newLedger(b)
	random := seeded(0)
	refusals := 0
	l.importSome(60)

	for range byForm(2, 20) {
		known, _ := l.save(random)
		ballast := filepath.Join(disk, "ballast")
		_ = os.WriteFile(ballast, make([]byte, 8<<20), 0o600) // it takes what room there is
		info, err := os.Stat(ballast)
		must(t, err)
		must(t, os.Truncate(ballast, max(info.Size()-random.Int64N(2)*random.Int64N(200<<10), 0)))
		path, marks := l.importFile(500)

		for _, args := range [][]string{
			saving(random, l.newMark()),
			{"reindex"},
			{"migrate", "json", path},
			{"backup"},
			saving(random, l.newMark()),
		} {
			end := l.start("ak", "", args...)
			if _, rest, saves := strings.Cut(strings.Join(args, " "), "mark0"); saves {
				l.expect(end.code == 0, "mark0"+rest[:7])
			} else if args[0] == "migrate" {
				l.expect(end.code == 0, marks[:20]...)
			}

			if end.code != 0 {
				refusals++
				if end.code != 1 || (!strings.Contains(end.stderr, "is full") &&
					!strings.Contains(end.stderr, "no space left")) {
					t.Errorf("%.40q does not say that the disk is full: %+v", args, end)
				}
			}
		}

		contains(t, l.ok("search", known), known)
		must(t, os.Remove(ballast))
		must(t, os.RemoveAll(filepath.Join(l.store, "backups")))
		l.audit()
	}

	t.Logf("%d commands were refused", refusals)
	if refusals == 0 {
		t.Error("the disk never got full")
	}
}
