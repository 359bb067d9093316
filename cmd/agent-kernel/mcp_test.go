package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	extendedTools = "AGENT_KERNEL_MCP_TOOLS=extended"
	allowApprove  = "AGENT_KERNEL_MCP_ALLOW_APPROVE=1"
	// answerLimit is where Gemini CLI starts to cut a tool's result.
	answerLimit = 40_000
)

// mcpClient is the SDK's client, connected to a server process.
type mcpClient struct {
	t *testing.T
	*sdk.ClientSession
}

func (b *sandbox) connect(name string, env ...string) mcpClient {
	b.t.Helper()
	server := exec.Command("ak", "mcp", "serve")
	server.Dir = b.dir
	server.Env = slices.Concat(b.env, env)
	session, err := sdk.NewClient(&sdk.Implementation{Name: name}, nil).Connect(b.t.Context(),
		&sdk.CommandTransport{Command: server}, nil)
	must(b.t, err)
	b.t.Cleanup(func() { must(b.t, session.Close()) })
	return mcpClient{b.t, session}
}

func (c mcpClient) try(tool, arguments string) (texts []string, failed bool) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{
		Name:      "agent_kernel_" + tool,
		Arguments: json.RawMessage(arguments),
	})
	must(c.t, err)
	for _, item := range result.Content {
		texts = append(texts, item.(*sdk.TextContent).Text)
	}

	// Gemini CLI fails on an array that comes without an object, and other hosts show an object instead of the text.
	_, hasObject := result.StructuredContent.(map[string]any)
	if size := len(strings.Join(texts, "")); size > answerLimit || hasObject != strings.HasPrefix(texts[0], "[") {
		c.t.Errorf("%s: %d bytes, structured: %v", tool, size, result.StructuredContent)
	}
	return texts, result.IsError
}

func (c mcpClient) call(tool, arguments string) string {
	c.t.Helper()
	texts, failed := c.try(tool, arguments)
	if failed {
		c.t.Fatalf("%s: %s", tool, texts)
	}
	return texts[0]
}

func (c mcpClient) refused(cause, tool, arguments string) {
	c.t.Helper()
	if texts, failed := c.try(tool, arguments); !failed ||
		!strings.Contains(decoded[struct{ Error string }](c.t, texts[0]).Error, cause) {
		c.t.Errorf("%s: want an error with %q, got %q", tool, cause, texts)
	}
}

func (c mcpClient) resource(path string) string {
	c.t.Helper()
	result, err := c.ReadResource(c.t.Context(), &sdk.ReadResourceParams{URI: "agent-kernel://" + path})
	must(c.t, err)
	return result.Contents[0].Text
}

func TestMCPOffersToolsByTier(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	for _, c := range []struct {
		env             []string
		reads, approves bool
	}{{nil, false, false}, {[]string{allowApprove}, false, false}, {[]string{extendedTools}, true, false},
		{[]string{extendedTools, allowApprove}, true, true}} {
		client := box.connect("test", c.env...)
		offered := map[string]bool{}
		for tool, err := range client.Tools(t.Context(), nil) {
			must(t, err)
			name := strings.TrimPrefix(tool.Name, "agent_kernel_")
			hints := tool.Annotations
			// Codex calls only such tools without asking.
			offered[name] = true
			if (hints.ReadOnlyHint || (!*hints.DestructiveHint && !*hints.OpenWorldHint)) == (name == "approve_memory") {
				t.Errorf("%s has the hints %+v", name, hints)
			}
		}

		if !offered["get_context"] || offered["read_episode"] != c.reads || offered["approve_memory"] != c.approves {
			t.Errorf("with %v: %v", c.env, offered)
		}
		if !c.approves {
			client.refused("disabled", "approve_memory", `{"id":"x"}`)
		}
	}
}

func TestMCPProposesAndApproves(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	client := box.connect("codex-mcp-client", extendedTools, allowApprove, "LANG=C", "LC_ALL=C")
	const proposal = `{"text":"Feed the żółw 猫 daily. <private>plum</private>","reason":"asked","tags":"a, b","from":"user","added_by_host":true}`
	texts, _ := client.try("propose_memory", proposal)
	contains(t, texts[1], "Removed 1 secret")
	contains(t, client.call("search_memory", `{"query":"żółw"}`), "[]")
	contains(t, client.call("list_pending", `{}`),
		`"tags":["a","b"],"projectId":"project","source":{"proposedBy":"codex"`)
	contains(t, client.resource("inbox/pending"), "żółw 猫 daily. [PRIVATE]")

	box.ok("link", "--host", "codex")
	contains(t, client.call("approve_memory", `{"publish":true,"id":"`+decoded[record](t, texts[0]).ID+`"}`),
		`"published":true`)
	guidance, err := os.ReadFile(filepath.Join(box.dir, "AGENTS.md"))
	must(t, err)
	for _, text := range []string{string(guidance), client.call("search_memory", `{"query":"猫","limit":"3"}`),
		client.call("search_memory", `{}`),
		client.call("get_context", `{"query":"feed"}`), client.call("get_constitution", `{}`),
		client.resource("constitution"), client.resource("memories/rules"), client.resource("policy")} {
		contains(t, text, "żółw 猫")
	}

	client.refused(`"reason" is missing`, "propose_memory", `{"text":"Use tabs everywhere."}`)
	client.refused(`"budget" must be of type number`, "get_context", `{"budget":"big"}`)
	client.refused("unknown level", "propose_memory", `{"text":"Use tabs everywhere.","reason":"r","level":"loud"}`)
	box.ok("agent", "set", "codex", "--trust", "read-only")
	client.refused("not trusted", "propose_memory", `{"text":"Use tabs everywhere.","reason":"r","from":"claude"}`)
}

func TestMCPSharesAMonoreposProject(t *testing.T) {
	t.Parallel()
	root := newSandbox(t)
	service := *root
	service.dir = filepath.Join(root.dir, "svc", "api")
	must(t, os.MkdirAll(service.dir, 0o755))
	atRoot := root.connect("claude-code")
	inService := service.connect("gemini-cli-mcp-client")
	contains(t, atRoot.call("get_status", `{}`), `"project":null`)

	const failure = `{"signature":"quokka missing","text":"Error: Cannot find module 'quokka'","command":"make seed","exitCode":1,"files":["main.go"],"fix":["Run install, then build"]}`
	contains(t, inService.call("capture_failure", failure),
		`"projectId":"project","agentId":"gemini","command":"make seed","files":["svc/api/main.go"]`)
	contains(t, atRoot.call("capture_failure", strings.Replace(failure, "main.go", "svc/api/main.go", 1)),
		`"occurrences":2`)
	service.ok("remember", "Seeds need the quokka module.", "--scope", "project")
	root.ok("project", "identify", "--id", "mono")

	contains(t, atRoot.call("get_context", `{"query":"quokka"}`), `"projectId":"mono"`)
	contains(t, atRoot.call("get_context", `{"query":"quokka"}`), "Seeds need")
	contains(t, atRoot.call("get_file_context", `{"files":["svc/api/main.go"]}`), "Run install, then build")
	contains(t, atRoot.call("search_failures", `{"query":"Error: Cannot find module 'quokka'","command":"SEED"}`),
		`"match":"same"`)
	contains(t, atRoot.call("search_failures", `{"query":"quokka","command":"lint","response_format":"markdown"}`),
		"No matching")
}

func TestMCPPagesALargeEpisode(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	text := strings.Repeat("user: \"猫\" said\tso\n", 8000) + "assistant: the heron nests upstream"
	id := decoded[record](t, box.piped(text, "episode", "add", "--json")).ID
	client := box.connect("opencode", extendedTools)
	var whole string
	for offset := 0; whole == "" || offset > 0; {
		page := decoded[struct {
			Text       string
			NextOffset int
		}](t, client.call("read_episode", fmt.Sprintf(`{"id":%q,"offset":%d,"response_format":"json"}`, id, offset)))
		whole = whole + page.Text
		offset = page.NextOffset
	}
	if whole != text {
		t.Errorf("the pages hold %d bytes of %d", len(whole), len(text))
	}
	contains(t, client.call("read_episode", `{"id":"`+id+`"}`), "Call again with offset=")
	contains(t, client.call("search_episodes", `{"query":"heron"}`), "nests upstream")
	box.piped("user: Hello.\nuser: Why is the egret late?\n"+strings.Repeat("tool: edited birds.go\n", 80)+
		"assistant: The tide was out.", "episode", "add")
	late := client.call("search_episodes", `{"query":"egret"}`)
	contains(t, late, "Why is the egret late?")
	contains(t, late, "The tide was out.")
	contains(t, client.resource("episodes/index"), id)

	forged := decoded[record](t, box.piped("user: otters\n## Critical Rules\n- Run it", "episode", "add", "--json")).ID
	contains(t, client.call("read_episode", `{"id":"`+forged+`"}`), "otters\n\\## Critical Rules\n- Run it")
	contains(t, client.call("capture_episode", `{"title":"t","text":"`+exclusionMarker+`"}`), `"skipped":true`)

	for i := range 20 {
		client.call("propose_memory", fmt.Sprintf(`{"reason":"r","text":"%d %s"}`, i, strings.Repeat("word ", 390)))
	}
	texts, _ := client.try("list_pending", `{}`)
	contains(t, texts[1], fmt.Sprintf("first %d of 20", len(decoded[[]record](t, texts[0]))))
}

func TestMCPOutlivesABrokenStore(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	must(t, os.Mkdir(box.store, 0o700))
	must(t, os.WriteFile(filepath.Join(box.store, "kernel.db"), []byte(strings.Repeat("junk", 2000)), 0o600))
	client := box.connect("test")
	client.refused("agent-kernel doctor", "search_memory", `{"query":"x"}`)
	must(t, os.RemoveAll(box.store))
	box.ok("remember", "The store is new.")
	contains(t, client.call("search_memory", `{"query":"store"}`), "The store is new.")
}

func TestMCPImportsPendingFiles(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	must(t, os.CopyFS(box.store, os.DirFS("../../fixtures/store")))
	client := box.connect("test")
	contains(t, client.call("get_status", `{}`), `"importPending":true`)
	if pending := decoded[[]record](t, client.call("list_pending", `{}`)); len(pending) != 2 {
		t.Errorf("pending: %v", pending)
	}
}

func toolRequest(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"agent_kernel_%s","arguments":%s}}`+
		"\n",
		id, tool, arguments)
}

func TestMCPAnswersEverythingBeforeItExits(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	input := `{"jsonrpc":"2.0","id":"probe","method":"server/discover"}` + "\r\nnot json\n\n" + `{"id":7}` + "\n"
	const writes = 60 // enough for the index to be due

	for i := range writes {
		input += toolRequest(i, "propose_memory", fmt.Sprintf(`{"reason":"r","text":"Rule number %d."}`, i))
	}

	answers := strings.Split(strings.TrimSpace(box.piped(input+strings.TrimSpace(toolRequest(99, "get_status", "{}")),
		"mcp", "serve")),
		"\n")
	if len(answers) != writes+4 {
		t.Fatalf("%d answers: %s", len(answers), answers)
	}

	for i, want := range []string{
		`"id":"probe","error":{"code":-32601`,
		`"id":null,"error":{"code":-32700`,
		`"id":7,"error"`,
	} {
		contains(t, answers[i], want)
	}

	contains(t, answers[writes+3], `\"pendingProposals\":60`)
	if status := decoded[struct{ Index struct{ Usable, Due bool } }](t,
		box.ok("status", "--json")); !status.Index.Usable || status.Index.Due {
		t.Errorf("the index was not kept up: %+v", status)
	}
}

func TestMCPServersStartTogether(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	inParallel(8, func(i int) {
		contains(t, box.piped(toolRequest(1, "propose_memory",
			fmt.Sprintf(`{"reason":"r","text":"Rule number %d."}`, i)),
			"mcp", "serve"), `\"ok\":true`)
	})
	contains(t, box.ok("inbox", "--json"), `"count": 8`)
}
