// Package hook is the front end for the hooks of coding agents: it reads one payload, asks package kernel for a
// verdict and prints that in the host's dialect.
//
// It fails open, except on a call that is too large for the guard. Whatever goes wrong is logged, nothing goes to
// standard error, and the exit code is always 0: hosts read other codes, and some read standard error, as a verdict.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/markdown"
)

// Options is what a main package supplies.
type Options struct {
	// Args is [EVENT] [--host HOST].
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
	// These are handed on to kernel.Options. The lean program has none of them, and hands over to the full one.
	Upgrade  func(context.Context, *sql.DB) error
	Index    func(dir string) kernel.Index
	Markdown markdown.Parser
}

const (
	maxPayloadBytes = 32 << 20
	inputTimeout    = 2 * time.Second
	// defaultTimeLimit is for an event that is not among the host's registrations.
	defaultTimeLimit = 7 * time.Second
)

// exchange is one event on its way to an answer.
type exchange struct {
	options Options
	home    string
	event   host.Event
	payload []byte
	early   session.EarlyStore
}

// Run answers one event. The caller must then exit with 0, which also ends any work that ran out of time.
func Run(ctx context.Context, options Options) {
	home, homeErr := kernel.FindHome()
	name, event, err := parseArgs(options.Args)
	c := exchange{options: options, home: home, event: host.Event{Host: name, Name: event}}
	if err == nil && homeErr == nil {
		if strings.EqualFold(event, "PreToolUse") || event == "BeforeTool" {
			c.early = session.OpenEarly(ctx, home)
		}
		input := &countingReader{from: options.Stdin}
		c.payload, err = within(ctx, inputTimeout, input.readPayload)
		if err != nil && input.count.Load() > largePayloadBytes {
			answer, _ := c.answerFromOutline(ctx, strings.NewReader("")) // err is the cause to log
			_, _ = options.Stdout.Write(answer)
		}
	}

	if err == nil && homeErr == nil {
		var answer []byte
		answer, err = c.respond(ctx)
		_, _ = options.Stdout.Write(answer) // a host that has stopped listening needs no answer
	}

	if err != nil && homeErr == nil {
		kernel.LogHookError(home, kernel.HookError{
			Time:    time.Now().UTC(),
			Host:    string(name),
			Event:   c.event.Name,
			Message: err.Error(),
		})
	}
}

// parseArgs reads [EVENT] [--host HOST]. Without a host it is Claude Code, the only one that the npm tool knew.
func parseArgs(args []string) (name host.Name, event string, err error) {
	given := string(host.Claude)
	for i := 0; i < len(args); i++ {
		value, joined := strings.CutPrefix(args[i], "--host=")
		switch {
		case joined:
			given = value
		case args[i] == "--host" && i+1 < len(args):
			i++
			given = args[i]
		case args[i] == "--json": // every command takes it, and the answer is JSON anyway
		case strings.HasPrefix(args[i], "-") || event != "":
			err = fmt.Errorf("unexpected argument %q: the hook takes [EVENT] --host HOST", args[i])
		default:
			event = args[i]
		}
	}

	name, unknown := host.Parse(given)
	return name, event, cmp.Or(err, unknown)
}

// within runs work for a limited time, and turns a panic into an error.
func within[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	type ending struct {
		value T
		err   error
	}

	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	ended := make(chan ending, 1)
	go func() {
		var end ending
		defer func() {
			if cause := recover(); cause != nil {
				end.err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
			}
			ended <- end
		}()
		debug.SetPanicOnFault(true) // a mapped index file may be cut short
		end.value, end.err = work(ctx)
	}()

	// The grace lets work that watches ctx stop its child processes first.
	const grace = 200 * time.Millisecond

	select {
	case end := <-ended:
		return end.value, end.err
	case <-time.After(limit + grace):
		return *new(T), fmt.Errorf("gave up after %v", limit)
	}
}

// timeLimit stays below the time-out that the host was given, so that there is time left to log.
func timeLimit(e host.Event) time.Duration {
	for _, registered := range e.Host.Registrations() {
		if registered.Event == e.Name {
			return registered.Timeout * 7 / 10
		}
	}
	return defaultTimeLimit
}

// respond decodes the payload and answers it. Its size must never be what lets a tool past the guard.
func (c *exchange) respond(ctx context.Context) ([]byte, error) {
	if len(c.payload) > maxPayloadBytes {
		answer, err := c.answerFromOutline(ctx, io.MultiReader(bytes.NewReader(c.payload), c.options.Stdin))
		return answer, errors.Join(errTooLarge, err)
	}

	started := time.Now()
	given := *c
	event, err := within(ctx, inputTimeout, func(context.Context) (host.Event, error) {
		return given.event.Host.Decode(given.event.Name, given.payload)
	})
	if event.Host != "" {
		c.event = event
	}
	isLarge := len(c.payload) > largePayloadBytes
	if err != nil && isLarge {
		answer, outlineErr := c.answerFromOutline(ctx, bytes.NewReader(c.payload))
		return answer, errors.Join(err, outlineErr)
	}
	if err != nil {
		return nil, err
	}

	limit := timeLimit(c.event) - time.Since(started)
	deadline := time.Now().Add(limit)
	answer, err := within(ctx, limit, c.answer)
	if isLarge && len(answer) == 0 && c.event.Kind == host.BeforeTool && time.Now().After(deadline) {
		return unjudged(c.event), err
	}
	return answer, err
}

func (c exchange) answer(ctx context.Context) ([]byte, error) {
	dir, _ := os.Getwd() // only for a payload that names no folder
	options := session.CallOptions{
		Options: kernel.Options{
			Home:                c.home,
			Dir:                 dir,
			Upgrade:             c.options.Upgrade,
			Index:               c.options.Index,
			Markdown:            c.options.Markdown,
			RefreshInBackground: func() error { return c.startFull("reindex", "--refresh") },
		},
		StartFull: c.startFull,
		Early:     c.early,
	}

	isLean := c.options.Upgrade == nil
	verdict, err := Answer(ctx, options, c.event, isLean)
	if errors.Is(err, ErrHandOver) {
		answer, started, failed := c.runFullProgram(ctx)
		if started {
			return answer, failed
		}

		// The full program is missing. FTS5 alone gives the same answers, more slowly.
		verdict, err = Answer(ctx, options, c.event, false)
		err = errors.Join(failed, err)
	}
	return c.event.Encode(verdict), errors.Join(err, c.syncTranscript())
}
