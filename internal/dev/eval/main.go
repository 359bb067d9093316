// Command eval scores the query pipeline on labelled data. docs/ranking.md
// describes the data's form and the measures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const usage = `usage: eval [-no-bleve] DIR [SET=AS]...

Each SET is a folder of DIR with corpus.jsonl and queries.jsonl. AS says how to use it:
  memory, episode   store each document as that, and rank them
  failure           store each as a lesson, and judge "same" or not
  context:OTHER     store set OTHER as episodes, and look for SET's documents in each context
Without arguments every set is used: as failures if some queries have no answer,
as episodes if the documents have dates, and otherwise as memories.
`

func main() {
	withoutBleve := flag.Bool("no-bleve", false, "search with FTS5 alone")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(1)
	}

	if err := run(context.Background(), flag.Arg(0), flag.Args()[1:], !*withoutBleve); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, dir string, sets []string, withBleve bool) error {
	if len(sets) == 0 {
		corpora, _ := filepath.Glob(filepath.Join(dir, "*", "corpus.jsonl"))
		for _, corpus := range corpora {
			sets = append(sets, filepath.Base(filepath.Dir(corpus)))
		}
	}

	if len(sets) == 0 {
		return errors.New(dir + " has no folder with a corpus.jsonl")
	}

	scratch, err := os.MkdirTemp("", "agent-kernel-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	for _, argument := range sets {
		name, as, _ := strings.Cut(argument, "=")
		t, err := newTrial(ctx, dir, name, as, scratch, withBleve)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}

		figures, err := t.measure(ctx)
		if err = errors.Join(err, t.close()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Printf("%-20s %-8s %5d queries  %s\n", name, t.as, len(t.set.queries), figures)
	}

	return nil
}
