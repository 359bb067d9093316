package install

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
)

// ServerName is what hosts call the MCP server.
const ServerName = "agent-kernel-memory"

// ServerFile returns the file that lists a host's MCP servers, or "" if it has none.
func (in *Installer) ServerFile(h host.Name) string {
	switch h {
	case host.Claude:
		if in.Project == "" {
			return filepath.Join(host.FolderFrom("CLAUDE_CONFIG_DIR", in.Home), ".claude.json")
		}
		return in.place(h, "", ".mcp.json")
	case host.Codex:
		return in.place(h, "config.toml", ".codex/config.toml")
	case host.Gemini:
		return in.HookFile(h)
	case host.OpenCode:
		plain := in.place(h, "opencode.json", "opencode.json")
		if exists(plain+"c") && (!in.mentionsUs(plain) || in.mentionsUs(plain+"c")) {
			return plain + "c"
		}
		return plain
	case host.Cursor:
		return in.place(h, "mcp.json", ".cursor/mcp.json")
	case host.Copilot:
		return in.place(h, "mcp-config.json", ".github/mcp.json")
	case host.Antigravity:
		return in.place(h, "mcp_config.json", ".agents/mcp_config.json")
	}
	return in.place(h, "mcp_config.json", "")
}

// serverPaths leads to our entry, and to the store's variable in it.
func serverPaths(h host.Name) (server, store userfile.Path) {
	list := "mcpServers"
	variables := "env"
	switch h {
	case host.Codex:
		list = "mcp_servers"
	case host.OpenCode:
		list = "mcp"
		variables = "environment"
	}

	return userfile.Path{list, ServerName}, userfile.Path{list, ServerName, variables, storeVariable}
}

func (in *Installer) serverCommand() Command {
	return Command{[]string{in.program(in.Program), "mcp", "serve"}, in.customStore()}
}

// InstallServer registers the MCP server. Settings that the user added to its entry stay.
func (in *Installer) InstallServer(h host.Name) error {
	path := in.ServerFile(h)
	if path == "" {
		return nil
	}

	f, err := in.open(path)
	if err != nil {
		return err
	}
	if in.Project == "" {
		f.CreateWith(0o600) // hosts go on to keep credentials in these
	}
	if h == host.Codex {
		return in.installCodexServer(f)
	}

	j, err := f.JSON()
	if err != nil {
		return err
	}
	return setServer(j, h, in.serverCommand())
}

func setServer(j *userfile.JSON, h host.Name, c Command) error {
	server, store := serverPaths(h)
	var errs []error
	set := func(path userfile.Path, value any) { errs = append(errs, j.Set(path, value)) }

	switch h {
	case host.OpenCode:
		set(server.Key("type"), "local")
		set(server.Key("command"), c.Words)
	case host.Claude, host.Cursor, host.Copilot:
		set(server.Key("type"), "stdio")
		fallthrough
	default:
		set(server.Key("command"), c.Words[0])
		set(server.Key("args"), c.Words[1:])
	}

	if workspace := server.Key("env").Key(host.WorkspaceVariable); h == host.Cursor && !j.Has(workspace) {
		set(workspace, "${workspaceFolder}") // Cursor starts a user's servers in the home folder, and fills this in
	}
	if h == host.Copilot && !j.Has(server.Key("tools")) {
		set(server.Key("tools"), []string{"*"})
	}

	if c.Store != "" {
		set(store, c.Store)
	} else {
		errs = append(errs, j.Remove(store))
	}
	return cmp.Or(errs...)
}

func (in *Installer) serverBlock() userfile.Block { return userfile.HashBlock(programName) }

func (in *Installer) installCodexServer(f *userfile.File) error {
	want := in.serverCommand()
	have, found, err := codexServer(f)
	if err != nil || (found && slices.Equal(have.Words, want.Words) && have.Store == want.Store) {
		return err
	}

	parts, err := f.Split(in.serverBlock())
	if err != nil {
		return err
	}

	if found && !parts.Found {
		in.Note("codex: %s has an entry of your own for %s, which was left as it is.", f.Path(), ServerName)
		return nil
	}
	server, _ := serverPaths(host.Codex)
	return f.PutTable(in.serverBlock(), server, codexTable(want))
}

func codexTable(c Command) string {
	quote := func(text string) string {
		quoted, _ := json.Marshal(text) // a JSON string is a TOML string, and strings always encode
		return string(quoted)
	}
	var args []string
	for _, arg := range c.Words[1:] {
		args = append(args, quote(arg))
	}

	table := "[mcp_servers." + ServerName + "]\ncommand = " + quote(c.Words[0]) + "\nargs = [" +
		strings.Join(args, ", ") + "]\n"
	if c.Store != "" { // Codex gives a server almost none of its own environment
		table += "env = { " + storeVariable + " = " + quote(c.Store) + " }\n"
	}
	return table
}

func codexServer(f *userfile.File) (c Command, found bool, err error) {
	var config struct {
		Servers struct {
			Ours *struct {
				Command string
				Args    []string
				Env     map[string]string
			} `toml:"agent-kernel-memory"`
		} `toml:"mcp_servers"`
	}

	if err := f.DecodeTOML(&config); err != nil || config.Servers.Ours == nil {
		return c, false, err
	}
	ours := config.Servers.Ours
	return Command{append([]string{ours.Command}, ours.Args...), ours.Env[storeVariable]}, true, nil
}

// UninstallServer is the inverse of InstallServer.
func (in *Installer) UninstallServer(h host.Name) error {
	server, _ := serverPaths(h)
	paths := []string{in.ServerFile(h)}
	if h == host.Claude && in.Project == "" {
		paths = append(paths, in.HookFile(h)) // where the npm tool put it, though Claude does not look there
	}

	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !in.mentionsUs(path) }) {
		if h == host.Codex {
			return in.uninstallCodexServer(path, server)
		}

		j, err := in.openJSON(path)
		if err == nil {
			err = j.Remove(server)
		}
		if err != nil {
			return err
		}
	}

	return nil
}

func (in *Installer) uninstallCodexServer(path string, server userfile.Path) error {
	f, err := in.open(path)
	if err != nil {
		return err
	}
	if err := f.RemoveTable(in.serverBlock(), server); err != nil {
		return err
	}

	_, found, err := codexServer(f)
	if found {
		in.Note("codex: %s has an entry for %s outside our markers; remove it with `codex mcp remove %[2]s`.", path,
			ServerName)
	}
	return err
}

// InstalledServer returns the command with which a host starts the MCP server, if it has one.
func (in *Installer) InstalledServer(h host.Name) (c Command, found bool, err error) {
	path := in.ServerFile(h)
	if !in.mentionsUs(path) {
		return c, false, nil
	}

	f, err := in.open(path)
	if err != nil {
		return c, false, err
	}
	if h == host.Codex {
		return codexServer(f)
	}

	j, err := f.JSON()
	if err != nil {
		return c, false, err
	}

	server, store := serverPaths(h)
	j.Get(store, &c.Store)
	if !j.Get(server.Key("command"), &c.Words) || len(c.Words) == 0 {
		var program string
		j.Get(server.Key("command"), &program)
		j.Get(server.Key("args"), &c.Words)
		c.Words = append([]string{program}, c.Words...)
	}
	return c, j.Has(server), nil
}

// ServerConfig returns the server's entry as a host's file spells it, for pasting by hand.
func (m Machine) ServerConfig(h host.Name) (string, error) {
	c := Command{[]string{filepath.ToSlash(m.Program), "mcp", "serve"}, m.Store}
	if h == host.Codex {
		return codexTable(c), nil
	}

	f := userfile.Draft()
	j, err := f.JSON()
	if err == nil {
		err = setServer(j, h, c)
	}
	return f.Text(), err
}
