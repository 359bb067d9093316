package semantic

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// published is a model on Hugging Face, with the files that are needed of it.
type published struct {
	repository string
	files      []pinnedFile
}

type pinnedFile struct {
	path   string
	size   int
	sha256 string
}

func usualModel() published {
	return published{"Xenova/all-MiniLM-L6-v2", []pinnedFile{
		{"tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"},
		{"onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"},
	}}
}

func (p published) name() string { return path.Base(p.repository) }

// download puts the model in a folder, unless it is there and sound. The folder appears whole or not at all.
func (p published) download(ctx context.Context, folder string, report func(done, total int)) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}

	lock := flock.New(filepath.Join(filepath.Dir(folder), ".lock"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	if p.isIn(folder) {
		return nil
	}

	// The name is fixed, so that the next download clears what a killed one left.
	partial := folder + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	defer os.RemoveAll(partial)

	var done, total int
	for _, file := range p.files {
		total += file.size
	}
	count := func(bytes int) {
		done += bytes
		if report != nil {
			report(done, total)
		}
	}

	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	for _, file := range p.files {
		address := endpoint + "/" + p.repository + "/resolve/main/" + file.path
		if err := file.fetch(ctx, address, filepath.Join(partial, file.path), count); err != nil {
			return fmt.Errorf("download %s: %w. Nothing was installed. Try again, set HF_ENDPOINT to a mirror, "+
				"or give a copy of %s with --model", file.path, err, p.repository)
		}
	}

	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	return os.Rename(partial, folder)
}

func (p published) isIn(folder string) bool {
	for _, file := range p.files {
		content, err := os.ReadFile(filepath.Join(folder, file.path))
		if err != nil || !file.is(content) {
			return false
		}
	}
	return true
}

func (f pinnedFile) is(content []byte) bool {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:]) == f.sha256
}

// fetch saves the file at an address, if it is the pinned one. The default client honours the proxy variables.
func (f pinnedFile) fetch(ctx context.Context, address, target string, count func(bytes int)) error {
	// A slow line may take as long as it needs, but not fall silent.
	const longestSilence = time.Minute

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(longestSilence, func() { cancel(errors.New("the server has stopped answering")) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Host, response.Status)
	}

	arriving := watcher(func(bytes int) {
		silence.Reset(longestSilence)
		count(bytes)
	})
	content, err := io.ReadAll(io.TeeReader(io.LimitReader(response.Body, int64(f.size)+1), arriving))
	if err != nil {
		return err
	}
	if !f.is(content) {
		return errors.New("its checksum is not the pinned one")
	}

	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o600)
}

// watcher is told how many bytes pass.
type watcher func(bytes int)

func (w watcher) Write(data []byte) (int, error) {
	w(len(data))
	return len(data), nil
}
