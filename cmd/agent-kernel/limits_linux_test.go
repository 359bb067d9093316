package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The caps turn a reader that balloons or never ends into a process that dies.
const memoryCap, cpuSecondsCap = 768 << 20, 20

// excess is content past a limit. Without text it is a sparse file, larger than the memory cap.
type excess struct {
	name string
	// The text is before, then unit as often as fits in size, then after.
	before, unit, after string
	size                int
}

func (e excess) text() string {
	return e.before + strings.Repeat(e.unit, e.size/max(len(e.unit), 1)) + e.after
}

var huge = excess{name: "huge"}

func nested(before, opener string, size int) excess {
	return excess{"nested " + opener, before, opener, "", size}
}

func wide(before, item, after string, size int) excess {
	return excess{"many " + item, before, item + ",", item + after, size}
}

// aliases is YAML that stands for a billion values.
func aliases(before, after string) excess {
	text := "a0: &a0 [x]\n"
	for i := range 9 {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	return excess{name: "aliases", before: before + text + after}
}

// wayIn is a file, from the project's root, and a command line for sh that reads it.
type wayIn struct {
	file, line string
	// says is part of what the command prints of each input. It is empty where some of them are rightly accepted, or
	// passed over.
	says   string
	inputs []excess
}

func waysIn() []wayIn {
	const (
		small, large = 250 << 10, 15 << 20
		bash         = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":`
		edit         = `{"hook_event_name":"PreToolUse","tool_name":"MultiEdit","tool_input":{"file_path":"a","edits":[`
		call         = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"agent_kernel_search_memory","arguments":{"query":`
		said         = `{"type":"user","sessionId":"s","message":{"role":"user","content":[`
		stateGate    = `mkdir .agent-kernel; printf '[gate]\ntest = "true"\n' >.agent-kernel/config.toml; ak gate check`
	)

	smallJSON := []excess{huge, nested(`{"a":`, "[", small)}
	anyJSON := []excess{huge, nested(`{"a":`, "[", large), wide(`{"id":"a","a":[`, "0", "]}", large)}
	toml := []excess{
		huge,
		nested("a = ", "[", small),
		nested("a = ", "{a=", small),
		{"dotted", "", "a.", "a = 1", small},
	}

	return []wayIn{
		{"in", "ak remember <in", "limit", []excess{huge}},
		{"in", "cat in | ak failure capture", "limit", []excess{huge}},
		{"in", "ak episode add <in", "limit", []excess{huge}},
		{"in", "ak search - <in", "limit", []excess{huge}},
		{"in", "ak context - <in", "limit", []excess{huge}},
		{"in", `ak remember "$(cat in)"`, "limit", []excess{nested("", "a ", 100_000)}},
		{"in", `ak remember heron --tags "$(cat in)"`, "limit", []excess{nested("", "a", 100_000)}},
		{
			"in",
			"ak guard --command - <in",
			"",
			[]excess{huge, nested("", "$(", 200_000), nested("", "if a; then ", 200_000), nested("", "a|", large)},
		},
		{"in", "ak review handoff --file in", "limit", []excess{huge}},
		{"in.json", "ak migrate json in.json", "in.json", anyJSON},
		{"in.json", "ak import in.json", "in.json", anyJSON},
		{"in.json", "ak import --from mem0 in.json", "in.json", anyJSON},
		{"in.json", "ak guard policy set in.json", "in.json", anyJSON},
		{"store/source/memories/rules.json", "ak migrate json store", "rules.json", anyJSON},
		{"store/episodes/archive/e.json", "ak migrate json store", "e.json", anyJSON},
		{
			"CLAUDE.md",
			"ak import CLAUDE.md --dry-run",
			"",
			[]excess{
				huge, nested("", "> ", small), nested("", "<!--\n", 4*small),
				nested("", "<!---->", small), nested("", "---\na: b\n---\n", small),
				aliases("---\n", "---\nText."),
			},
		},
		{
			"in.jsonl",
			"ak episode sync --transcript in.jsonl",
			"",
			[]excess{
				huge,
				nested(said, "[", large),
				wide(said, "{}", "]}}\n", large),
				wide(said, "{}", "]}}\n", 1_400_000),
			},
		},
		{
			"in.json",
			"ak episode sync --agent opencode --transcript in.json",
			"",
			[]excess{huge, wide(`{"messages":[`, "{}", "]}", large)},
		},
		{
			"in",
			"ak hook <in",
			"",
			[]excess{huge, nested(bash, "[", large), wide(bash+"[", "0", "]}}", large), wide(edit, "{}", "]}}", large)},
		},
		{
			"in",
			"ak mcp serve <in",
			"error",
			[]excess{huge, nested(call, "[", large), wide(call+"[", "{}", "]}}}", large)},
		},
		{
			".agent-kernel/config.toml",
			"ak validate",
			"config.toml",
			append(toml, nested("", "[[a]]\n", small), wide("[gate]\ncommands = [", "1", "]", small),
				wide("[gate]\ncommands = [", "1", "]", 39_000), nested("", "[[a]]\n", 100_000)),
		},
		{".agent-kernel/config.toml", "ak guard --command ls", "config.toml", toml},
		{
			"project-state.yaml",
			stateGate,
			"project-state",
			[]excess{nested("", "#", large), nested("", "- ", small), nested("", "[", 1<<20)},
		},
		{
			".agents/rules/r.md",
			"ak knowledge check",
			"r.md",
			[]excess{
				huge,
				{"nested", "---\nscope: ", "[", "\n---\nText.", 100_000},
				aliases("---\n", "scope: *a9\n---\nText."),
			},
		},
		{
			".agents/mcp/config.yaml",
			"ak knowledge check",
			"config.yaml",
			[]excess{huge, aliases("", "servers: {s: {args: *a9}}")},
		},
		{"m.json", "ak manifest validate m.json", "m.json", smallJSON},
		{"m.json", "ak manifest create checkpoint --goal g --next n --out m.json", "m.json", []excess{huge}},
		{".agent-kernel/architecture/policy.json", "ak architecture check", "policy.json", anyJSON},
		{
			".agent-kernel/architecture/exceptions.json",
			"ak architecture exception add --rule r --reason r --owner o --expires 1d",
			"exceptions.json",
			anyJSON,
		},
		{
			".agent-kernel/architecture/baseline.json",
			"ak architecture init; ak architecture check",
			"baseline.json",
			anyJSON,
		},
		{"a.py", "ak architecture discover", "", []excess{huge, nested("", "(", 100_000)}},
		{"Cargo.toml", "touch main.rs; ak architecture discover", "", toml},
		{".claude/settings.json", "ak enforce install --project . --host claude", "settings.json", anyJSON},
		{".claude/settings.json", "ak doctor", "", []excess{huge}},
		{".codex/config.toml", "ak mcp install codex --project .", "config.toml", toml},
		{"AGENTS.md", "ak link", "AGENTS.md", []excess{huge}},
		{".git/hooks/pre-commit", "ak git-hook install", "", []excess{huge}},
		{"in.db", "ak restore in.db", "in.db", []excess{huge}},
		{fmt.Sprintf("memories/%.1x/m.json", sha256.Sum256([]byte("m"))),
			"git add -A; git commit -qm m; git clone -q --bare . ../r.git; ak remote add ../r.git --branch $(git branch --show-current); ak remote sync",
			"m.json", []excess{
				nested(`{"record":`, "[", large),
				wide(`{"record":{"id":"m","tags":[`, `""`, "]}}", large),
			}},
	}
}

func TestExcessiveInputEndsWithinTheCaps(t *testing.T) {
	for _, way := range waysIn() {
		for _, input := range way.inputs {
			t.Run(fmt.Sprintf("%s/%.30s/%s", filepath.Base(way.file), way.line[strings.LastIndex(way.line, "ak ")+3:],
				input.name),
				func(t *testing.T) {
					t.Parallel()
					box := newSandbox(t)
					path := filepath.Join(box.dir, way.file)
					must(t, os.MkdirAll(filepath.Dir(path), 0o755))
					must(t, os.WriteFile(path, []byte(input.text()), 0o644))
					if input == huge {
						must(t, os.Truncate(path, memoryCap+1<<20))
					}

					end := box.capped(way.line)
					output := end.stdout + end.stderr
					if end.code < 0 || end.code > 2 || strings.Contains(output, "goroutine ") ||
						!strings.Contains(output, way.says) {
						t.Errorf("want an orderly end that says %q, got exit %d: %.400s", way.says, end.code, output)
					} else if len(output) > 64<<10 {
						t.Errorf("it printed %d bytes", len(output))
					}
				})
		}
	}
}

func TestTheDaemonOutlivesExcessiveRequests(t *testing.T) {
	box := newSandbox(t)
	t.Cleanup(func() { box.ok("daemon", "stop") })
	port := decoded[daemonStatus](t, box.capped("ak daemon start --port 0 --json").stdout).Port
	const event = `{"sessionId":"s","agentId":"a","type":"note","projectId":"p","cwd":"/","text":"t","metadata":`

	for _, route := range []string{"observe", "context"} {
		for input, want := range map[excess]int{
			nested(event, "[", 1<<20):             http.StatusRequestEntityTooLarge,
			nested(event, "[", 1<<19):             http.StatusBadRequest,
			wide(`{"files":[`, "{}", "]}", 1<<19): http.StatusBadRequest,
		} {
			response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/ak/%s", port, route), "application/json",
				strings.NewReader(input.text()))
			must(t, err)
			must(t, response.Body.Close())
			if response.StatusCode != want {
				t.Errorf("%s, %s: status %d, want %d", route, input.name, response.StatusCode, want)
			}
		}
	}
}

func (b *sandbox) capped(line string) ending {
	return b.start("sh", "", "-c", fmt.Sprintf("ulimit -d %d; ulimit -t %d; %s", memoryCap>>10, cpuSecondsCap, line))
}
