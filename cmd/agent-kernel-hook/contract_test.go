//go:build unix

package main

import (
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
	b.ak("architecture", "contract", "init", "--task", "Refunds", "--allow", "src/billing/**,test/**", "--forbid", "src/auth/**,settings.local")
	return b
}

// beforeShell returns what the hook says to a command, which does not run.
func (a *agent) beforeShell(command string) string {
	a.t.Helper()
	before, _ := a.tool("shell-ok", fields{"command": command}, func(string) (string, fields) { return "", nil })
	return before
}

func TestTheContractHoldsOnEveryHost(t *testing.T) {
	for _, name := range runHosts() {
		t.Run(string(name), func(t *testing.T) {
			b := contracted(t, "strict")
			a := b.agent(name)
			before, _ := a.edit("src/billing/a.txt", "one", "two")
			lacks(t, before, "architecture")
			before, _ = a.edit("src/cart/a.txt", "one", "two")
			contains(t, before, "Stopped by the guard", "contract-allowed-files", "src/cart/a.txt", "guard allow")
			before, _ = a.edit("src/auth/a.txt", "one", "two")
			contains(t, before, "Stopped by the guard", "contract-forbidden-file")
			contains(t, a.beforeShell("sed -i s/one/two/ src/cart/a.txt"), "Stopped by the guard", "contract-allowed-files")
			lacks(t, a.beforeShell("sed -i s/one/two/ src/billing/a.txt"), "architecture")
			b.logIsEmpty()
		})
	}
}

func TestTheContractSeesWhatACommandWrites(t *testing.T) {
	b := contracted(t, "strict")
	b.sh("ln -s ../auth src/billing/door")
	a := b.agent(host.Claude)
	for _, command := range []string{"echo x > notes.txt", "cd src/billing && echo x >> ../cart/a.txt", "rm src/auth/a.txt", "rm -r src/cart",
		"mv src/billing/a.txt src/cart/", "mv src/cart src/billing/", "echo x | tee src/billing/door/new.txt", "echo x > settings.local",
		"cp src/billing/a.txt src/auth", "sed -i s/one/two/ src/*/a.txt"} {
		t.Log(command)
		contains(t, a.beforeShell(command), "Stopped by the guard", "architecture.contract-")
	}
	for _, command := range []string{"cat src/auth/a.txt", "echo x > src/billing/b.txt", "cp src/auth/a.txt src/billing/", "mkdir -p build && echo x > build/log",
		"cp -r src/cart test", "echo x > /dev/null", "echo x > ../elsewhere.txt", "rm -f .git/index.lock", "git commit -am Work"} {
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
	lacks(t, warned, "Stopped")

	lean := b.hookProgram
	b.hookProgram = append([]string{"env", "AGENT_KERNEL_ARCHITECTURE_MODE=strict"}, lean...)
	contains(t, a.beforeShell(write), "Stopped")
	b.hookProgram = lean

	b.write(policyFile, `{"mode": "strict", "requireContractForWrites": true}`)
	b.ak("architecture", "exception", "add", "--rule", "contract-allowed-files", "--files", "src/cart/**", "--reason", "Shared", "--owner", "cart", "--expires", "1d")
	lacks(t, a.beforeShell(write), "architecture.")
	contains(t, a.beforeShell("echo x > README.md"), "Stopped")

	b.ak("architecture", "contract", "close")
	contains(t, a.beforeShell(write), "Stopped", "active-change-contract")
	lacks(t, a.beforeShell("echo x > build/log"), "architecture.")
	b.write(policyFile, `{"mode": "strict"}`)
	lacks(t, a.beforeShell(write), "architecture.")
}

func TestDamageDoesNotLiftTheContract(t *testing.T) {
	b := contracted(t, "strict")
	a := b.agent(host.Claude)
	b.write(policyFile, `{"mode": "str`)
	contains(t, a.beforeShell("echo x > src/cart/a.txt"), "Stopped", "contract-allowed-files")
	warned := a.beforeShell("echo x > src/billing/a.txt")
	contains(t, warned, "architecture.invalid")
	lacks(t, warned, "Stopped")

	b.write(policyFile, `{"mode": "strict"}`)
	b.write(".agent-kernel/architecture/change-contract.json", `{"status": "active", "task": "Refunds", "allowedFiles": "src"}`)
	contains(t, a.beforeShell("echo x > src/billing/a.txt"), "Stopped", "allowedFiles: must be an array")
	lacks(t, a.beforeShell("ls"), "architecture.")
}
