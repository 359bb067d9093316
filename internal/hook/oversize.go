package hook

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"agent-kernel/internal/host"
)

// largePayloadBytes is the size from which a payload itself can be why the guard ran out of time.
const largePayloadBytes = 1 << 20

var errTooLarge = fmt.Errorf("the payload is larger than the limit of %d MiB", maxPayloadBytes>>20)

// countingReader tells how much of a payload had come when the time for reading it ran out.
type countingReader struct {
	from  io.Reader
	count atomic.Int64
}

func (r *countingReader) Read(into []byte) (int, error) {
	n, err := r.from.Read(into)
	r.count.Add(int64(n))
	return n, err
}

// readPayload stops one byte past the limit.
func (r *countingReader) readPayload(context.Context) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(r, maxPayloadBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	}
	return payload, nil
}

// answerFromOutline answers a payload that is too large to decode. Its outline tells what kind of event it is.
// A command or an edit cannot be judged, and is stopped. The done-gate and the seals need no more than the outline.
func (ex *exchange) answerFromOutline(ctx context.Context, whole io.Reader) ([]byte, error) {
	outline, _ := within(ctx, inputTimeout, func(ctx context.Context) ([]byte, error) {
		return outlineOf(ctx, whole), nil
	})

	// Without an outline, the event that the arguments name still counts.
	event, err := ex.event.Host.Decode(ex.event.Name, outline)
	if err != nil {
		return nil, err
	}
	ex.event = event
	ex.payload = outline

	tool := event.Tool
	isUnguarded := tool.Action == host.Other && tool.Name != ""
	isKnownRead := tool.Action == host.Read && len(tool.Files) > 0
	switch {
	case event.Kind == host.BeforeTool && !isUnguarded && !isKnownRead:
		return unjudged(event), nil
	case event.Kind == host.BeforeTool, event.Kind == host.TurnEnd, event.Kind == host.SessionEnd:
		return within(ctx, timeLimit(event), ex.answer)
	}
	return nil, nil
}

// unjudged stops a tool whose call is too large for the guard. It does not ask, since nobody can review that much.
func unjudged(event host.Event) []byte {
	return event.Encode(host.Verdict{
		Decision: host.Deny,
		Reason: "Stopped by the guard. This call is too large to be checked. " +
			"Split it into smaller calls, or have a short program write the data.",
	})
}

// outlineOf reads a JSON object of any size in constant memory, and returns it with only its short, plain members.
// It returns what it has when ctx ends or the input does.
func outlineOf(ctx context.Context, payload io.Reader) []byte {
	const maxMemberBytes, maxMembers, checkEvery = 8 << 10, 256, 1 << 20

	var (
		members           [][]byte
		member            []byte
		depth             int
		inString, escaped bool
		dropped           bool
	)
	input := bufio.NewReaderSize(payload, 64<<10)

	for count := 0; ; count++ {
		if count%checkEvery == 0 && ctx.Err() != nil {
			break
		}
		c, err := input.ReadByte()
		if err != nil {
			break
		}

		switch {
		case escaped:
			escaped = false
		case inString:
			escaped = c == '\\'
			inString = c != '"'
		case c == '"':
			inString = true
		case c <= ' ':
			continue
		case depth == 1 && (c == ',' || c == '}'):
			if !dropped && len(member) > 0 && len(members) < maxMembers {
				members = append(members, member)
			}
			member = nil
			dropped = false
			continue
		case c == '{' || c == '[':
			depth++
			dropped = depth > 1
			continue
		case c == '}' || c == ']':
			depth--
		}

		dropped = dropped || len(member) == maxMemberBytes
		if depth == 1 && !dropped {
			member = append(member, c)
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}
