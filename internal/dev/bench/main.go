// Command bench times whole processes on a generated store, beside plain FTS5
// over the same text. docs/figures.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/search/embedding"
)

type options struct {
	program, model        string
	records, runs, writes int
	keep                  bool
}

func main() {
	embedding.ExitIfTrial()

	// The baseline must be a process of its own too, so this program starts itself as that.
	if len(os.Args) == 4 && (os.Args[1] == loadBaseline || os.Args[1] == queryBaseline) {
		exit(baseline(os.Args[1], os.Args[2], os.Args[3]))
	}
	if len(os.Args) > 2 && os.Args[1] == measurePeak {
		exit(printPeak(os.Args[2], os.Args[3:]))
	}

	var o options
	flag.StringVar(&o.program, "program", "bin/agent-kernel", "the program to time")
	flag.StringVar(&o.model, "model", "", "also measure search by meaning, with the model in this folder")
	flag.IntVar(&o.records, "records", 100_000, "records in the store")
	flag.IntVar(&o.runs, "runs", 21, "queries for each job")
	flag.IntVar(&o.writes, "writes", 200, "single writes before the queries")
	flag.BoolVar(&o.keep, "keep", false, "keep the scratch folder")
	flag.Parse()
	exit(run(o))
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(o options) error {
	if o.records < 10 || o.runs < 1 {
		return errors.New("it needs at least 10 records and one run")
	}

	box, err := newSandbox(o.program)
	if err != nil {
		return err
	}

	if o.keep {
		fmt.Println("Scratch folder:", box.root)
	} else {
		defer os.RemoveAll(box.root)
	}

	words := newWriter()
	plain := filepath.Join(box.root, "plain.db")
	rows := filepath.Join(box.root, "rows.jsonl")
	if err := words.writeStore(box.store, rows, o.records); err != nil {
		return err
	}

	fmt.Printf("%d records; medians of %d runs\n%-18s %10s %12s %8s\n", o.records, o.runs, "", "ms", "plain FTS5",
		"ratio")
	if err := box.compare("migrate json", 1, func() (ours, theirs call) {
		return box.kernel("migrate", "json"), box.self(loadBaseline, plain, rows)
	}); err != nil {
		return err
	}

	for range o.writes {
		if _, err := box.time(box.kernel("episode", "add", "--text", words.conversation())); err != nil {
			return err
		}
	}

	for _, job := range searches(words) {
		if err := box.compare(job.name, o.runs, func() (ours, theirs call) {
			query := job.query()
			return box.kernel(append(job.args, "--query="+query)...), box.self(queryBaseline, plain, query)
		}); err != nil {
			return err
		}
	}

	if err := box.compare("failure capture", o.runs, func() (ours, theirs call) {
		return box.kernel("failure", "capture", "--command", "make", "--text="+words.log()), call{}
	}); err != nil {
		return err
	}
	if err := box.benchHooks(words, o.runs); err != nil {
		return err
	}
	if err := benchUsualStore(o); err != nil || o.model == "" {
		return err
	}
	return box.benchMeaning(o, words)
}

// usualRecords is as many records as most real stores hold, at the most.
const usualRecords = 1000

// filledSandbox returns a sandbox whose store has been imported. The caller removes its root.
func filledSandbox(program string, words *writer, records int) (*sandbox, error) {
	s, err := newSandbox(program)
	if err != nil {
		return nil, err
	}

	err = words.writeStore(s.store, filepath.Join(s.root, "rows.jsonl"), records)
	if err == nil {
		_, err = s.time(s.kernel("migrate", "json"))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.root))
	}
	return s, nil
}

// benchUsualStore times the searches in a small store, beside the program when it only prints its version.
func benchUsualStore(o options) error {
	words := newWriter()
	records := min(o.records, usualRecords)
	s, err := filledSandbox(o.program, words, records)
	if err != nil {
		return err
	}
	defer os.RemoveAll(s.root)

	// The first context writes the cache of the token vocabulary.
	if _, err := s.time(s.kernel("context", "--query="+words.question())); err != nil {
		return err
	}

	fmt.Printf("\n%-18s %10s %12s\n", fmt.Sprint(records, " records"), "ms", "peak MiB")
	for _, job := range append(searches(words), searchJob{name: "--version", args: []string{"--version"}}) {
		var measured costs
		for range o.runs {
			args := job.args
			if job.query != nil {
				args = append(slices.Clone(args), "--query="+job.query())
			}
			if err := measured.add(s, s.kernel(args...)); err != nil {
				return err
			}
		}
		fmt.Printf("%-18s %10.1f %12.0f\n", job.name, median(measured.times), measured.peakMiB)
	}
	return nil
}

// searchJob is a command that searches, with a source of queries for it.
type searchJob struct {
	name  string
	args  []string
	query func() string
}

func searches(words *writer) []searchJob {
	return []searchJob{
		{"context", []string{"context"}, words.question},
		{"episode search", []string{"episode", "search"}, words.question},
		{"memory search", []string{"memory", "search"}, words.question},
		{"failure search", []string{"failure", "search"}, words.log},
	}
}

// compare runs pairs of calls in turn and prints their medians. The second of a pair may be empty.
func (s *sandbox) compare(name string, runs int, next func() (ours, theirs call)) error {
	var ours, theirs []time.Duration
	for range runs {
		our, their := next()
		took, err := s.time(our)
		ours = append(ours, took)
		if err == nil && their.program != "" {
			took, err = s.time(their)
			theirs = append(theirs, took)
		}

		if err != nil {
			return err
		}
	}

	fmt.Printf("%-18s %10.1f", name, median(ours))
	if theirs != nil {
		fmt.Printf(" %12.1f %8.2f", median(theirs), median(ours)/median(theirs))
	}
	fmt.Println()
	return nil
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
