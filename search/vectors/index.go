// Package vectors is the index for search by meaning: a vector for each passage of each document, in a file beside
// the store. Like the other indexes it only nominates, and can be made anew from the records at any time.
//
// Start at Index. Ask serves a query, and CatchUp works off what has been saved since.
package vectors

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"agent-kernel/db"
	"agent-kernel/internal/file/safefile"
)

// Model gives texts their vectors. It is safe for concurrent use.
type Model interface {
	// Embed returns a vector of length 1.
	Embed(text string) ([]float32, error)
	// Understands reports whether a text is in a language that the model knows.
	Understands(text string) bool
	Fingerprint() string
}

// Loader opens a model. If the setting has a fingerprint, it refuses a model with another.
type Loader func(wanted Setting, cacheDir string) (Model, error)

// Setting says which model is in use. Search by meaning is on while there is one.
type Setting struct {
	Folder      string `json:"folder"`
	Fingerprint string `json:"fingerprint"`
	// ForBulk asks for a model that takes longer to load, and then runs faster.
	ForBulk bool `json:"-"`
}

// ErrOff says that search by meaning is not switched on.
var ErrOff = errors.New("search by meaning is off")

// ErrNoRuntime says that the library which runs models is missing or does not work.
var ErrNoRuntime = errors.New("the model needs the library ONNX Runtime")

// Index holds the vectors of one store. It is safe for concurrent use, also by several processes.
type Index struct {
	store *db.Store
	load  Loader

	loading         sync.Mutex
	loaded          Model
	isLoadedForBulk bool
	// metDamage is set once a read has found the file damaged.
	metDamage atomic.Bool
}

// New returns a store's index, and opens nothing yet. Without a loader it can only be inspected and swept.
func New(store *db.Store, load Loader) *Index { return &Index{store: store, load: load} }

func (x *Index) folder() string      { return filepath.Join(x.store.Home(), "semantic") }
func (x *Index) settingPath() string { return filepath.Join(x.folder(), "model.json") }

// path names the file after the model, so that vectors of two models can never mix.
// The number goes up when the file's layout or the cutting of passages changes.
func (x *Index) path(s Setting) string {
	return filepath.Join(x.folder(), "vectors-1-"+filepath.Base(s.Fingerprint)+".db")
}

// Setting returns the model in use, or ErrOff.
func (x *Index) Setting() (s Setting, err error) {
	text, err := os.ReadFile(x.settingPath())
	if errors.Is(err, fs.ErrNotExist) {
		return s, ErrOff
	}
	if err != nil {
		return s, err
	}

	if json.Unmarshal(text, &s) != nil || s.Folder == "" || s.Fingerprint == "" {
		return Setting{}, fmt.Errorf("%s is damaged", x.settingPath())
	}
	return s, nil
}

// Model returns the model that a setting names. A process that serves many queries loads it once.
func (x *Index) Model(s Setting) (Model, error) {
	x.loading.Lock()
	defer x.loading.Unlock()

	if x.loaded != nil && x.loaded.Fingerprint() == s.Fingerprint && (x.isLoadedForBulk || !s.ForBulk) {
		return x.loaded, nil
	}
	if x.load == nil {
		return nil, errors.New("this program cannot run a model")
	}

	model, err := x.load(s, filepath.Join(x.store.Home(), "cache"))
	if err == nil {
		x.loaded = model
		x.isLoadedForBulk = s.ForBulk
	}
	return model, err
}

// SwitchOn puts a model in use, and drops the vectors of any other.
func (x *Index) SwitchOn(s Setting) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}

	if err := os.MkdirAll(x.folder(), 0o700); err != nil {
		return err
	}
	if err := safefile.Write(x.settingPath(), text, 0o600); err != nil {
		return err
	}

	x.endPause()
	return x.removeFilesBut(x.path(s))
}

// SwitchOff removes the setting and the vectors.
func (x *Index) SwitchOff() error {
	// The setting goes first, since that stops a process which is still indexing.
	if err := os.Remove(x.settingPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(x.folder())
}

// removeFilesBut removes every file of vectors except the one at kept, which may be "".
func (x *Index) removeFilesBut(kept string) (err error) {
	entries, _ := os.ReadDir(x.folder()) // without the folder there is nothing to remove
	for _, entry := range entries {
		path := filepath.Join(x.folder(), entry.Name())
		isKept := kept != "" && strings.HasPrefix(path, kept) // with its journal
		if strings.HasPrefix(entry.Name(), "vectors-") && !isKept {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
