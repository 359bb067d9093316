// Package hook is the front end for the hooks of coding agents: it reads one payload, runs the steps for its event
// and prints their verdict in the host's dialect.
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
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/search/vectors"
)

// Options is what a main package supplies.
type Options struct {
	// Args is [EVENT] [--host HOST].
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
	// These are handed on to kernel.Options. The lean program has none of them, and hands over to the full one.
	Upgrade   func(context.Context, *sql.DB) error
	Index     func(dir string) kernel.Index
	LoadModel vectors.Loader
	Markdown  markdown.Parser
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
	home, err := kernel.FindHome()
	if err != nil {
		return // there is no store to ask, and no log to write to
	}

	name, event, err := parseArgs(options.Args)
	ex := exchange{options: options, home: home, event: host.Event{Host: name, Name: event}}
	if err == nil {
		err = ex.readAndRespond(ctx)
	}

	if err != nil {
		kernel.LogHookError(home, kernel.HookError{
			Time:       time.Now().UTC(),
			Host:       string(name),
			Event:      ex.event.Name,
			Message:    err.Error(),
			PassedOver: kernel.OnlyPassedOver(err),
		})
	}
}

// readAndRespond reads the payload and prints the answer. The error is only for the log.
func (ex *exchange) readAndRespond(ctx context.Context) (err error) {
	if strings.EqualFold(ex.event.Name, "PreToolUse") || ex.event.Name == "BeforeTool" {
		ex.early = session.OpenEarly(ctx, ex.home)
	}

	input := &countingReader{from: ex.options.Stdin}
	ex.payload, err = within(ctx, inputTimeout, input.readPayload)

	var answer []byte
	switch {
	case err == nil:
		answer, err = ex.respond(ctx)
	case input.count.Load() > largePayloadBytes:
		answer, _ = ex.answerFromOutline(ctx, strings.NewReader("")) // err is the cause to log
	}

	answer = ex.event.OrNoObjection(answer)
	_, _ = ex.options.Stdout.Write(answer) // a host that has stopped listening needs no answer
	return err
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
		debug.SetPanicOnFault(true) // a mapped index file may be cut short
		growStack()

		var end ending
		end.err = fault.RecoverPanic(func() (err error) {
			end.value, err = work(ctx)
			return err
		})
		ended <- end
	}()

	// The grace lets work that watches ctx stop its child processes first.
	const grace = 200 * time.Millisecond

	select {
	case end := <-ended:
		return end.value, end.err
	case <-time.After(limit + grace):
		var none T
		return none, fmt.Errorf("gave up after %v", limit)
	}
}

// growStack gives a new goroutine at once the stack that it will need. Growing it by steps, from deep inside the
// work, takes a twentieth of a hook's time.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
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
func (ex *exchange) respond(ctx context.Context) ([]byte, error) {
	if len(ex.payload) > maxPayloadBytes {
		answer, err := ex.answerFromOutline(ctx, io.MultiReader(bytes.NewReader(ex.payload), ex.options.Stdin))
		return answer, errors.Join(errTooLarge, err)
	}

	started := time.Now()
	given := *ex // a copy, since decoding that runs out of time goes on while c changes
	event, err := within(ctx, inputTimeout, func(context.Context) (host.Event, error) {
		return given.event.Host.Decode(given.event.Name, given.payload)
	})
	if event.Host != "" {
		ex.event = event
	}

	isLarge := len(ex.payload) > largePayloadBytes
	if err != nil && isLarge {
		answer, outlineErr := ex.answerFromOutline(ctx, bytes.NewReader(ex.payload))
		return answer, errors.Join(err, outlineErr)
	}
	if err != nil {
		return nil, err
	}

	limit := timeLimit(ex.event) - time.Since(started)
	deadline := time.Now().Add(limit)
	answer, err := within(ctx, limit, ex.answer)
	if isLarge && len(answer) == 0 && ex.event.Kind == host.BeforeTool && time.Now().After(deadline) {
		return unjudged(ex.event), err
	}
	return answer, err
}

// answer runs the event's steps, here or in the full program, and encodes their verdict for the host.
func (ex exchange) answer(ctx context.Context) ([]byte, error) {
	dir, _ := os.Getwd() // only for a payload that names no folder
	options := session.CallOptions{
		Options: kernel.Options{
			Home:                ex.home,
			Dir:                 dir,
			Upgrade:             ex.options.Upgrade,
			Index:               ex.options.Index,
			LoadModel:           ex.options.LoadModel,
			Markdown:            ex.options.Markdown,
			RefreshInBackground: func() error { return ex.startFull("reindex", "--refresh") },
		},
		StartFull: ex.startFull,
		Early:     ex.early,
	}

	isLean := ex.options.Upgrade == nil
	verdict, err := Answer(ctx, options, ex.event, isLean)
	if errors.Is(err, ErrHandOver) {
		answer, started, failed := ex.runFullProgram(ctx)
		if started {
			return answer, failed
		}

		// The full program is missing. FTS5 alone gives the same answers, more slowly.
		verdict, err = Answer(ctx, options, ex.event, false)
		err = errors.Join(failed, err)
	}

	answer := ex.event.Encode(verdict)
	syncErr := ex.syncTranscript()
	return answer, errors.Join(err, syncErr)
}
