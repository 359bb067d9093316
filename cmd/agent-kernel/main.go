// Command agent-kernel gives AI coding agents one shared, human-approved memory.
package main

import (
	"context"
	"os"

	"agent-kernel/db/upgrade"
	"agent-kernel/internal/architecture/parsers"
	"agent-kernel/internal/architecture/scan"
	"agent-kernel/internal/cli"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/mcp"
	"agent-kernel/search/bleveindex"
	"agent-kernel/search/embedding"
)

// version is set at build time with -ldflags "-X main.version=...".
var version = "dev"

func main() {
	parsers.ServeIfWorker()
	embedding.ExitIfTrial()
	postponeFirstCollection()

	os.Exit(cli.Run(context.Background(), cli.Options{
		Version: version,
		Args:    cli.Arguments(os.Args),
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Upgrade: upgrade.Run,
		Index:   func(dir string) kernel.Index { return bleveindex.New(dir) },

		LoadModel: embedding.Load,
		Scanner:   scan.Scanner{Parser: parsers.New(), Worker: parsers.Worker},
		ServeMCP:  mcp.Serve,
	}))
}
