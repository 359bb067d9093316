package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/text/visible"
)

const (
	toolPrefix      = "agent_kernel_"
	toolsVariable   = "AGENT_KERNEL_MCP_TOOLS"
	approveVariable = "AGENT_KERNEL_MCP_ALLOW_APPROVE"
)

// tier says what a user must have switched on for a tool to be offered.
type tier int

const (
	core tier = iota
	extended
	approving
)

func offeredTier(getenv func(string) string) tier {
	switch {
	case getenv(toolsVariable) != "extended":
		return core
	case getenv(approveVariable) != "1":
		return extended
	}
	return approving
}

// effect is what a tool does to the store. Hosts decide by it whether to ask the user first.
type effect int

const (
	reads effect = iota
	adds
	decides
)

type tool struct {
	name, description string
	tier              tier
	effect            effect
	// skipsImport keeps the tool from carrying out a pending import.
	skipsImport bool
	handler     handler
}

// handler takes a pointer to a new value of its arguments' type. A result that is no string is sent as JSON.
type handler struct {
	arguments reflect.Type
	run       func(c *call, arguments any) (any, error)
}

func handle[A any](run func(*call, A) (any, error)) handler {
	return handler{reflect.TypeFor[A](), func(c *call, arguments any) (any, error) { return run(c, *arguments.(*A)) }}
}

func (s *server) addTools(protocol *sdk.Server) error {
	withheld := map[string]error{}
	for _, t := range tools() {
		if t.tier > s.offered {
			withheld[toolPrefix+t.name] = t.whyWithheld()
		} else if err := s.addTool(protocol, t); err != nil {
			return fmt.Errorf("describe the tool %s: %w", t.name, err)
		}
	}

	protocol.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if called, ok := request.(*sdk.CallToolRequest); ok && called.Params != nil &&
				withheld[called.Params.Name] != nil {
				return toolResult("", nil, withheld[called.Params.Name]), nil //nolint:nilerr // a refusal is a result
			}
			return next(ctx, method, request)
		}
	})

	return nil
}

func (t tool) whyWithheld() error {
	if t.tier == approving {
		return fault.Invalid("approval over MCP is disabled: " +
			"ask the user to run `agent-kernel approve ID` in a terminal")
	}
	return fault.Invalidf("%s%s is not enabled: the user can start this server with %s=extended", toolPrefix, t.name,
		toolsVariable)
}

func (s *server) addTool(protocol *sdk.Server, t tool) error {
	schema, err := schemaOf(t.handler.arguments)
	if err != nil {
		return err
	}

	described := &sdk.Tool{
		Name:        toolPrefix + t.name,
		Description: t.description,
		InputSchema: schema,
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint:    t.effect == reads,
			IdempotentHint:  t.effect == reads,
			DestructiveHint: new(t.effect == decides),
			OpenWorldHint:   new(false),
		},
	}

	protocol.AddTool(described, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		arguments := reflect.New(t.handler.arguments).Interface()
		if err := decodeArguments(request.Params.Arguments, schema, arguments); err != nil {
			return toolResult("", nil, err), nil
		}
		return toolResult(s.answer(ctx, request.Session, request.ClientInfo(), !t.skipsImport, func(c *call) (any, error) {
			return t.handler.run(c, arguments)
		})), nil
	})

	return nil
}

// toolResult is text, and structured content only where it must be: given both, some hosts show the model only the
// second.
func toolResult(text string, notices []string, err error) *sdk.CallToolResult {
	if err != nil {
		text, _ = render(struct { // a flag and strings always encode
			OK    bool   `json:"ok"`
			Error string `json:"error"`
			Kind  string `json:"kind"`
		}{Error: visible.Clip(err.Error(), 2000), Kind: fault.KindOf(err).String()})
	}

	result := &sdk.CallToolResult{
		IsError: err != nil,
		Content: []sdk.Content{&sdk.TextContent{Text: visible.Clip(text, maxResultBytes)}},
	}
	notice := visible.Clip(strings.Join(notices, "\n"), 2000)
	if notice != "" {
		result.Content = append(result.Content, &sdk.TextContent{Text: notice})
	}

	// Gemini CLI takes JSON text for missing structured content, and then fails the call unless that is an object.
	if strings.HasPrefix(text, "[") && json.Valid([]byte(text)) {
		result.StructuredContent = struct {
			Results json.RawMessage `json:"results"`
			Notice  string          `json:"notice,omitempty"`
		}{json.RawMessage(text), notice}
	}
	return result
}
