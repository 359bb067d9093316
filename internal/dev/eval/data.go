package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/text/errorlog"
)

type document struct {
	ID, Title, Text, Group, Date string
	// A rule may be limited to Files. Always marks one that nearly every task needs.
	Files  []string
	Always bool
}

type question struct {
	Query, Group, Kind string
	// Relevant is empty when the right answer is that nothing is known.
	Relevant []string
	// Files are those that a task touches.
	Files []string
}

type dataSet struct {
	documents []document
	queries   []question
}

func readSet(folder string) (s dataSet, err error) {
	if s.documents, err = readLines[document](filepath.Join(folder, "corpus.jsonl")); err != nil {
		return s, err
	}
	if s.queries, err = readLines[question](filepath.Join(folder, "queries.jsonl")); err != nil {
		return s, err
	}
	if len(s.documents) == 0 || len(s.queries) == 0 {
		return s, errors.New("it needs at least one document and one query")
	}

	return s, nil
}

func readLines[T any](path string) (all []T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	for decoder := json.NewDecoder(file); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s: record %d: %w", path, len(all)+1, err)
		}
		all = append(all, value)
	}
	return all, nil
}

func (s dataSet) likelyUse() string {
	switch {
	case slices.ContainsFunc(s.queries, func(q question) bool { return q.Kind == kindTask }):
		return asRules
	case slices.ContainsFunc(s.queries, func(q question) bool { return len(q.Relevant) == 0 }):
		return asFailure
	case s.documents[0].Date != "":
		return asEpisode
	}
	return asMemory
}

// record stores a document the way that the commands would.
func (d document) record(as, id string) db.Record {
	text := strings.TrimPrefix(d.Title+"\n"+d.Text, "\n")
	switch as {
	case asMemory:
		return &db.Memory{Statement: db.Statement{ID: id, Text: text, Status: db.StatusApproved}}
	case asFailure:
		return &db.Lesson{ID: id, Occurrences: 1, Evidence: db.Evidence{OutputExcerpt: errorlog.Excerpt(text, 8000)}}
	}
	date, _ := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(d.Date, "Z")) // no date is a date unknown
	return &db.Episode{ID: id, Text: text, CreatedAt: db.TimeOf(date)}
}
