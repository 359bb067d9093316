package cli

import (
	"cmp"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/setup"
)

func mcpCommand() *command {
	return &command{
		name: "mcp", summary: "Give agents the memory as MCP tools",
		examples: []string{"mcp install", "mcp config codex"},
		subcommands: []*command{
			mcpServeCommand(),
			{
				name: "config", args: "[HOST]", summary: "Print the server's entry for a host's settings",
				about: "HOST is claude by default, whose form most other clients take too. " +
					"Codex's is TOML, which --json wraps in an object.",
				examples: []string{"mcp config", "mcp config opencode"},
				flags:    []urfave.Flag{choiceFlag("host", "the `HOST`, instead of an argument", setup.HostNames())},
				run:      printServerConfig,
			},
			{
				name:     "install",
				args:     "[HOST...]",
				summary:  "Add the server to agents' settings, as agent-kernel-memory",
				examples: []string{"mcp install", "mcp install claude --project .", "mcp install --repo-servers"},
				flags: []urfave.Flag{hostFlag("those found"), projectFolderFlag(),
					switchFlag("repo-servers",
						"use the project's settings, and also copy the servers of .agents/mcp/config.yaml into them"),
					dryRunFlag(), quietFlag()},
				run: connecting(setup.Request{Server: true}),
			},
			{
				name:     "uninstall",
				args:     "[HOST...]",
				summary:  "Take the server out again",
				examples: []string{"mcp uninstall"},
				flags: []urfave.Flag{hostFlag("every one"), projectFolderFlag(),
					switchFlag("repo-servers",
						"use the project's settings, and also take out the servers that were copied into them"),
					dryRunFlag(), quietFlag()},
				run: connecting(setup.Request{Server: true, Undo: true}),
			},
		},
	}
}

func printServerConfig(c *call) error {
	options, err := c.kernelOptions()
	if err != nil {
		return err
	}

	config, err := setup.ServerConfig(options, cmp.Or(c.arg(0), c.flags.String("host"), "claude"))
	if err != nil {
		return err
	}
	if c.wantsJSON() && !strings.HasPrefix(config, "{") {
		return c.printJSON(map[string]string{"toml": config})
	}
	c.printf("%s", config)
	return nil
}
