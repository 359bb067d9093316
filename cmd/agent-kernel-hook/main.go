// Command agent-kernel-hook is `agent-kernel hook` without the libraries that make the full program slow to start.
// It serves ordinary tool calls itself, and hands the rest to the agent-kernel beside it.
//
// A process this short gains nothing from fitting its threads to a container's share of the processor.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"context"
	"fmt"
	"os"

	"agent-kernel/internal/hook"
)

// version is set at build time with -ldflags "-X main.version=...".
var version = "dev"

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "--version":
		fmt.Println(version)
	case len(args) == 1 && (args[0] == "--help" || args[0] == "-h"):
		fmt.Println("Usage: agent-kernel-hook [EVENT] --host HOST < payload.json\nSee `agent-kernel hook --help`.")
	default:
		hook.Run(context.Background(), hook.Options{Args: args, Stdin: os.Stdin, Stdout: os.Stdout})
	}
}
