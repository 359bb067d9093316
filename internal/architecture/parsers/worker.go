package parsers

import (
	"context"
	"os"
	"os/exec"

	"agent-kernel/internal/architecture/scan"
)

// workerVariable tells a program that a scan has started it as a worker.
const workerVariable = "AGENT_KERNEL_PARSER_WORKER"

// Worker starts this program again, for scan.Options. Its main function must begin with ServeIfWorker.
func Worker(ctx context.Context) *exec.Cmd {
	program, _ := os.Executable() // without one the command does not start, and the scan parses for itself
	command := exec.CommandContext(ctx, program)
	command.Env = append(os.Environ(), workerVariable+"=1")
	return command
}

// ServeIfWorker does not return in a process that Worker started.
func ServeIfWorker() {
	if os.Getenv(workerVariable) == "" || len(os.Args) > 1 {
		return
	}
	if scan.ServeParser(New(), os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}
