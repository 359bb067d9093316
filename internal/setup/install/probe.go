package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/host"
)

const probeTimeout = 10 * time.Second

// UsesStore reports whether a command that a host starts would open this machine's store.
func (m Machine) UsesStore(c Command) bool { return c.Store == m.Store || c.Store == m.customStore() }

// trial prepares a command as a host would start it: the store's variable is set only if the command sets it.
func trial(ctx context.Context, c Command, dir string) (*exec.Cmd, *bytes.Buffer) {
	process := exec.CommandContext(ctx, c.Words[0], c.Words[1:]...)
	stderr := new(bytes.Buffer)
	process.Dir = dir
	process.Stderr = stderr
	process.WaitDelay = time.Second
	process.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, storeVariable+"=")
	})
	if c.Store != "" {
		process.Env = append(process.Env, storeVariable+"="+c.Store)
	}

	return process, stderr
}

func trialError(ctx context.Context, c Command, err error, stderr *bytes.Buffer) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %v", probeTimeout)
	}
	said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
	return fmt.Errorf("`%s` failed: %w", strings.Join(c.Words, " "), errors.Join(err, errorIfAny(said)))
}

func errorIfAny(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}

// TryHooks runs each hook with a payload that changes nothing, and returns the first failure.
func (m Machine) TryHooks(ctx context.Context, h host.Name, hooks []InstalledHook, dir string) error {
	_, payload := h.Probe(dir)
	for _, hook := range hooks {
		started, err := m.hookTrial(h, hook)
		if err != nil {
			return err
		}
		if err := tryHook(ctx, hook, started, payload, dir); err != nil {
			return err
		}
	}
	return nil
}

// hookTrial returns the process that runs a hook in its host's shell, without the ending that would hide a failure.
func (m Machine) hookTrial(h host.Name, hook InstalledHook) (Command, error) {
	if hook.Line == "" {
		return hook.Command, nil
	}

	if !m.Windows {
		if _, isPOSIX := parseHookLine(hook.Line); !isPOSIX {
			return Command{}, fmt.Errorf("the line for %s was written for Windows, and cannot run here", hook.Event)
		}
		return Command{Words: []string{"/bin/sh", "-c", withoutEnding(hook.Line)}}, nil
	}

	if started, ok := powerShellTrial(hook); ok {
		return started, nil
	}
	if h == host.Claude || h == host.Copilot || (h == host.Antigravity && hook.Line == hook.cmdLine()) {
		return hook.Command, nil // the host has another shell or another line, so only the program can be tried
	}
	return Command{}, fmt.Errorf("the line for %s was written for a POSIX shell, which %s does not use on Windows",
		hook.Event, h)
}

func tryHook(ctx context.Context, hook InstalledHook, started Command, payload []byte, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	process, stderr := trial(ctx, started, dir)
	process.Stdin = bytes.NewReader(payload)
	answer, err := process.Output()
	answer = bytes.TrimSpace(answer)
	if err == nil && len(answer) > 0 && !json.Valid(answer) {
		err = fmt.Errorf("its answer is not JSON: %.80q", answer)
	}
	if err != nil {
		return trialError(ctx, hook.Command, err, stderr)
	}

	return nil
}

// TryServer starts an MCP server, and returns how many tools it lists.
func (m Machine) TryServer(ctx context.Context, c Command, dir string) (tools int, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	process, stderr := trial(ctx, c, dir)
	requests, errIn := process.StdinPipe()
	replies, errOut := process.StdoutPipe()
	errStart := process.Start()
	if err := cmp.Or(errIn, errOut, errStart); err != nil {
		return 0, trialError(ctx, c, err, stderr)
	}
	// A child of the server could hold its output open after the server is killed.
	stopWatching := context.AfterFunc(ctx, func() { _ = replies.Close() })
	defer stopWatching()

	tools, err = listTools(requests, json.NewDecoder(replies))
	_ = requests.Close() // which ends a healthy server
	errExit := process.Wait()
	if err := cmp.Or(errExit, err); err != nil {
		return 0, trialError(ctx, c, err, stderr)
	}
	return tools, nil
}

func listTools(requests io.Writer, replies *json.Decoder) (int, error) {
	var reply struct {
		ID     int
		Error  *struct{ Message string }
		Result struct{ Tools []json.RawMessage }
	}

	for i, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{},"clientInfo":{"name":"agent-kernel-doctor","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
			`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
	} {
		if _, err := fmt.Fprintln(requests, request); err != nil {
			return 0, err
		}

		for reply.ID != i+1 && reply.Error == nil {
			if err := replies.Decode(&reply); err != nil {
				return 0, fmt.Errorf("it does not speak MCP: %w", err)
			}
		}

		if reply.Error != nil {
			return 0, errors.New(reply.Error.Message)
		}
	}

	if len(reply.Result.Tools) == 0 {
		return 0, errors.New("it lists no tools")
	}
	return len(reply.Result.Tools), nil
}
