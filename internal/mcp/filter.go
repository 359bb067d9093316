package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/internal/file/lines"
)

const (
	maxRequestBytes = 16 << 20
	// impliedID marks the handshake that is made for a client that skips it.
	impliedID        = "agent-kernel/implied"
	impliedHandshake = `{"protocolVersion":"2025-06-18","capabilities":{}}`
)

// lineFilter stands between the client and the SDK's transport, which by itself ends the session on one bad line,
// runs calls side by side, and drops the answers that are due when the input ends.
type lineFilter struct {
	toServer *io.PipeWriter
	// idle holds a token while no call is being answered.
	idle chan struct{}
	// closed ends the wait for that token once the session is over.
	closed    chan struct{}
	closeOnce sync.Once

	writing  sync.Mutex
	toClient io.Writer
}

func newTransport(in io.Reader, out io.Writer) sdk.Transport {
	requests, toServer := io.Pipe()
	f := &lineFilter{toServer: toServer, toClient: out, idle: make(chan struct{}, 1), closed: make(chan struct{})}
	f.idle <- struct{}{}
	go f.forwardAll(lines.NewReader(in, maxRequestBytes))

	return &sdk.IOTransport{Reader: requests, Writer: f, MaxLineLength: -1} // the filter has the limit
}

func (f *lineFilter) forwardAll(in *lines.Reader) {
	defer f.Close()

	greeted := false
	for {
		line, err := in.Next()
		if err != nil {
			f.awaitIdle()
			return
		}

		request := f.decode(line)
		switch {
		case request == nil:
			continue
		case request.Method == "server/discover" || request.Method == "subscriptions/listen":
			// Refused, these make a client of the stateless protocol fall back to `initialize`.
			if request.IsCall() {
				f.refuse(request.ID.Raw(), jsonrpc.CodeMethodNotFound, "method not found: "+request.Method)
			}
			continue
		case request.Method == "initialize":
			greeted = true
			if len(request.Params) == 0 {
				request.Params = json.RawMessage(impliedHandshake)
			}
		case !greeted && request.IsCall() && request.Method != "ping":
			// Scripts written for the npm tool pipe in a single call.
			greeted = true
			id, _ := jsonrpc.MakeID(impliedID) // a string is always an id
			f.forward(&jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(impliedHandshake)})
		}
		f.forward(request)
	}
}

// decode returns the request on a line. If there is none, the client has been told whatever it should be.
func (f *lineFilter) decode(line lines.Line) *jsonrpc.Request {
	text := bytes.TrimSpace(line.Text)
	switch {
	case line.TooLong:
		f.refuse(nil, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("the request is larger than the limit of %d MiB", maxRequestBytes>>20))
		return nil
	case len(text) == 0:
		return nil
	case !json.Valid(text):
		f.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
		return nil
	}

	message, err := jsonrpc.DecodeMessage(text)
	if err != nil {
		var sent struct{ ID json.RawMessage }
		_ = json.Unmarshal(text, &sent) // without an id, the answer has null
		f.refuse(sent.ID, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 request")
	}
	request, _ := message.(*jsonrpc.Request) // this server asks nothing, so it expects no response
	return request
}

func (f *lineFilter) forward(request *jsonrpc.Request) {
	if request.IsCall() {
		f.awaitIdle()
	}

	encoded, err := jsonrpc.EncodeMessage(request)
	if err != nil {
		f.toServer.CloseWithError(err)
		return
	}
	_, _ = f.toServer.Write(append(encoded, '\n')) // it fails only when the session is over
}

func (f *lineFilter) awaitIdle() {
	select {
	case <-f.idle:
	case <-f.closed:
	}
}

// refuse answers in the server's place. The SDK cannot write the null id that a broken line gets.
func (f *lineFilter) refuse(id any, code int64, message string) {
	answer := struct {
		Version string        `json:"jsonrpc"`
		ID      any           `json:"id"`
		Error   jsonrpc.Error `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}}

	f.writing.Lock()
	defer f.writing.Unlock()
	if err := json.NewEncoder(f.toClient).Encode(answer); err != nil {
		f.Close()
	}
}

// Write passes on a message of the server. The SDK writes each in one piece.
func (f *lineFilter) Write(line []byte) (int, error) {
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return 0, err
	}

	if response, isAnswer := message.(*jsonrpc.Response); isAnswer {
		defer func() { f.idle <- struct{}{} }()
		if response.ID.Raw() == impliedID {
			return len(line), nil
		}
	}

	f.writing.Lock()
	defer f.writing.Unlock()
	return f.toClient.Write(line)
}

// Close ends the session.
func (f *lineFilter) Close() error {
	f.closeOnce.Do(func() { close(f.closed) })
	return f.toServer.Close()
}
