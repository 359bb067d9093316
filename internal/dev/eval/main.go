// Command eval scores the query pipeline on labelled data, and the hooks on recorded sessions.
// docs/ranking.md describes the data's form and the measures.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
)

const usage = `usage: eval [-no-bleve] DIR [SET=AS]...

Each SET is a folder of DIR with corpus.jsonl and queries.jsonl. AS says how to use it:
  memory, episode   store each document as that, and rank them
  failure           store each as a lesson, and judge "same" or not
  context:OTHER     store set OTHER as episodes, and look for SET's documents in each context
  rules             store each as a project's rule, and look for a task's rules in contexts and a session
Without arguments every set is used: as rules if it has tasks, as failures if some queries have no answer,
as episodes if the documents have dates, and otherwise as memories.

A SET, or DIR itself, with sessions.jsonl and classes.jsonl is replayed through the hooks.
The sessions' commands are never run.
`

func main() {
	withoutBleve := flag.Bool("no-bleve", false, "search with FTS5 alone")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(1)
	}

	if err := run(context.Background(), os.Stdout, flag.Arg(0), flag.Args()[1:], !*withoutBleve); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, dir string, sets []string, withBleve bool) error {
	if len(sets) == 0 {
		found, err := setsIn(dir)
		if err != nil {
			return err
		}
		sets = found
	}

	scratch, err := os.MkdirTemp("", "agent-kernel-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	for _, argument := range sets {
		name, as, _ := strings.Cut(argument, "=")
		folder := filepath.Join(dir, name)

		var result string
		if as == "" && hasSessions(folder) {
			result, err = scoreSessions(ctx, folder, scratch, withBleve)
		} else {
			result, err = scoreQueries(ctx, dir, name, as, scratch, withBleve)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		fmt.Fprintf(out, "%-20s %s\n", filepath.Base(folder), result)
	}

	return nil
}

// setsIn names the folders of dir that hold data, and dir itself as "." if it holds sessions.
func setsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}

	var sets []string
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		if hasSessions(folder) || fspath.Exists(filepath.Join(folder, "corpus.jsonl")) {
			sets = append(sets, entry.Name())
		}
	}
	if hasSessions(dir) {
		sets = slices.Insert(sets, 0, ".")
	}

	if len(sets) == 0 {
		return nil, fmt.Errorf("%s has no %s, and no folder with that or a corpus.jsonl", dir, sessionsFile)
	}
	return sets, nil
}

func hasSessions(folder string) bool { return fspath.Exists(filepath.Join(folder, sessionsFile)) }

func scoreQueries(ctx context.Context, dir, name, as, scratch string, withBleve bool) (string, error) {
	set, err := readSet(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}

	as = cmp.Or(as, set.likelyUse())
	if as == asRules {
		figures, err := scoreRules(ctx, set, scratch, withBleve)
		return fmt.Sprintf("%-8s %5d queries  %s", as, len(set.queries), figures), err
	}

	t, err := newTrial(ctx, set, dir, as, scratch, withBleve)
	if err != nil {
		return "", err
	}

	figures, err := t.measure(ctx)
	return fmt.Sprintf("%-8s %5d queries  %s", t.as, len(t.set.queries), figures), errors.Join(err, t.close())
}

func scoreSessions(ctx context.Context, folder, scratch string, withBleve bool) (string, error) {
	recorded, err := readRecording(folder)
	if err != nil {
		return "", err
	}

	replies, err := replay(ctx, recorded, scratch, withBleve)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%-8s %5d sessions %s", "replay", len(recorded.sessions), scoreReplay(recorded, replies)), nil
}
