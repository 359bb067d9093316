//go:build unix

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
)

// bin holds both programs, built for real, since one finds and starts the other.
var bin string

func TestMain(m *testing.M) {
	root, err := os.MkdirTemp("", "agent-kernel-hook-")
	if err != nil {
		panic(err)
	}

	bin = filepath.Join(root, "My Tools")
	code := 1
	if output, err := exec.Command("go", "build", "-tags", "sqlite_fts5", "-ldflags", "-s -w", "-o", bin+"/", ".",
		"../agent-kernel").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v: %s", err, output)
	} else {
		code = m.Run()
	}
	os.RemoveAll(root)
	os.Exit(code)
}

// dependOnSources tells Go's test cache what the programs are built from. The cache knows only what this package
// imports and the files that a test looks at, so it would repeat a pass after the full program had changed.
var dependOnSources = sync.OnceValue(func() error {
	const files = `{{if and .Module .Module.Main}}{{.Dir}}
{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .CgoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{.Module.GoMod}}{{end}}`

	listed, err := exec.Command("go", "list", "-tags", "sqlite_fts5", "-deps", "-f", files, ".",
		"../agent-kernel").Output()
	if err != nil {
		return fmt.Errorf("list the programs' sources: %w", err)
	}

	for path := range strings.Lines(string(listed)) {
		if _, err := os.Stat(strings.TrimSuffix(path, "\n")); err != nil {
			return err
		}
	}
	return nil
})

// sandbox is a scratch home with a git project.
type sandbox struct {
	t                *testing.T
	home, store, dir string
	// hookProgram is the command that the hosts are given.
	hookProgram []string
	// prepare, if set, changes each process before it starts.
	prepare func(*exec.Cmd)
}

func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	must(t, dependOnSources())
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)

	b := &sandbox{
		t:           t,
		home:        home,
		store:       filepath.Join(home, ".agent-kernel"),
		hookProgram: []string{filepath.Join(bin, "agent-kernel-hook")},
	}
	return b.project("project")
}

// project returns the sandbox seen from another new repository.
func (b sandbox) project(name string) *sandbox {
	b.dir = filepath.Join(b.home, name)
	b.write("README.md", name+"\n")
	b.sh("git init -q && git add -A && git commit -qm start")
	return &b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *sandbox) write(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.dir, name)
	must(b.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b.t, os.WriteFile(path, []byte(content), 0o644))
}

func (b *sandbox) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.home, "USERPROFILE=" + b.home,
		"AGENT_KERNEL_HOME=" + b.store, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev",
		"GIT_COMMITTER_EMAIL=dev@example.com"}
}

func (b *sandbox) start(input string, command ...string) (stdout, stderr string, code int) {
	process := exec.Command(command[0], command[1:]...)
	var out, complaints bytes.Buffer
	process.Dir = b.dir
	process.Stdin = strings.NewReader(input)
	process.Stdout = &out
	process.Stderr = &complaints
	process.Env = b.env()
	if b.prepare != nil {
		b.prepare(process)
	}
	if err := process.Run(); process.ProcessState == nil {
		return "", err.Error(), -1
	}

	return out.String(), complaints.String(), process.ProcessState.ExitCode()
}

func (b *sandbox) succeed(command ...string) string {
	b.t.Helper()
	stdout, stderr, code := b.start("", command...)
	if code != 0 {
		b.t.Fatalf("%q: exit %d: %s", command, code, stderr)
	}
	return stdout
}

func (b *sandbox) sh(script string) string {
	b.t.Helper()
	return b.succeed("sh", "-c", script)
}

func (b *sandbox) ak(args ...string) string {
	b.t.Helper()
	return b.succeed(append([]string{filepath.Join(bin, "agent-kernel")}, args...)...)
}

// hook runs the hook, which must exit with 0 and keep standard error empty whatever happens.
func (b *sandbox) hook(payload string, args ...string) string {
	b.t.Helper()
	stdout, stderr, code := b.start(payload, append(b.hookProgram[:len(b.hookProgram):len(b.hookProgram)], args...)...)
	if code != 0 || stderr != "" {
		b.t.Errorf("hook %q: exit %d: %s", args, code, stderr)
	}
	return stdout
}

func (b *sandbox) logged() (messages string) {
	for _, entry := range kernel.RecentHookErrors(b.store, time.Time{}) {
		messages += entry.Event + ": " + entry.Message + "\n"
	}
	return messages
}

func (b *sandbox) logIsEmpty() {
	b.t.Helper()
	if messages := b.logged(); messages != "" {
		b.t.Errorf("hooks logged:\n%s", messages)
	}
}

func (b *sandbox) lessons() (lessons []db.Lesson) {
	b.t.Helper()
	must(b.t, json.Unmarshal([]byte(b.ak("failure", "list", "--json")), &lessons))
	return lessons
}

func (b *sandbox) onlyLesson() db.Lesson {
	b.t.Helper()
	lessons := b.lessons()
	if len(lessons) != 1 {
		b.t.Fatalf("want one lesson, got %+v\n%s", lessons, b.logged())
	}
	return lessons[0]
}

func (b *sandbox) inbox() []db.Statement {
	b.t.Helper()
	var inbox struct{ Items []db.Statement }
	must(b.t, json.Unmarshal([]byte(b.ak("inbox", "--json")), &inbox))
	return inbox.Items
}

// stored reads the store directly.
func stored[T db.Record](b *sandbox) (records []T) {
	b.t.Helper()
	store, err := db.Open(b.t.Context(), db.Options{Home: b.store})
	must(b.t, err)
	defer store.Close()
	must(b.t, store.View(b.t.Context(), func(r *db.Reader) (err error) {
		records, err = db.List[T](r, db.Filter{})
		return err
	}))
	return records
}

// neverStored fails if any file in the store's folder holds one of the texts.
func (b *sandbox) neverStored(texts ...string) {
	b.t.Helper()
	must(b.t, filepath.WalkDir(b.store, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "cache" { // the token vocabulary has most words
			return fs.SkipDir
		}

		content, _ := os.ReadFile(path)
		for _, text := range texts {
			if bytes.Contains(content, []byte(text)) {
				b.t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("do not want %q in:\n%s", part, text)
		}
	}
}

func silent(t *testing.T, text string) {
	t.Helper()
	if text != "" {
		t.Errorf("want nothing, got:\n%s", text)
	}
}

// agent plays a host: it does what a tool would, and sends that host's recorded payloads around it, with our values.
// Its methods return the text that the model would get.
type agent struct {
	*sandbox
	host              host.Name
	session, subagent string
}

var serial atomic.Int64

func (b *sandbox) agent(name host.Name) *agent {
	return &agent{sandbox: b, host: name, session: fmt.Sprint("s", serial.Add(1))}
}

func runHosts() []host.Name { return []host.Name{host.Claude, host.Codex, host.Gemini, host.OpenCode} }

func (a *agent) transcript() string { return filepath.Join(a.home, a.session+".jsonl") }

// fields are values by their dotted paths in a payload.
type fields map[string]any

// pick chooses by host, in the order of runHosts.
func pick[T any](a *agent, claude, codex, gemini, openCode T) T {
	return map[host.Name]T{host.Claude: claude, host.Codex: codex, host.Gemini: gemini, host.OpenCode: openCode}[a.host]
}

func (a *agent) payload(recording string, changes ...fields) string {
	a.t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata/payloads", string(a.host), recording+".json"))
	must(a.t, err)
	var payload map[string]any
	must(a.t, json.Unmarshal(content, &payload))
	common := fields{"cwd": a.dir, "session_id": a.session, "transcript_path": a.transcript(), "agent_id": a.subagent}
	if a.host == host.OpenCode {
		common = fields{"cwd": a.dir, "input.sessionID": a.session}
	}

	for _, change := range append([]fields{common}, changes...) {
		for path, value := range change {
			at := payload
			keys := strings.Split(path, ".")
			for _, key := range keys[:len(keys)-1] {
				at = at[key].(map[string]any)
			}
			at[keys[len(keys)-1]] = value
		}
	}

	encoded, err := json.Marshal(payload)
	must(a.t, err)
	return string(encoded)
}

func eventOf(recording string) string {
	event, _, _ := strings.Cut(strings.TrimPrefix(recording, "event-"), "-")
	return event
}

func (a *agent) send(recording string, changes ...fields) string {
	a.t.Helper()
	printed := a.hook(a.payload(recording, changes...), eventOf(recording), "--host", string(a.host))
	if printed == "" {
		return ""
	}

	var answer struct {
		Context            string
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	decoder := json.NewDecoder(strings.NewReader(printed))
	decoder.DisallowUnknownFields()
	must(a.t, decoder.Decode(&answer))
	text := cmp.Or(answer.HookSpecificOutput.AdditionalContext, answer.Context)

	if (a.host != host.OpenCode && answer.HookSpecificOutput.HookEventName != eventOf(recording)) ||
		len(text) > 10_000 ||
		!strings.HasPrefix(text, "[agent-kernel]\n") ||
		strings.Index(text, "[/agent-kernel]") != len(text)-len("[/agent-kernel]") {
		a.t.Errorf("%s got a malformed answer: %s", recording, printed)
	}
	return text
}

func (a *agent) begin() string {
	a.t.Helper()
	return a.send(pick(a, "SessionStart-startup", "SessionStart-startup", "SessionStart-startup",
		"event-session.created"))
}

func (a *agent) prompt(text string) string {
	a.t.Helper()
	if a.host == host.OpenCode {
		return a.send("chat.message-basic",
			fields{"output.parts": []fields{{"type": "text", "text": `"` + text + `"`}}})
	}
	return a.send(pick(a, "UserPromptSubmit-basic", "UserPromptSubmit-basic", "BeforeAgent-basic", ""),
		fields{"prompt": text})
}

func (a *agent) stop() string {
	a.t.Helper()
	return a.send(pick(a, "Stop-first", "Stop-first", "AfterAgent-first", ""))
}

// tool sends the two events of a call, and returns what the model got from each.
func (a *agent) tool(
	kind string,
	input fields,
	run func(callID string) (recording string, result fields),
) (before, after string) {
	a.t.Helper()
	id := fmt.Sprint("call_", serial.Add(1))
	call := pick(a, fields{"tool_use_id": id, "tool_input": input}, fields{"tool_use_id": id, "tool_input": input},
		fields{"tool_input": input}, fields{"input.callID": id, "input.args": input, "output.args": input})
	before = a.send(pick(a, "PreToolUse", "PreToolUse", "BeforeTool", "tool.execute.before")+"-"+kind, call)
	recording, result := run(id)
	return before, a.send(cmp.Or(recording,
		pick(a, "PostToolUse", "PostToolUse", "AfterTool", "tool.execute.after")+"-"+kind),
		call, result)
}

func (a *agent) shell(command string) (before, after string) {
	a.t.Helper()
	return a.shellWhile(command, func() {})
}

// shellWhile calls meanwhile after the command has run and before its result is reported.
func (a *agent) shellWhile(command string, meanwhile func()) (before, after string) {
	a.t.Helper()
	return a.tool("shell-ok", fields{"command": command}, func(id string) (string, fields) {
		output, _, code := a.start("", "sh", "-c", "exec 2>&1\n"+command)
		meanwhile()
		switch {
		case a.host == host.Claude && code != 0:
			return "PostToolUseFailure-shell-fail", fields{"error": fmt.Sprintf("Exit code %d\n%s", code, output)}
		case a.host == host.Codex:
			record := fmt.Sprintf(`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":%q,"cwd":%q,"exit_code":%d}}}`,
				id, "file://"+filepath.ToSlash(a.dir), code)
			must(a.t, os.WriteFile(a.transcript(), []byte(record+"\n"), 0o600))
		case a.host == host.Gemini && code != 0:
			output += fmt.Sprint("Exit Code: ", code, "\n")
		}

		return "", pick(a, fields{"tool_response.stdout": output}, fields{"tool_response": output},
			fields{"tool_response.llmContent": "<untrusted_context>\nOutput: " + output +
				"Process Group PGID: 4\n</untrusted_context>"},
			fields{"output.output": output, "output.metadata.exit": code})
	})
}

// run returns all that the model got around a command.
func (a *agent) run(command string) string {
	a.t.Helper()
	before, after := a.shell(command)
	return before + after
}

func (a *agent) editInput(name, from, to string) fields {
	path := filepath.Join(a.dir, name)
	return pick(a, fields{"file_path": path, "old_string": from, "new_string": to},
		fields{"command": "*** Begin Patch\n*** Update File: " + name + "\n@@\n-" + from + "\n+" + to +
			"\n*** End Patch\n"},
		fields{
			"file_path":  name,
			"old_string": from,
			"new_string": to,
		}, fields{"filePath": path, "oldString": from, "newString": to})
}

func (a *agent) edit(name, from, to string) (before, after string) {
	a.t.Helper()
	return a.tool("edit", a.editInput(name, from, to), func(string) (string, fields) {
		content, _ := os.ReadFile(filepath.Join(a.dir, name))
		a.write(name, strings.Replace(string(content), from, to, 1))
		return "", nil
	})
}

const (
	check      = "sh check.sh"
	checkError = "Error: cannot find module 'left-pad'"
)

// broken commits a check that fails until app.conf says "pad = on".
func (b *sandbox) broken() {
	b.write("check.sh", `grep -q 'pad = on' app.conf .env 2>/dev/null || test -e "$HOME/installed" || { echo "`+
		checkError+`"; exit 1; }`+"\necho ok\n")
	b.write("app.conf", "name = demo\npad = off\n")
	b.write(".gitignore", "build/\n")
	b.sh("git add -A && git commit -qm check")
}
