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
	"agent-kernel/search/embedding"
)

const usage = `usage: eval [-no-bleve] [-model FOLDER] DIR [SET=AS]...

Each SET is a folder of DIR with corpus.jsonl and queries.jsonl. AS says how to use it:
  memory, episode   store each document as that, and rank them
  failure           store each as a lesson, and judge "same" or not
  context:OTHER     store set OTHER as episodes, and look for SET's documents in each context
  rules             store each as a project's rule, and look for a task's rules in contexts and a session
Without arguments every set is used: as rules if it has tasks, as failures if some queries have no answer,
as episodes if the documents have dates, and otherwise as memories.

A SET, or DIR itself, with sessions.jsonl and classes.jsonl is replayed through the hooks.
The sessions' commands are never run.

With -model, search by meaning is on, with the model in FOLDER. It needs ONNX Runtime: see "make runtime".
`

func main() {
	embedding.ExitIfTrial()

	model := flag.String("model", "", "also search by meaning, with the model in this folder")
	withoutBleve := flag.Bool("no-bleve", false, "search with FTS5 alone")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(1)
	}

	with := &indexes{bleve: !*withoutBleve, modelFolder: *model}
	if err := run(context.Background(), os.Stdout, flag.Arg(0), flag.Args()[1:], with); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, dir string, sets []string, with *indexes) error {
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

	if err := with.loadModel(scratch); err != nil {
		return err
	}

	for _, argument := range sets {
		name, as, _ := strings.Cut(argument, "=")
		folder := filepath.Join(dir, name)

		var result string
		if as == "" && hasSessions(folder) {
			result, err = scoreSessions(ctx, folder, scratch, with)
		} else {
			result, err = scoreQueries(ctx, dir, name, as, scratch, with)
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

func scoreQueries(ctx context.Context, dir, name, as, scratch string, with *indexes) (string, error) {
	set, err := readSet(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}

	as = cmp.Or(as, set.likelyUse())
	if as == asRules {
		figures, err := scoreRules(ctx, set, scratch, with)
		return fmt.Sprintf("%-8s %5d queries  %s", as, len(set.queries), figures), err
	}

	t, err := newTrial(ctx, set, dir, as, scratch, with)
	if err != nil {
		return "", err
	}

	figures, err := t.measure(ctx)
	return fmt.Sprintf("%-8s %5d queries  %s", t.as, len(t.set.queries), figures), errors.Join(err, t.close())
}

func scoreSessions(ctx context.Context, folder, scratch string, with *indexes) (string, error) {
	recorded, err := readRecording(folder)
	if err != nil {
		return "", err
	}

	replies, err := replay(ctx, recorded, scratch, with)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%-8s %5d sessions %s", "replay", len(recorded.sessions), scoreReplay(recorded, replies)), nil
}
