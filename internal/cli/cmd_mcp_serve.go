package cli

import "errors"

func mcpServeCommand() *command {
	return &command{
		name: "serve", summary: "Serve the memory to an agent over standard input and output",
		about: "An agent's client starts this, and it ends when its input closes. " +
			"AGENT_KERNEL_MCP_TOOLS=extended offers more tools. " +
			"Approval is offered only with that and AGENT_KERNEL_MCP_ALLOW_APPROVE=1.",
		examples: []string{"mcp serve"},
		run: func(c *call) error {
			if c.options.ServeMCP == nil {
				return errors.New("this build has no MCP server: use the full " + program)
			}

			store, err := c.kernelOptions()
			if err != nil {
				return err
			}
			if isTerminal(c.options.Stdin) {
				c.notify("Waiting for MCP requests on standard input.")
			}
			return c.options.ServeMCP(c.ctx, store, c.options.Version, c.options.Stdin, c.options.Stdout)
		},
	}
}
