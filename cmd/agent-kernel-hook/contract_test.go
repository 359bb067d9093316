//go:build unix

package main

import (
	"fmt"
	"testing"

	"agent-kernel/internal/host"
)

const policyFile = ".agent-kernel/architecture/policy.json"

// contracted is a project whose contract allows billing and tests, and forbids auth and the settings.
func contracted(t *testing.T, mode string) *sandbox {
	b := newSandbox(t)
	for _, name := range []string{"src/billing/a.txt", "src/auth/a.txt", "src/cart/a.txt"} {
		b.write(name, "one\n")
	}

	b.write(".gitignore", "build/\n*.local\n")
	b.write(policyFile, `{"mode": "`+mode+`"}`)
	b.sh("git add -A && git commit -qm Files")
	b.ak("architecture", "contract", "init", "--task", "Refunds", "--allow", "src/billing/**,test/**", "--forbid",
		"src/auth/**,settings.local")
	return b
}

// before returns all that the hook prints before a tool, which does not run.
func (a *agent) before(kind string, input fields) string {
	a.t.Helper()
	id := fmt.Sprint("call_", serial.Add(1))
	recording := pick(a, "PreToolUse", "PreToolUse", "BeforeTool", "tool.execute.before") + "-" + kind
	call := pick(a, fields{"tool_use_id": id, "tool_input": input}, fields{"tool_use_id": id, "tool_input": input},
		fields{"tool_input": input}, fields{"input.callID": id, "output.args": input})
	return a.hook(a.payload(recording, call), eventOf(recording), "--host", string(a.host))
}

func (a *agent) beforeShell(command string) string {
	a.t.Helper()
	return a.before("shell-ok", fields{"command": command})
}

func (a *agent) beforeEdit(name string) string {
	a.t.Helper()
	return a.before("edit", a.editInput(name, "one", "two"))
}

func TestTheContractHoldsOnEveryHost(t *testing.T) {
	for _, name := range runHosts() {
		t.Run(string(name), func(t *testing.T) {
			b := contracted(t, "strict")
			a := b.agent(name)
			lacks(t, a.beforeEdit("src/billing/a.txt"), "architecture")
			contains(t, a.beforeEdit("src/cart/a.txt"), `"deny"`, "contract-allowed-files", "src/cart/a.txt",
				"guard allow")
			contains(t, a.beforeEdit("src/auth/a.txt"), `"deny"`, "contract-forbidden-file")
			contains(t, a.beforeShell("sed -i s/one/two/ src/cart/a.txt"), `"deny"`, "contract-allowed-files")
			lacks(t, a.beforeShell("sed -i s/one/two/ src/billing/a.txt"), "architecture")
			b.logIsEmpty()
		})
	}
}

func TestTheContractSeesWhatACommandWrites(t *testing.T) {
	b := contracted(t, "strict")
	b.sh("ln -s ../auth src/billing/door")
	a := b.agent(host.Claude)

	for _, command := range []string{"echo x > notes.txt", "cd src/billing && echo x >> ../cart/a.txt",
		"rm src/auth/a.txt", "rm -r src/cart",
		"mv src/billing/a.txt src/cart/", "mv src/cart src/billing/", "echo x | tee src/billing/door/new.txt",
		"echo x > settings.local",
		"cp src/billing/a.txt src/auth", "sed -i s/one/two/ src/*/a.txt"} {
		t.Log(command)
		contains(t, a.beforeShell(command), `"deny"`, "architecture.contract-")
	}

	for _, command := range []string{"cat src/auth/a.txt", "echo x > src/billing/b.txt",
		"cp src/auth/a.txt src/billing/", "mkdir -p build && echo x > build/log",
		"cp -r src/cart test", "echo x > /dev/null", "echo x > ../elsewhere.txt", "rm -f .git/index.lock",
		"git commit -am Work"} {
		t.Log(command)
		lacks(t, a.beforeShell(command), "architecture.")
	}

	outside := b.project("other").agent(host.Claude)
	contains(t, outside.beforeShell("echo x > ../project/src/auth/a.txt"), "contract-forbidden-file")
	lacks(t, outside.beforeShell("echo x > README.md"), "architecture.")
}

func TestTheContractGivesWayWhereAPersonSaidSo(t *testing.T) {
	const write = "echo x > src/cart/a.txt"
	b := contracted(t, "review")
	a := b.agent(host.Claude)
	warned := a.beforeShell(write)
	contains(t, warned, "contract-allowed-files")
	lacks(t, warned, `"deny"`)

	lean := b.hookProgram
	b.hookProgram = append([]string{"env", "AGENT_KERNEL_ARCHITECTURE_MODE=strict"}, lean...)
	contains(t, a.beforeShell(write), `"deny"`)
	b.hookProgram = lean

	b.write(policyFile, `{"mode": "strict", "requireContractForWrites": true}`)
	b.ak("architecture", "exception", "add", "--rule", "contract-allowed-files", "--files", "src/cart/**", "--reason",
		"Shared", "--owner", "cart", "--expires", "1d")
	lacks(t, a.beforeShell(write), "architecture.")
	contains(t, a.beforeShell("echo x > README.md"), `"deny"`)

	b.ak("architecture", "contract", "close")
	contains(t, a.beforeShell(write), `"deny"`, "active-change-contract")
	lacks(t, a.beforeShell("echo x > build/log"), "architecture.")
	b.write(policyFile, `{"mode": "strict"}`)
	lacks(t, a.beforeShell(write), "architecture.")
}

func TestDamageDoesNotLiftTheContract(t *testing.T) {
	b := contracted(t, "strict")
	a := b.agent(host.Claude)
	b.write(policyFile, `{"mode": "str`)
	contains(t, a.beforeShell("echo x > src/cart/a.txt"), `"deny"`, "contract-allowed-files")
	warned := a.beforeShell("echo x > src/billing/a.txt")
	contains(t, warned, "architecture.invalid")
	lacks(t, warned, `"deny"`)

	b.write(policyFile, `{"mode": "strict"}`)
	b.write(".agent-kernel/architecture/change-contract.json",
		`{"status": "active", "task": "Refunds", "allowedFiles": "src"}`)
	contains(t, a.beforeShell("echo x > src/billing/a.txt"), `"deny"`, "allowedFiles: must be an array")
	lacks(t, a.beforeShell("ls"), "architecture.")
}
