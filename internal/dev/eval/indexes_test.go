package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/dev/modeltest"
	"agent-kernel/search/embedding"
)

func TestMain(m *testing.M) {
	embedding.ExitIfTrial()
	os.Exit(m.Run())
}

func TestAModelAddsMeaningToTheScores(t *testing.T) {
	found := modeltest.Find(t)
	t.Setenv(modeltest.LibraryVariable, filepath.Dir(found.Library))
	set := dataSet{
		documents: []document{{ID: "backoff", Text: "Wrap outbound HTTP calls in exponential backoff."}},
		queries:   []question{{Query: "Should web requests be retried with a growing delay?", Relevant: []string{"backoff"}}},
	}

	for folder, want := range map[string]string{"": "Hit@1 0.000", found.Folder: "Hit@1 1.000"} {
		with := &indexes{modelFolder: folder}
		if err := with.loadModel(t.TempDir()); err != nil {
			t.Fatal(err)
		}
		trial, err := newTrial(t.Context(), set, "", asMemory, t.TempDir(), with)
		if err != nil {
			t.Fatal(err)
		}

		figures, err := trial.measure(t.Context())
		if err != nil || trial.close() != nil || !strings.Contains(figures.String(), want) {
			t.Errorf("model %q: want %s in %s (%v)", folder, want, figures, err)
		}
	}
}
