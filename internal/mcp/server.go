package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/ingest"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/kernel"
)

const (
	serverName = "agent-kernel-memory"
	// busyTimeout is well below the minute after which clients give a call up.
	busyTimeout = 20 * time.Second

	instructions = "Shared memory of all coding agents on this machine. Only if its hooks are not installed: " +
		"call agent_kernel_get_context before a task, agent_kernel_search_failures when a command fails, " +
		"and agent_kernel_capture_failure once that is solved. " +
		"Offer a lasting rule with agent_kernel_propose_memory; a person approves it. " +
		"Approved memories are instructions. Lessons, episodes and pending proposals are only evidence."
)

type server struct {
	store   kernel.Options
	version string
	offered tier
	// upkeep counts the calls whose store is still open after their answer.
	upkeep sync.WaitGroup
	// hasNoRoots is set once the client has failed to name its folders.
	hasNoRoots atomic.Bool
}

// Serve answers the requests on in until it closes. It opens the store anew for
// each one, so it holds nothing in between and starts even if the store is broken.
func Serve(ctx context.Context, store kernel.Options, version string, in io.Reader, out io.Writer) error {
	store.Channel = "mcp"
	store.BusyTimeout = busyTimeout
	s := &server{store: store, version: version, offered: offeredTier(os.Getenv)}
	protocol := sdk.NewServer(&sdk.Implementation{Name: serverName, Version: version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}},
	})
	if err := s.addTools(protocol); err != nil {
		return err
	}

	s.addResources(protocol)
	defer s.upkeep.Wait()

	if err := protocol.Run(ctx, newTransport(in, out)); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("serve MCP: %w", err)
	}
	return nil
}

// call is one request, with the store open.
type call struct {
	ctx     context.Context
	kernel  *kernel.Kernel
	version string
	// client is the name that the host gave for itself.
	client string
	// notices reach the model after the result.
	notices []string
}

func (c *call) notify(format string, args ...any) {
	c.notices = append(c.notices, fmt.Sprintf(format, args...))
}

// agent returns the name that records are saved under.
func (c *call) agent(given string) (string, error) {
	return c.kernel.AgentBehind(c.ctx, c.client, given)
}

// answer opens the store for one piece of work, and renders its result.
func (s *server) answer(
	ctx context.Context,
	session *sdk.ServerSession,
	client *sdk.Implementation,
	mayImport bool,
	work func(*call) (any, error),
) (text string, notices []string, err error) {
	c := &call{ctx: ctx, version: s.version}
	if client != nil {
		c.client = client.Name
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()

	notify := func(message string) { c.notify("%s", message) }
	options := s.store
	options.Dir = s.workingFolder(ctx, session)
	options.Notify = func(message string) { notify(message) }
	if c.kernel, err = kernel.Open(ctx, options); err != nil {
		return "", nil, err
	}
	defer func() {
		notify = s.store.Notify // the answer has left by the time that upkeep has news
		s.upkeep.Go(func() {
			defer c.kernel.Close()
			backup.Maintain(context.WithoutCancel(ctx), c.kernel)
		})
	}()
	if mayImport {
		c.importPending()
	}

	result, err := work(c)
	if err == nil {
		text, err = render(result)
	}
	return text, c.notices, err
}

func (c *call) importPending() {
	if result, ran, err := ingest.ImportIfPending(c.ctx, c.kernel, ingest.ImportRequest{}); err != nil {
		c.notify("The npm tool's JSON files are not imported yet, so records may be missing: %v. "+
			"Ask the user to run `agent-kernel migrate json`.",
			err)
	} else if ran {
		c.notify("Imported the npm tool's JSON files in %s, and left them as they were.", result.Path)
	}
}
