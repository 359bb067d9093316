package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/internal/file/lines"
)

const (
	maxRequestBytes = 16 << 20
	// impliedID marks the handshake that is made for a client that skips it.
	impliedID        = "agent-kernel/implied"
	impliedHandshake = `{"protocolVersion":"2025-06-18","capabilities":{}}`
	// versionWithBatches is the one version of the protocol that has them.
	versionWithBatches = "2025-03-26"
	// pingPatience is how long a ping keeps its place behind a slow call.
	pingPatience = 250 * time.Millisecond
)

// lineFilter stands between the client and the SDK's transport, which by itself ends the session on one bad line,
// runs calls side by side, and drops the answers that are due when the input ends.
type lineFilter struct {
	queue *queue
	// Only the goroutine that reads the client uses these two.
	isGreeted, takesBatches bool

	toServer *io.PipeWriter

	// writing guards toClient and every batch.
	writing  sync.Mutex
	toClient io.Writer
}

func newTransport(in io.Reader, out io.Writer) sdk.Transport {
	requests, toServer := io.Pipe()
	f := &lineFilter{queue: newQueue(), toServer: toServer, toClient: out}
	go f.readAll(lines.NewReader(in, maxRequestBytes))
	go f.forwardAll()

	return &sdk.IOTransport{Reader: requests, Writer: f, MaxLineLength: -1} // the filter has the limit
}

// readAll reads on while a call is being answered, so that a cancellation or a ping is not held up behind it.
func (f *lineFilter) readAll(in *lines.Reader) {
	defer f.queue.change(func() { f.queue.hasEnded = true })

	for {
		line, err := in.Next()
		if err != nil {
			return
		}

		switch text := bytes.TrimSpace(line.Text); {
		case line.TooLong:
			f.refuse(nil, nil, jsonrpc.CodeInvalidRequest,
				fmt.Sprintf("the request is larger than the limit of %d MiB", maxRequestBytes>>20))
		case len(text) == 0:
		case !json.Valid(text):
			f.refuse(nil, nil, jsonrpc.CodeParseError, "the line is not JSON")
		case text[0] == '[' && f.takesBatches:
			f.acceptBatch(text)
		default:
			f.accept(bytes.Clone(text), nil)
		}
	}
}

func (f *lineFilter) acceptBatch(text []byte) {
	var messages []json.RawMessage
	if json.Unmarshal(text, &messages) != nil || len(messages) == 0 {
		f.refuse(nil, nil, jsonrpc.CodeInvalidRequest, "the batch is empty")
		return
	}

	b := &batch{open: len(messages)}
	for _, message := range messages {
		f.accept(message, b)
	}
}

// accept deals with one message. Each is settled exactly once, which a batch counts on.
func (f *lineFilter) accept(text []byte, b *batch) {
	message, err := jsonrpc.DecodeMessage(text)
	if err != nil {
		var sent struct{ ID json.RawMessage }
		_ = json.Unmarshal(text, &sent) // without an id, the answer has null
		f.refuse(b, sent.ID, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 request")
		return
	}

	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case !isRequest: // the client answers a question of ours
		f.forward(message)
		f.settle(b, nil)
	case request.Method == "notifications/cancelled":
		f.cancel(request)
		f.settle(b, nil)
	case request.IsCall() && (request.Method == "server/discover" || request.Method == "subscriptions/listen"):
		// Refused, these make a client of the stateless protocol fall back to `initialize`.
		f.refuse(b, request.ID.Raw(), jsonrpc.CodeMethodNotFound, "method not found: "+request.Method)
	case request.IsCall():
		f.greetFor(request)
		f.enqueue(&turn{request: request, batch: b})
	default:
		f.queue.add(&turn{request: request})
		f.settle(b, nil)
	}
}

// greetFor notes a handshake, or makes one before the first call that needs it.
func (f *lineFilter) greetFor(call *jsonrpc.Request) {
	switch {
	case call.Method == "initialize":
		if len(call.Params) == 0 {
			call.Params = json.RawMessage(impliedHandshake)
		}

		var hello struct{ ProtocolVersion string }
		_ = json.Unmarshal(call.Params, &hello) // the server refuses what this cannot read
		f.takesBatches = hello.ProtocolVersion == versionWithBatches
		f.isGreeted = true
	case !f.isGreeted && call.Method != "ping":
		// Scripts written for the npm tool pipe in a single call.
		id, _ := jsonrpc.MakeID(impliedID) // a string is always an id
		hello := &jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(impliedHandshake)}
		f.queue.add(&turn{request: hello, isUnwanted: true})
		f.isGreeted = true
	}
}

func (f *lineFilter) enqueue(t *turn) {
	f.queue.add(t)
	if t.request.Method != "ping" {
		return
	}

	time.AfterFunc(pingPatience, func() {
		if f.queue.withdraw(func(waiting *turn) bool { return waiting == t }) != nil {
			pong, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: t.request.ID, Result: []byte("{}")}) // it is valid
			f.settle(t.batch, pong)
		}
	})
}

// cancel drops a call that is still waiting, and stops one that has begun. Neither is answered.
func (f *lineFilter) cancel(notice *jsonrpc.Request) {
	var params struct{ RequestID any }
	_ = json.Unmarshal(notice.Params, &params) // without an id, it means no call
	id, err := jsonrpc.MakeID(params.RequestID)
	if err != nil || !id.IsValid() {
		return
	}

	isMeant := func(t *turn) bool { return t != nil && t.request.ID == id && t.request.Method != "initialize" }
	if t := f.queue.withdraw(isMeant); t != nil {
		f.settle(t.batch, nil)
		return
	}

	var begun *turn
	f.queue.change(func() {
		if isMeant(f.queue.current) {
			begun = f.queue.current
			begun.isUnwanted = true
		}
	})
	if begun != nil {
		<-begun.forwarded // or the server would not know the call yet
		f.forward(notice)
	}
}

func (f *lineFilter) forwardAll() {
	defer f.Close()

	for t := f.queue.next(); t != nil; t = f.queue.next() {
		f.forward(t.request)
		close(t.forwarded)
	}
}

func (f *lineFilter) forward(message jsonrpc.Message) {
	encoded, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		f.toServer.CloseWithError(err)
		return
	}
	_, _ = f.toServer.Write(append(encoded, '\n')) // it fails only when the session is over
}

// refuse answers in the server's place. The SDK cannot write the null id that a broken line gets.
func (f *lineFilter) refuse(b *batch, id any, code int64, message string) {
	answer, _ := json.Marshal(struct { // the id came as JSON
		Version string        `json:"jsonrpc"`
		ID      any           `json:"id"`
		Error   jsonrpc.Error `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}})
	f.settle(b, answer)
}

// settle sends an answer, which may be nil. One that belongs to a batch waits for the others.
func (f *lineFilter) settle(b *batch, answer []byte) {
	f.writing.Lock()
	defer f.writing.Unlock()

	if b != nil {
		if answer != nil {
			b.answers = append(b.answers, answer)
		}
		b.open--
		if b.open > 0 || len(b.answers) == 0 {
			return
		}
		answer = slices.Concat([]byte("["), bytes.Join(b.answers, []byte(",")), []byte("]"))
	}

	if answer != nil {
		if _, err := f.toClient.Write(append(answer, '\n')); err != nil {
			f.Close()
		}
	}
}

// Write passes on a message of the server. The SDK writes each in one piece.
func (f *lineFilter) Write(line []byte) (int, error) {
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return 0, err
	}

	text := bytes.Clone(bytes.TrimSpace(line))
	if _, isAnswer := message.(*jsonrpc.Response); !isAnswer {
		f.settle(nil, text)
		return len(line), nil
	}

	var answered turn
	f.queue.change(func() { answered = *f.queue.current })
	if answered.isUnwanted {
		text = nil
	}
	f.settle(answered.batch, text)

	f.queue.change(func() { f.queue.current = nil })
	return len(line), nil
}

// Close ends the session.
func (f *lineFilter) Close() error {
	f.queue.change(func() { f.queue.isAbandoned = true })
	return f.toServer.Close()
}
