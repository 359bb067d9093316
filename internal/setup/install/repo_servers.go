package install

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
	"agent-kernel/internal/knowledge/agentsdir"
)

// CopyServers makes a project's settings for a host list the repository's servers. earlier is what was copied last
// time: an entry is replaced or removed only while it still says that. It returns what is ours from now on.
func (in *Installer) CopyServers(
	h host.Name,
	wanted, earlier map[string]agentsdir.Server,
) (map[string]agentsdir.Server, error) {
	copied := map[string]agentsdir.Server{}
	path := in.ServerFile(h)
	names := slices.Concat(slices.Collect(maps.Keys(wanted)), slices.Collect(maps.Keys(earlier)))
	slices.Sort(names)
	if path == "" || len(names) == 0 {
		return copied, nil
	}

	f, err := in.open(path)
	if err != nil {
		return nil, err
	}

	put := copyJSONServer
	if h == host.Codex {
		put = copyCodexServer
	}

	for _, name := range slices.Compact(names) {
		server, isWanted := wanted[name]
		if name == ServerName {
			continue
		}

		done, err := put(f, h, name, server, earlier[name])
		switch {
		case err != nil:
			return nil, err
		case !done:
			in.Note("%s: %s has an entry of your own for %s, which was left as it is.", h, in.show(path), name)
		case isWanted:
			copied[name] = server
		}
	}

	return copied, nil
}

// serverEntry is a server as the hosts with JSON settings spell it.
type serverEntry struct {
	Type string `json:"type,omitempty"`
	// Command is a string, or for OpenCode all the words.
	Command     json.RawMessage   `json:"command"`
	Args        []string          `json:"args,omitempty"`
	Env         map[string]string `json:"env,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	Tools       []string          `json:"tools,omitempty"`
}

func serverEntryFor(h host.Name, s agentsdir.Server) serverEntry {
	entry := serverEntry{Command: encode(s.Command), Args: s.Args, Env: s.Env}
	switch h {
	case host.OpenCode:
		return serverEntry{
			Type:        "local",
			Command:     encode(append([]string{s.Command}, s.Args...)),
			Environment: respell(s.Env, "{env:"),
		}
	case host.Cursor:
		entry.Type = "stdio"
		entry.Env = respell(s.Env, "${env:")
	case host.Copilot:
		entry.Type = "stdio"
		entry.Tools = []string{"*"}
	case host.Claude:
		entry.Type = "stdio"
	}

	return entry
}

// encode gives JSON, which for a string or a list of them is TOML too.
func encode[T string | []string](value T) []byte {
	encoded, _ := json.Marshal(value) // strings always encode
	return encoded
}

// respell gives the values that are a whole ${NAME} another opening.
func respell(env map[string]string, opening string) map[string]string {
	env = maps.Clone(env)
	for key, value := range env {
		if rest, found := strings.CutPrefix(value, "${"); found && strings.IndexAny(rest, ":}") == len(rest)-1 {
			env[key] = opening + rest
		}
	}
	return env
}

// copyJSONServer sets an entry, or removes it for a server without a command. It reports false for one of the user's.
func copyJSONServer(f *userfile.File, h host.Name, name string, server, earlier agentsdir.Server) (bool, error) {
	j, err := f.JSON()
	if err != nil {
		return false, err
	}

	ours, _ := serverPaths(h)
	path := userfile.Path{ours[0], name}
	switch {
	case j.Has(path) && !j.Equals(path, serverEntryFor(h, server)) && !j.Equals(path, serverEntryFor(h, earlier)):
		return false, nil
	case server.Command == "":
		return true, j.Remove(path)
	}
	return true, j.Set(path, serverEntryFor(h, server))
}

// copyCodexServer is copyJSONServer for TOML, where markers say what is ours.
func copyCodexServer(f *userfile.File, _ host.Name, name string, server, _ agentsdir.Server) (bool, error) {
	block := userfile.HashBlock(programName + "-server-" + name)
	table := userfile.Path{"mcp_servers", name}
	var config struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	if err := f.DecodeTOML(&config); err != nil {
		return false, err
	}

	_, taken := config.Servers[name]
	if parts, err := f.Split(block); err != nil || (taken && !parts.Found) {
		return false, err
	}
	if server.Command == "" {
		return true, f.RemoveTable(block, table)
	}

	text := "[mcp_servers." + name + "]\ncommand = " + string(encode(server.Command)) + "\nargs = " +
		string(encode(append([]string{}, server.Args...))) + "\n"
	var set, passed []string
	for _, key := range slices.Sorted(maps.Keys(server.Env)) {
		if value := server.Env[key]; value == "${"+key+"}" { // Codex expands nothing, but can pass a variable on
			passed = append(passed, key)
		} else {
			set = append(set, string(encode(key))+" = "+string(encode(value)))
		}
	}

	if len(set) > 0 {
		text += "env = { " + strings.Join(set, ", ") + " }\n"
	}
	if len(passed) > 0 {
		text += "env_vars = " + string(encode(passed)) + "\n"
	}
	return true, f.PutTable(block, table, text)
}
