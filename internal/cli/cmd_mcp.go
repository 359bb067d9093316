package cli

func mcpCommand() *command {
	return &command{
		name: "mcp", summary: "Give agents the memory as MCP tools",
		examples:    []string{"mcp serve"},
		subcommands: []*command{mcpServeCommand()},
	}
}
