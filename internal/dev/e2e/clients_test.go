//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	fakeKey   = "key-for-the-scripted-model"
	mcpServer = "agent-kernel-memory"
)

// client is what differs between the hosts.
type client struct {
	name string
	env  []string
	// args go before the prompt.
	args []string
	// latency is how long the model takes to answer.
	latency time.Duration
	shell   func(command string) turn
	// read is set for the hosts that refuse to edit a file that was not read.
	read func(path string) turn
	// edit replaces a whole line.
	edit func(path, old, new string) turn
	mcp  func(tool string, input fields) turn
}

type fields map[string]any

func call(tool string, input fields) turn {
	encoded, _ := json.Marshal(input)
	return turn{Tool: tool, Input: encoded}
}

func clients() []client {
	return []client{{
		name: "claude",
		env: []string{
			"ANTHROPIC_BASE_URL=" + modelURL,
			"ANTHROPIC_API_KEY=" + fakeKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		},
		args: []string{
			"--model", "sonnet", "--permission-mode", "manual", "--allowedTools",
			"Bash,Read,Write,Edit,mcp__" + mcpServer, "-p",
		},
		shell: func(command string) turn { return call("Bash", fields{"command": command}) },
		read:  func(path string) turn { return call("Read", fields{"file_path": path}) },
		edit: func(path, old, new string) turn {
			return call("Edit", fields{"file_path": path, "old_string": old, "new_string": new})
		},
		mcp: func(tool string, input fields) turn { return call("mcp__"+mcpServer+"__"+tool, input) },
	}, {
		name: "codex",
		env:  []string{"SCRIPTED_KEY=" + fakeKey},
		// A person grants trust in the hooks through /hooks. Codex's flag for tests stands in for that.
		args: []string{"exec", "--dangerously-bypass-hook-trust", "-m", "gpt-5.5", "-s", "danger-full-access", "-c",
			"model_provider=scripted",
			"-c", `model_providers.scripted={name="scripted",wire_api="responses",env_key="SCRIPTED_KEY",base_url="` +
				modelURL + `/v1"}`},
		shell: func(command string) turn { return call("exec_command", fields{"cmd": command}) },
		edit: func(path, old, new string) turn {
			return turn{
				Tool: "apply_patch",
				Input: quoted(fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path,
					old, new)),
			}
		},
		mcp: func(tool string, input fields) turn {
			t := call(tool, input)
			t.Namespace = "mcp__" + strings.ReplaceAll(mcpServer, "-", "_")
			return t
		},
	}, {
		name: "gemini",
		env: []string{
			"GOOGLE_GEMINI_BASE_URL=" + modelURL,
			"GEMINI_API_KEY=" + fakeKey,
			"GEMINI_CLI_TRUST_WORKSPACE=true",
		},
		args:  []string{"-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p"},
		shell: func(command string) turn { return call("run_shell_command", fields{"command": command}) },
		edit: func(path, old, new string) turn {
			return call("replace", fields{
				"file_path":   path,
				"old_string":  old,
				"new_string":  new,
				"instruction": "Change the line.",
			})
		},
		mcp: func(tool string, input fields) turn { return call("mcp_"+mcpServer+"_"+tool, input) },
	}, {
		name: "opencode",
		env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true",
			`OPENCODE_CONFIG_CONTENT={"provider":{"anthropic":{"options":{"apiKey":"` + fakeKey + `","baseURL":"` +
				modelURL + `/v1"}}}}`},
		args:  []string{"run", "-m", "anthropic/claude-sonnet-4-5"},
		shell: func(command string) turn { return call("bash", fields{"command": command, "description": "Run it"}) },
		read:  func(path string) turn { return call("read", fields{"filePath": path}) },
		edit: func(path, old, new string) turn {
			return call("edit", fields{"filePath": path, "oldString": old, "newString": new})
		},
		mcp: func(tool string, input fields) turn { return call(mcpServer+"_"+tool, input) },
	}, {
		name: "copilot",
		// It writes its log a fifth of a second late, which no real model is quick enough to outrun.
		latency: 600 * time.Millisecond,
		env: []string{
			"COPILOT_OFFLINE=true",
			"COPILOT_AUTO_UPDATE=false",
			"COPILOT_PROVIDER_TYPE=anthropic",
			"COPILOT_PROVIDER_BASE_URL=" + modelURL,
			"COPILOT_PROVIDER_API_KEY=" + fakeKey,
			"COPILOT_MODEL=claude-sonnet-4.5",
		},
		args:  []string{"--allow-all-tools", "--allow-all-paths", "-p"},
		shell: func(command string) turn { return call("bash", fields{"command": command, "description": "Run it"}) },
		read:  func(path string) turn { return call("view", fields{"path": path}) },
		edit: func(path, old, new string) turn {
			return call("edit", fields{"path": path, "old_str": old, "new_str": new})
		},
		mcp: func(tool string, input fields) turn { return call(mcpServer+"-"+tool, input) },
	}}
}

func clientNamed(name string) client {
	all := clients()
	return all[slices.IndexFunc(all, func(c client) bool { return c.name == name })]
}
