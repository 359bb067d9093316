package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/db"
)

// writer makes text with the statistics of prose: two words in five are function
// words, and the rest follow Zipf's law over an invented vocabulary. It is seeded.
type writer struct {
	random               *rand.Rand
	rank                 *rand.Zipf
	function, vocabulary []string
}

func newWriter() *writer {
	const vocabularySize = 40_000

	w := &writer{
		random:   rand.New(rand.NewPCG(1, 1)),
		function: strings.Fields("the the the to to a a and of in for is that with you it on this can be I we"),
	}
	w.rank = rand.NewZipf(w.random, 1.15, 20, vocabularySize-1)
	for range vocabularySize {
		var word []byte
		for range 2 + w.random.IntN(3) {
			word = append(word, "bcdfgklmnprstvz"[w.random.IntN(15)], "aeiou"[w.random.IntN(5)])
		}
		w.vocabulary = append(w.vocabulary, string(word))
	}

	return w
}

func (w *writer) word() string { return w.vocabulary[w.rank.Uint64()] }

func (w *writer) sentence() string {
	words := make([]string, 9+w.random.IntN(14))
	for i := range words {
		words[i] = w.word()
		if w.random.IntN(5) < 2 {
			words[i] = w.function[w.random.IntN(len(w.function))]
		}
	}
	return strings.Join(words, " ") + "."
}

func (w *writer) question() string { return "How " + strings.TrimSuffix(w.sentence(), ".") + "?" }

func (w *writer) conversation() string {
	var text strings.Builder
	for range 4 {
		fmt.Fprintf(&text, "user: %s\nassistant: %s\n", w.sentence(), w.sentence())
	}
	return text.String()
}

func (w *writer) log() string {
	return fmt.Sprintf("--- FAIL: Test_%s (0.%02ds)\n    %s/%s_test.go:%d: error: %s\n    at %s.%s (%s.go:%d)\nFAIL\texample.com/%s\t1.%ds",
		w.word(), w.random.IntN(100), w.word(), w.word(), w.random.IntN(500), w.sentence(), w.word(), w.word(),
		w.word(), w.random.IntN(500), w.word(), w.random.IntN(10))
}

// writeStore writes a JSON store of a fifth memories, three tenths lessons and
// half episodes, and the same texts as JSON Lines for the baseline.
func (w *writer) writeStore(home, rowsPath string, records int) error {
	const when = db.Time(1_768_478_400_000)

	file, err := os.Create(rowsPath)
	if err != nil {
		return err
	}
	defer file.Close()

	buffered := bufio.NewWriter(file)
	rows := json.NewEncoder(buffered)
	var memories []db.Memory
	var lessons []db.Lesson

	for i := range records {
		var text string
		switch id := fmt.Sprintf("%016x", w.random.Uint64()); i % 10 {
		case 0, 1:
			text = w.sentence() + " " + w.sentence()
			memories = append(memories, db.Memory{Statement: db.Statement{
				ID:        "workflow_" + id,
				Type:      db.TypeWorkflow,
				Scope:     db.ScopeGlobal,
				Level:     db.LevelStandard,
				Status:    db.StatusApproved,
				Text:      text,
				CreatedAt: when,
				UpdatedAt: when,
				Version:   1,
			}})
		case 2, 3, 4:
			l := db.Lesson{
				ID:          "failure_lesson_" + id,
				Status:      db.StatusCaptured,
				Scope:       db.ScopeGlobal,
				Project:     "project",
				RootCause:   w.sentence(),
				FixRecipe:   []string{w.sentence()},
				Evidence:    db.Evidence{Command: "make " + w.word(), OutputExcerpt: w.log()},
				Occurrences: 1,
				CreatedAt:   when,
				Version:     1,
			}

			text = l.Evidence.OutputExcerpt + "\n" + l.RootCause + "\n" + l.FixRecipe[0]
			lessons = append(lessons, l)
		default:
			text = w.conversation()
			err = writeJSON(filepath.Join(home, "episodes/archive/episode_"+id+".json"), db.Episode{
				ID:        "episode_" + id,
				Type:      "episode",
				Text:      text,
				CreatedAt: when,
				Version:   1,
			})
		}

		if err = errors.Join(err, rows.Encode(text)); err != nil {
			return err
		}
	}

	return errors.Join(buffered.Flush(), writeJSON(filepath.Join(home, "source/memories/workflows.json"), memories),
		writeJSON(filepath.Join(home, "source/failures/failure-lessons.json"), lessons))
}

func writeJSON[T any](path string, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, encoded, 0o600))
}
