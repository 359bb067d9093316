package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

// measurePeak is the argument with which this program starts itself to measure another's memory. A process is
// charged with the peak of the one that started it, so that one has to be small.
const measurePeak = "measure-peak"

// printPeak runs a program, and prints the most memory that it had resident, in bytes.
func printPeak(program string, args []string) error {
	process := exec.Command(program, args...)
	process.Stderr = os.Stderr
	if err := process.Run(); err != nil {
		return err
	}

	fmt.Println(peakBytes(process.ProcessState))
	return nil
}

// costs sums up several runs.
type costs struct {
	times   []time.Duration
	peakMiB float64
}

// add runs a call twice: for its time, and for its memory.
func (c *costs) add(s *sandbox, run call) error {
	took, err := s.time(run)
	if err != nil {
		return err
	}
	c.times = append(c.times, took)

	printed, err := s.output(s.self(append([]string{measurePeak, run.program}, run.args...)...))
	if err != nil {
		return err
	}

	var bytes float64
	_, err = fmt.Sscan(printed, &bytes)
	c.peakMiB = max(c.peakMiB, bytes/(1<<20))
	return err
}
