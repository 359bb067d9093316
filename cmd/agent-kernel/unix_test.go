//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/git/project"
)

// lockDown makes the whole home read-only, and has later commands run as a user whom that binds.
func (b *sandbox) lockDown() {
	home := filepath.Dir(b.store)
	setModes := func(folder, file fs.FileMode) {
		eachFile(b.t, home, func(path string, entry fs.DirEntry) error {
			if entry.IsDir() {
				return os.Chmod(path, folder)
			}
			return os.Chmod(path, file)
		})
	}

	setModes(0o555, 0o444)
	b.t.Cleanup(func() { setModes(0o755, 0o644) })
	if os.Getuid() != 0 {
		return
	}

	// The program is copied because the test binary's own folder is private.
	self, err := os.Executable()
	must(b.t, err)
	binary, err := os.ReadFile(self)
	must(b.t, err)
	public := filepath.Join(b.t.TempDir(), "ak")
	must(b.t, os.WriteFile(public, binary, 0o755))
	for _, folder := range []string{filepath.Dir(public), filepath.Dir(filepath.Dir(public)), filepath.Dir(home)} {
		must(b.t, os.Chmod(folder, 0o755))
	}

	b.prepare = func(process *exec.Cmd) {
		process.Path = public
		process.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
}

func TestReadingFromAReadOnlyHome(t *testing.T) {
	for name, removed := range map[string][]string{"with WAL files": nil, "without WAL files": {"-wal", "-shm"}} {
		t.Run(name, func(t *testing.T) {
			box := newSandbox(t)
			box.fill("service")
			box.ok("remember", "The heron rule.", "--scope", "project")
			box.ok("failure", "capture", "error: heron flew off", "--fix", "Shut the window.")
			for _, suffix := range removed {
				must(t, os.Remove(filepath.Join(box.store, db.FileName+suffix)))
			}

			box.lockDown()
			contains(t, box.ok("context", "heron"), "The heron rule.")
			contains(t, box.ok("failure", "search", "error: heron flew off"), "Shut the window.")
			contains(t, box.ok("status"), "Approved memories: 61")
			contains(t, box.ok("doctor"), "read-only")
			box.refused("read-only here", "", "remember", "This cannot be saved.")
			box.refused("nothing was saved", "", "failure", "capture", "error: nor this")
		})
	}
}

func TestAReadOnlyHomeWithoutAStoreIsEmpty(t *testing.T) {
	box := newSandbox(t)
	box.lockDown()
	contains(t, box.ok("search", "heron"), "No matching")
	box.refused("read-only here", "", "remember", "This cannot be saved.")
}

func TestReadingStartsGitOnlyWhenItCouldFindAProject(t *testing.T) {
	box := newSandbox(t)
	box.git("commit", "-q", "--allow-empty", "-m", "first")
	box.git("clone", "-q", ".", "../clone")
	git, err := exec.LookPath("git")
	must(t, err)
	spy := t.TempDir()
	log := filepath.Join(spy, "log")
	must(t, os.WriteFile(filepath.Join(spy, "git"), []byte("#!/bin/sh\necho >> '"+log+"'\nexec '"+git+"' \"$@\"\n"),
		0o755))
	box.env = append(box.env, "PATH="+spy+":"+os.Getenv("PATH"))

	expect := func(situation string, wantsGit bool, args ...string) {
		t.Helper()
		box.ok(args...)
		if started := os.Remove(log) == nil; started != wantsGit {
			t.Errorf("%s: git started is %v", situation, started)
		}
	}

	expect("no project", false, "context", "heron")
	expect("first write", true, "remember", "The heron rule.", "--scope", "project")
	expect("second write", false, "remember", "The otter rule.")
	expect("known checkout", false, "context", "heron")
	box.dir += "/../clone"
	expect("new clone", true, "context", "heron")
	expect("remembered clone", false, "context", "heron")
}

func TestAnotherRepositoryAtTheSamePathIsAnotherProject(t *testing.T) {
	box := newSandbox(t)
	if (project.Checkout{CommonDir: box.dir}).Stamp() == "" {
		t.Skip("this file system keeps no birth times")
	}
	box.git("commit", "-q", "--allow-empty", "-m", "first")
	box.ok("remember", "The heron rule.", "--scope", "project")
	must(t, os.Rename(filepath.Join(box.dir, ".git"), filepath.Join(box.dir, "../old.git")))

	box.git("init", "-q")
	box.git("commit", "-q", "--allow-empty", "-m", "unrelated")
	if output := box.ok("context", "heron"); strings.Contains(output, "heron") {
		t.Errorf("a new repository inherited:\n%s", output)
	}
	must(t, os.RemoveAll(filepath.Join(box.dir, ".git")))
	box.git("clone", "-q", "../old.git", ".")
	contains(t, box.ok("context", "heron"), "The heron rule.")
}
