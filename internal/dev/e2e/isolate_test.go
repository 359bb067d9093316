//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"
)

// The model's port is private to each run's network namespace.
const (
	modelAddress = "127.0.0.1:7410"
	modelURL     = "http://" + modelAddress
	insideFlag   = "inside-namespace"
)

// launch is one run of a client.
type launch struct {
	Command, Env []string
	Dir, Log     string
	Script       []turn
	Latency      time.Duration
}

// TestMain doubles as the first process of each namespace.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != insideFlag {
		m.Run()
	} else if err := inside(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// isolated returns the command that runs a client with only a loopback network.
// Every process that the client starts ends with it.
func isolated(ctx context.Context, l launch) (*exec.Cmd, error) {
	self, err := os.Executable()
	encoded, encodeErr := json.Marshal(l)
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	return exec.CommandContext(ctx, "unshare",
		append(args, self, insideFlag, string(encoded))...), errors.Join(err, encodeErr)
}

func inside(encoded string) error {
	var l launch
	if err := json.Unmarshal([]byte(encoded), &l); err != nil {
		return err
	}
	if interfaces, err := net.Interfaces(); err != nil || len(interfaces) != 1 {
		return fmt.Errorf("not isolated: the network has %v (%w)", interfaces, err)
	}
	if out, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("bring loopback up: %w: %s", err, out)
	}
	log, err := os.Create(l.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	listener, err := net.Listen("tcp", modelAddress)
	if err != nil {
		return err
	}
	go func() { _ = http.Serve(listener, &model{script: l.Script, latency: l.Latency, log: log}) }()

	client := exec.Command(l.Command[0], l.Command[1:]...)
	client.Dir = l.Dir
	client.Env = l.Env
	client.Stdout = os.Stdout
	client.Stderr = os.Stderr
	err = client.Run()
	// On a real machine, what the last hook started in the background would go on.
	time.Sleep(time.Second)
	return err
}
