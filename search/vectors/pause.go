package vectors

import (
	"os"
	"path/filepath"
	"time"
)

// What makes indexing fail, such as a damaged model or library, makes the next try fail too. So a failure leaves an
// empty file, and while that is fresh, no command starts a background process. Queries do not look at it.

const pauseAfterFailure = 10 * time.Minute

func (x *Index) pausePath() string { return filepath.Join(x.folder(), "indexing.failed") }

func (x *Index) pause() {
	_ = os.WriteFile(x.pausePath(), nil, 0o600) // without it, the next try only comes sooner
}

func (x *Index) endPause() {
	_ = os.Remove(x.pausePath()) // there is seldom one, and it runs out by itself
}

func (x *Index) isPaused() bool {
	info, err := os.Stat(x.pausePath())

	// A clock that was set back must not stretch the pause.
	return err == nil && time.Since(info.ModTime()).Abs() < pauseAfterFailure
}
