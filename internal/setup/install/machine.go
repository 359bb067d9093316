package install

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agent-kernel/internal/host"
)

const (
	programName   = "agent-kernel"
	hookName      = "agent-kernel-hook"
	storeVariable = "AGENT_KERNEL_HOME"
)

// Windsurf takes guidance and MCP servers. It has no hooks that can give a model context.
const Windsurf host.Name = "windsurf"

// Hosts lists every host that something can be installed for.
func Hosts() []host.Name { return append(host.All(), Windsurf) }

// ParseHosts reads the names that a user gave, and returns them once each, in the order of Hosts.
func ParseHosts(names []string) ([]host.Name, error) {
	var given []host.Name
	for _, name := range names {
		if strings.EqualFold(name, "all") {
			given = Hosts()
		} else if strings.EqualFold(name, string(Windsurf)) {
			given = append(given, Windsurf)
		} else if parsed, err := host.Parse(name); err == nil {
			given = append(given, parsed)
		} else {
			return nil, fmt.Errorf("%w, %s", err, Windsurf)
		}
	}

	return slices.DeleteFunc(Hosts(), func(h host.Name) bool { return !slices.Contains(given, h) }), nil
}

// Tested reports whether the real client has been run against what is installed for it.
func Tested(h host.Name) bool {
	return h == host.Claude || h == host.Codex || h == host.Gemini || h == host.OpenCode || h == host.Copilot
}

// Machine is where things are on this computer.
type Machine struct {
	// Home is the user's folder, and Store the store's.
	Home, Store string
	// Program is this program's path. Lean is that of the hook binary beside it, or "".
	Program, Lean string
	// Windows says that hosts run hooks in Windows's shells.
	Windows bool

	// systemRoot lets a test put the administrator's settings in a folder of its own.
	systemRoot string
}

// ThisMachine looks at the running program and its environment.
func ThisMachine(store string) (m Machine, err error) {
	m.Store = store
	m.Windows = runtime.GOOS == "windows"
	if m.Home, err = os.UserHomeDir(); err != nil {
		return m, fmt.Errorf("find the agents' settings: %w", err)
	}
	if m.Program, err = os.Executable(); err != nil {
		return m, fmt.Errorf("find this program: %w", err)
	}
	if real, err := filepath.EvalSymlinks(m.Program); err == nil {
		m.Program = real
	}
	if baseName(m.Program) == "ak" {
		m.Program = cmp.Or(beside(m.Program, programName), m.Program)
	}

	m.Lean = beside(m.Program, hookName)
	// A package manager's link on the PATH outlives the versioned folder that it leads to.
	m.Program = cmp.Or(onPath(m.Program), m.Program)
	m.Lean = cmp.Or(onPath(m.Lean), m.Lean)
	return m, nil
}

func baseName(program string) string {
	return strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe")
}

func beside(program, name string) string {
	path, _ := exec.LookPath(filepath.Join(filepath.Dir(program), name))
	return path
}

// onPath returns the path by which the PATH leads to a program, or "" if its name leads elsewhere.
func onPath(program string) string {
	found, err := exec.LookPath(baseName(program))
	if err != nil || !sameFile(found, program) {
		return ""
	}
	return found
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// exists follows links, unlike fspath.Exists: a host finds nothing behind one that dangles.
func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// within compares by this system's rules. fspath.Within would take a Unix name with a backslash for a folder's child.
func within(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

// customStore returns the store's folder if a process has to be told it, and "" for the default.
func (m Machine) customStore() string {
	if m.Store == filepath.Join(m.Home, ".agent-kernel") {
		return ""
	}
	return m.Store
}

// folder returns where a host keeps the user's settings.
func (m Machine) folder(h host.Name) string {
	if h == Windsurf {
		return filepath.Join(m.Home, ".codeium", "windsurf")
	}
	return h.Folder(m.Home)
}

// IsFound reports whether a host has a settings folder, or a program on the PATH.
func (m Machine) IsFound(h host.Name) bool {
	_, err := Launcher(h)
	return err == nil || exists(m.folder(h))
}

// Found lists the hosts that are on this machine.
func (m Machine) Found() []host.Name {
	return slices.DeleteFunc(Hosts(), func(h host.Name) bool { return !m.IsFound(h) })
}

// Launcher returns the path of the program that starts a host.
func Launcher(h host.Name) (string, error) {
	path, err := exec.LookPath(string(h))
	if err != nil && h == host.Cursor {
		path, err = exec.LookPath("cursor-agent")
	}
	if err != nil {
		return "", fmt.Errorf("%s is not on the PATH: install it, or add its folder", h)
	}
	return path, nil
}
