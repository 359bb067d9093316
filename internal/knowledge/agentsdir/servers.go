package agentsdir

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"agent-kernel/internal/text/visible"
)

// Server is an MCP server that a project's agents should have.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

// CommittedServers returns the servers, by name, that the last commit lists.
func CommittedServers(ctx context.Context, root string) (map[string]Server, error) {
	files, err := committed(ctx, root, func(name string) bool { return name == ServersFile })
	if err != nil || len(files) == 0 {
		return nil, err
	}
	servers, err := ParseServers(files[0])
	if err != nil {
		return nil, fmt.Errorf("%s, as committed: %w", ServersFile, err)
	}
	return servers, nil
}

// ParseServers reads the list of servers.
func ParseServers(file File) (map[string]Server, error) {
	if file.Err != nil {
		return nil, file.Err
	}

	var config struct{ Servers map[string]Server }
	if err := yaml.Unmarshal([]byte(file.Text), &config); err != nil {
		return nil, fmt.Errorf("it is not valid: %s", visible.Flat(err.Error()))
	}

	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

	for _, name := range slices.Sorted(maps.Keys(config.Servers)) {
		if name == "" || strings.Trim(name, plain) != "" {
			return nil, fmt.Errorf("%q cannot name a server: use letters, digits, dashes and underscores", name)
		}
		if strings.TrimSpace(config.Servers[name].Command) == "" {
			return nil, fmt.Errorf("the server %s has no command: give it one, since only local servers are copied",
				name)
		}
	}

	return config.Servers, nil
}
