package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// sandbox is a scratch home with a store and a git project.
type sandbox struct{ program, root, store, project string }

// call is one process to run.
type call struct {
	program string
	args    []string
	input   string
}

func newSandbox(program string) (*sandbox, error) {
	program, err := filepath.Abs(program)
	if err != nil {
		return nil, err
	}

	root, err := os.MkdirTemp("", "agent-kernel-bench-")
	if err != nil {
		return nil, err
	}

	s := &sandbox{program, root, filepath.Join(root, "store"), filepath.Join(root, "project")}
	if err := os.Mkdir(s.project, 0o700); err != nil {
		return nil, err
	}
	_, err = s.time(call{program: "git", args: []string{"init", "-q"}})
	return s, err
}

func (s *sandbox) kernel(args ...string) call { return call{program: s.program, args: args} }

func (s *sandbox) self(args ...string) call {
	program, _ := os.Executable() // without it the call fails, and says so
	return call{program: program, args: args}
}

// output returns all that a call prints, also to standard error.
func (s *sandbox) output(c call) (string, error) {
	var printed bytes.Buffer
	process := s.prepare(c)
	process.Stdout = &printed
	process.Stderr = &printed

	if err := process.Run(); err != nil {
		return "", fmt.Errorf("%s %.60q: %w: %s", c.program, c.args, err, printed.String())
	}
	return printed.String(), nil
}

func (s *sandbox) prepare(c call) *exec.Cmd {
	process := exec.Command(c.program, c.args...)
	process.Dir = s.project
	process.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.root, "AGENT_KERNEL_HOME=" + s.store}
	if c.input != "" {
		process.Stdin = bytes.NewBufferString(c.input)
	}
	return process
}

func (s *sandbox) time(c call) (time.Duration, error) {
	var complaints bytes.Buffer
	process := s.prepare(c)
	process.Stderr = &complaints

	start := time.Now()
	if err := process.Run(); err != nil {
		return 0, fmt.Errorf("%s %.60q: %w: %s", c.program, c.args, err, complaints.String())
	}
	return time.Since(start), nil
}
