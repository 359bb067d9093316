// Package daemon knows whether the optional local server runs, and where it may listen.
//
// A running server holds a lock, so a file that a crash left behind, or a process id that was used again, is never
// taken for it.
package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/internal/file/safefile"
)

// The variables that set the address.
const (
	HostVariable   = "AGENT_KERNEL_DAEMON_HOST"
	PortVariable   = "AGENT_KERNEL_DAEMON_PORT"
	RemoteVariable = "AGENT_KERNEL_DAEMON_ALLOW_REMOTE"
	TokenVariable  = "AGENT_KERNEL_DAEMON_TOKEN"
)

const minTokenBytes = 32

// Address is where the server listens, and the token that admits a caller who is not known to be this user.
type Address struct {
	Host  string
	Port  int
	Token string
}

// IsLoopback reports whether a host's name can only mean this machine.
func IsLoopback(host string) bool {
	host = strings.ToLower(strings.Trim(host, "[]"))
	return host == "127.0.0.1" || host == "localhost" || host == "::1"
}

// AddressFrom settles on what was given, or else the environment's address, or else the default. Port 0 is any free
// one.
func AddressFrom(host, port string) (a Address, err error) {
	a.Host = strings.Trim(cmp.Or(host, os.Getenv(HostVariable), "127.0.0.1"), "[] ")
	port = cmp.Or(port, os.Getenv(PortVariable), "3999")
	a.Port, err = strconv.Atoi(port)
	if err != nil || a.Port < 0 || a.Port > 65535 {
		return a, fmt.Errorf("the port must be a number from 0 to 65535, not %q", port)
	}

	a.Token = os.Getenv(TokenVariable)
	if IsLoopback(a.Host) {
		if len(a.Token) < minTokenBytes {
			a.Token = rand.Text() + rand.Text()
		}
		return a, nil
	}

	if os.Getenv(RemoteVariable) != "1" || len(a.Token) < minTokenBytes {
		return a, fmt.Errorf("%s is not a local host: to listen there, set %s=1, "+
			"and %s to a secret of at least %d bytes",
			a.Host, RemoteVariable, TokenVariable, minTokenBytes)
	}
	return a, nil
}

// Process is a running server, as runtime/daemon.json has it.
type Process struct {
	PID       int       `json:"pid"`
	Host      string    `json:"host"`
	Port      int       `json:"port"`
	StartedAt time.Time `json:"startedAt"`
	Version   string    `json:"version"`
	// Runtime is the folder of its files.
	Runtime string `json:"runtime"`
	// Authentication is "local-only" or "bearer".
	Authentication string `json:"authentication"`
}

// Files are the server's files in one store's home.
type Files struct{ Home string }

func (f Files) path(name string) string { return filepath.Join(f.Home, "runtime", name) }

// StatusPath returns the file that describes a running server.
func (f Files) StatusPath() string { return f.path("daemon.json") }

// tokenPath returns the file from which the user's own programs take a running server's token.
func (f Files) tokenPath() string { return f.path("daemon.token") }

func (f Files) lock() *flock.Flock {
	return flock.New(f.path("daemon.lock"), flock.SetPermissions(0o600))
}

func (f Files) isLocked() bool {
	if _, err := os.Stat(f.path("daemon.lock")); err != nil {
		return false
	}
	lock := f.lock()
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Running returns the server, or nil.
func (f Files) Running() *Process {
	var p Process
	if content, err := os.ReadFile(f.StatusPath()); err != nil || json.Unmarshal(content, &p) != nil || p.PID <= 0 ||
		!f.isLocked() {
		return nil
	}
	return &p
}

// Claim makes this process the server. listen returns the port that it got. Call release when it ends.
func (f Files) Claim(
	ctx context.Context,
	a Address,
	version string,
	listen func() (int, error),
) (release func(), err error) {
	if err := os.MkdirAll(f.path(""), 0o700); err != nil {
		return nil, err
	}

	waiting, cancel := context.WithTimeout(ctx, time.Second) // others hold the lock for a moment, to look
	defer cancel()

	lock := f.lock()
	if _, err := lock.TryLockContext(waiting, 10*time.Millisecond); err != nil {
		return nil, errors.New("a daemon runs on this store already")
	}

	release = func() { _, _, _ = os.Remove(f.StatusPath()), os.Remove(f.tokenPath()), lock.Close() }
	_ = os.Remove(f.StatusPath()) // what a crash left
	p := Process{os.Getpid(), a.Host, 0, time.Now().UTC().Truncate(time.Millisecond), version, f.path(""), "local-only"}
	if !IsLoopback(a.Host) {
		p.Authentication = "bearer"
	}

	err = safefile.Write(f.tokenPath(), []byte(a.Token+"\n"), 0o600)
	if err == nil {
		p.Port, err = listen()
	}

	if err == nil {
		content, _ := json.MarshalIndent(p, "", "  ") // these fields always encode
		err = safefile.Write(f.StatusPath(), append(content, '\n'), 0o600)
	}

	if err != nil {
		release()
	}
	return release, err
}

// NoteFailure leaves the reason why a server ended for Start, since a detached process has no stream.
func (f Files) NoteFailure(err error) {
	_ = safefile.Write(f.path("daemon.error"), []byte(err.Error()), 0o600)
}

// Start has launch start a server, and waits until it listens.
func (f Files) Start(ctx context.Context, launch func() error) (*Process, error) {
	_ = os.Remove(f.path("daemon.error"))
	if err := errors.Join(os.MkdirAll(f.path(""), 0o700), launch()); err != nil {
		return nil, err
	}

	var p *Process
	var failure []byte
	ready := poll(ctx, func() bool {
		failure, _ = os.ReadFile(f.path("daemon.error"))
		p = f.Running()
		return p != nil || len(failure) > 0
	})
	if p != nil {
		return p, nil
	}
	if !ready {
		return nil, errors.New("the daemon did not come up: run `agent-kernel daemon serve` to see why")
	}

	return nil, errors.New(string(failure))
}

// Stop ends the server, which first finishes its requests. It returns nil if none ran.
func (f Files) Stop(ctx context.Context) (*Process, error) {
	p := f.Running()
	if p == nil {
		return nil, nil
	}

	process, err := os.FindProcess(p.PID)
	if err == nil && runtime.GOOS == "windows" {
		err = process.Kill()
	} else if err == nil {
		err = process.Signal(syscall.SIGTERM)
	}

	if err != nil {
		return nil, fmt.Errorf("stop process %d: %w", p.PID, err)
	}
	if !poll(ctx, func() bool { return !f.isLocked() }) {
		return nil, fmt.Errorf("process %d has not ended: kill it", p.PID)
	}
	return p, nil
}

// poll reports whether done came true within 30 seconds.
func poll(ctx context.Context, done func() bool) bool {
	end := time.Now().Add(30 * time.Second)
	for time.Now().Before(end) && ctx.Err() == nil {
		if done() {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}
