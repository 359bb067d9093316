package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"agent-kernel/search/embedding"
	"agent-kernel/search/vectors"
)

// benchMeaning switches search by meaning on, and measures what that costs.
func (s *sandbox) benchMeaning(o options, words *writer) error {
	folder, err := filepath.Abs(o.model)
	if err != nil {
		return err
	}

	// The program uses the library beside it, and this process has to use the same.
	if err := os.Setenv("LD_LIBRARY_PATH", filepath.Dir(s.program)); err != nil {
		return err
	}
	loaded, err := embedding.Load(vectors.Setting{Folder: folder, ForBulk: true}, filepath.Join(s.root, "cache"))
	if err != nil {
		return err
	}
	model := loaded.(*embedding.Model)

	if err := benchIndexing(s.program, model, folder, min(o.records, usualRecords)); err != nil {
		return err
	}
	if err := s.indexWith(&mixer{Model: model, oneIn: max(o.records/usualRecords, 1)}, folder); err != nil {
		return err
	}

	fmt.Printf("\n%-18s %10s %12s %8s %10s %12s\n", "with meaning", "ms", "words alone", "ratio", "peak MiB", "words alone")
	for _, job := range searches(words) {
		if err := s.compareWithWords(job, o.runs); err != nil {
			return err
		}
	}
	return nil
}

// benchIndexing times the whole of `semantic enable`, beside the runtime alone on the same passages.
func benchIndexing(program string, model *embedding.Model, folder string, records int) error {
	s, err := filledSandbox(program, newWriter(), records)
	if err != nil {
		return err
	}
	defer os.RemoveAll(s.root)

	passages, err := s.tokenizedPassages(model)
	if err != nil {
		return err
	}
	took, err := s.time(s.kernel("semantic", "enable", "--model", folder))
	if err != nil {
		return err
	}
	bare, err := bareRate(model, passages)
	if err != nil {
		return err
	}

	tokens := 0
	for _, ids := range passages {
		tokens += len(ids)
	}
	rate := float64(tokens) / took.Seconds()

	fmt.Printf("\n%-18s %10s %12s %8s\n", "tokens a second", "whole", "bare runtime", "ratio")
	fmt.Printf("%-18s %10.0f %12.0f %8.2f   (%d tokens in %d passages, %.1f s)\n", "semantic enable", rate, bare,
		rate/bare, tokens, len(passages), took.Seconds())
	return nil
}

// recorder stands in for a model, and keeps the tokens of the passages that it is given.
type recorder struct {
	*embedding.Model
	mutex    sync.Mutex
	passages [][]int64
}

func (r *recorder) Embed(text string) ([]float32, error) {
	ids, err := r.Tokens(text)

	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.passages = append(r.passages, ids)
	return []float32{1}, err
}

// tokenizedPassages learns what indexing gives the model from a dry run, of which it leaves nothing.
func (s *sandbox) tokenizedPassages(model *embedding.Model) ([][]int64, error) {
	recording := &recorder{Model: model}
	err := s.indexWith(recording, s.root)
	return recording.passages, errors.Join(err, os.RemoveAll(filepath.Join(s.store, "semantic")))
}

// bareRate is how many tokens a second the runtime takes, on an even sample of the passages.
func bareRate(model *embedding.Model, passages [][]int64) (float64, error) {
	const sampleSize, mostThreads = 4000, 8 // as many threads as `semantic enable` has

	var running errgroup.Group
	running.SetLimit(min(runtime.GOMAXPROCS(0), mostThreads))

	tokens := 0
	start := time.Now()
	for i := 0; i < len(passages); i += 1 + len(passages)/sampleSize {
		tokens += len(passages[i])
		running.Go(func() error {
			_, err := model.Run(passages[i])
			return err
		})
	}
	err := running.Wait()
	return float64(tokens) / time.Since(start).Seconds(), err
}

// compareWithWords runs each query with meaning and without, and prints the median times and the highest peaks.
func (s *sandbox) compareWithWords(job searchJob, runs int) error {
	var meaning, words costs
	for range runs {
		search, err := s.searchByMeaning(job)
		if err != nil {
			return err
		}

		if err := meaning.add(s, search); err != nil {
			return err
		}
		if err := s.whileSwitchedOff(func() error { return words.add(s, search) }); err != nil {
			return err
		}
	}

	ours, theirs := median(meaning.times), median(words.times)
	fmt.Printf("%-18s %10.1f %12.1f %8.2f %10.0f %12.0f\n", job.name, ours, theirs, ours/theirs, meaning.peakMiB,
		words.peakMiB)
	return nil
}

// searchByMeaning draws queries until one is searched by meaning. Many have too many invented words to pass for
// English, and would look cheap.
func (s *sandbox) searchByMeaning(job searchJob) (call, error) {
	const mostDraws = 200

	for range mostDraws {
		search := s.kernel(append(slices.Clone(job.args), "--query="+job.query())...)
		explained, err := s.output(s.kernel(append(slices.Clone(search.args), "--explain")...))
		if err != nil {
			return call{}, err
		}
		if strings.Contains(explained, "came by meaning") && !strings.Contains(explained, "Meaning was not used") {
			return search, nil
		}
	}
	return call{}, fmt.Errorf("none of %d queries for %s was searched by meaning", mostDraws, job.name)
}

// whileSwitchedOff moves the setting and the vectors aside, since `semantic disable` would delete them.
func (s *sandbox) whileSwitchedOff(do func() error) error {
	folder, aside := filepath.Join(s.store, "semantic"), filepath.Join(s.root, "semantic-aside")
	if err := os.Rename(folder, aside); err != nil {
		return err
	}

	err := do()
	return errors.Join(err, os.Rename(aside, folder))
}
