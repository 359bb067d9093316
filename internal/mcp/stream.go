package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/internal/lines"
)

const (
	maxRequestBytes = 16 << 20
	// impliedID marks the handshake that is made for a client that skips it.
	impliedID        = "agent-kernel/implied"
	impliedHandshake = `{"protocolVersion":"2025-06-18","capabilities":{}}`
)

// stream carries one JSON-RPC message per line. Unlike the SDK's own transport,
// it outlives a line that does not parse, starts each call only when the one
// before is answered, and reports the end of the input only after the last answer.
type stream struct {
	in       *lines.Reader
	messages chan jsonrpc.Message
	// idle holds a token while no call is being answered.
	idle   chan struct{}
	closed chan struct{}
	close  func()

	writing sync.Mutex
	out     *bufio.Writer
}

func newStream(in io.Reader, out io.Writer) *stream {
	s := &stream{in: lines.NewReader(in, maxRequestBytes), out: bufio.NewWriter(out),
		messages: make(chan jsonrpc.Message), idle: make(chan struct{}, 1), closed: make(chan struct{})}
	s.close = sync.OnceFunc(func() { close(s.closed) })
	s.idle <- struct{}{}
	return s
}

// Connect implements sdk.Transport.
func (s *stream) Connect(context.Context) (sdk.Connection, error) {
	go s.receive()
	return s, nil
}

func (s *stream) receive() {
	defer s.close()
	greeted := false
	for {
		line, err := s.in.Next()
		if err != nil {
			s.awaitIdle()
			return
		}
		request := s.decode(line)
		switch {
		case request == nil:
			continue
		case request.Method == "server/discover" || request.Method == "subscriptions/listen":
			// Refused, these make a client of the stateless protocol fall back to `initialize`.
			if request.IsCall() {
				s.refuse(request.ID.Raw(), jsonrpc.CodeMethodNotFound, "method not found: "+request.Method)
			}
			continue
		case request.Method == "initialize":
			if greeted = true; len(request.Params) == 0 {
				request.Params = json.RawMessage(impliedHandshake)
			}
		case !greeted && request.IsCall() && request.Method != "ping":
			// Scripts written for the npm tool pipe in a single call.
			id, _ := jsonrpc.MakeID(impliedID) // a string is always an id
			s.deliver(&jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(impliedHandshake)})
			greeted = true
		}
		s.deliver(request)
	}
}

// decode returns the request on a line. If there is none, the client has been told whatever it should be.
func (s *stream) decode(line lines.Line) *jsonrpc.Request {
	text := bytes.TrimSpace(line.Text)
	switch {
	case line.TooLong:
		s.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the request is larger than the limit of %d MiB", maxRequestBytes>>20))
	case len(text) == 0:
	case !json.Valid(text):
		s.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
	default:
		message, err := jsonrpc.DecodeMessage(text)
		if err != nil {
			var sent struct{ ID json.RawMessage }
			_ = json.Unmarshal(text, &sent) // without an id, the answer has null
			s.refuse(sent.ID, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 request")
		}
		request, _ := message.(*jsonrpc.Request) // this server asks nothing, so it expects no response
		return request
	}
	return nil
}

func (s *stream) awaitIdle() {
	select {
	case <-s.idle:
	case <-s.closed:
	}
}

func (s *stream) deliver(request *jsonrpc.Request) {
	if request.IsCall() {
		s.awaitIdle()
	}
	select {
	case s.messages <- request:
	case <-s.closed:
	}
}

func (s *stream) refuse(id any, code int64, message string) {
	encoded, err := json.Marshal(struct {
		Version string        `json:"jsonrpc"`
		ID      any           `json:"id"`
		Error   jsonrpc.Error `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}})
	if err != nil || s.send(encoded) != nil {
		s.close()
	}
}

func (s *stream) send(message []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(message, '\n'))
	return errors.Join(err, s.out.Flush())
}

// Read implements sdk.Connection.
func (s *stream) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.messages:
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Write implements sdk.Connection.
func (s *stream) Write(_ context.Context, message jsonrpc.Message) error {
	if response, answers := message.(*jsonrpc.Response); answers {
		defer func() { s.idle <- struct{}{} }()
		if response.ID.Raw() == impliedID {
			return nil
		}
	}
	encoded, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return s.send(encoded)
}

// Close implements sdk.Connection.
func (s *stream) Close() error {
	s.close()
	return nil
}

// SessionID implements sdk.Connection.
func (*stream) SessionID() string { return "" }
