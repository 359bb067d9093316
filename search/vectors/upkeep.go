package vectors

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
)

var (
	// perStep is about two seconds of work, which is the most that an interruption loses.
	perStep = db.Totals{Documents: 500, Length: 8000}
	// perQuery is as much of a kind as a query indexes itself before it answers.
	perQuery = db.Totals{Documents: 64, Length: 1500}
	// worthBackground is more than a query should usually have to index.
	worthBackground = db.Totals{Documents: 16, Length: 300}
)

// Pace says how much of the machine indexing may take.
type Pace int

// The paces.
const (
	// InBackground takes half the cores, and leaves the work to another process that is at it already.
	InBackground Pace = iota
	// WhileUserWaits takes all of them.
	WhileUserWaits
)

func (p Pace) threads() int {
	const most = 8
	if p == InBackground {
		return max(min(runtime.GOMAXPROCS(0), most)/2, 1)
	}
	return min(runtime.GOMAXPROCS(0), most)
}

func (x *Index) backgroundLock() *flock.Flock {
	return flock.New(filepath.Join(x.folder(), "indexing.lock"), flock.SetPermissions(0o600))
}

// CatchUp indexes all that is not indexed yet, in steps. It makes a damaged file anew. report may be nil.
func (x *Index) CatchUp(ctx context.Context, pace Pace, report func(done, total int)) error {
	setting, err := x.Setting()
	if err != nil {
		return err
	}

	lock := x.backgroundLock()
	defer lock.Close()
	if isOurs, err := lock.TryLock(); err != nil || (!isOurs && pace == InBackground) {
		return err
	}

	err = x.removeFilesBut(x.path(setting))
	if err == nil {
		err = x.advanceToEnd(ctx, pace, report)
	}

	switch {
	case err == nil:
		x.endPause()
	case ctx.Err() == nil && !errors.Is(err, ErrOff):
		x.pause()
	}
	return err
}

func (x *Index) advanceToEnd(ctx context.Context, pace Pace, report func(done, total int)) error {
	mayRemake := true
	for total := 0; ; {
		// The user may have switched off, or to another model.
		setting, err := x.Setting()
		if err != nil {
			return err
		}

		waiting, err := x.advance(ctx, setting, pace)
		switch {
		case errors.Is(err, errOvertaken):
			continue
		case isDamage(err) && !errors.Is(err, db.ErrDamaged) && mayRemake:
			mayRemake = false
			if err := x.removeFilesBut(""); err != nil {
				return err
			}
			continue
		case err != nil || waiting == 0:
			return err
		}

		total = max(total, waiting)
		if report != nil {
			report(total-waiting, total)
		}
	}
}

// advance does one step, and returns how many words were waiting before it.
func (x *Index) advance(ctx context.Context, setting Setting, pace Pace) (waiting int, err error) {
	f, s, err := x.begin(ctx, setting, func(r *db.Reader, s *step) error {
		// Memories come first, and episodes last: they are most of the work, and gain the least.
		for _, kind := range db.SearchableKinds() {
			if s.backlog[kind].Documents > 0 {
				return s.take(r, kind, perStep)
			}
		}

		s.dropsSpare = true
		return nil
	})
	if err != nil {
		return 0, err
	}
	defer f.close()

	if len(s.added) > 0 {
		setting.ForBulk = true
		model, err := x.Model(setting)
		if err != nil {
			return 0, err
		}
		if err := s.embed(ctx, f, model, pace.threads()); err != nil {
			return 0, err
		}
	}
	return s.waiting().Length + s.waiting().Documents, f.save(ctx, s)
}

// begin opens the file and plans a step, which fill may add to. The caller closes the file.
func (x *Index) begin(
	ctx context.Context,
	setting Setting,
	fill func(*db.Reader, *step) error,
) (f *file, s *step, err error) {
	// The file is opened first, so that it cannot be ahead of the snapshot.
	if f, err = openFile(ctx, x.path(setting)); err != nil {
		return nil, nil, x.noteDamage(err)
	}

	err = x.store.View(ctx, func(r *db.Reader) (err error) {
		s, err = plan(r, f.progress)
		if err != nil || fill == nil {
			return err
		}
		return fill(r, s)
	})
	if err != nil {
		f.close()
		return nil, nil, err
	}
	return f, s, nil
}

func (x *Index) noteDamage(err error) error {
	if isDamage(err) {
		x.metDamage.Store(true)
		return errDamaged
	}
	return err
}

// IsDue reports whether a background process should be started to call CatchUp. If the file has been found
// damaged, it removes it first. While search by meaning is off, it costs one look at the disk.
func (x *Index) IsDue(ctx context.Context) bool {
	setting, err := x.Setting()
	if err != nil || x.store.ReadOnly() || !fspath.Exists(setting.Folder) || x.isPaused() {
		return false
	}

	lock := x.backgroundLock()
	isFree, _ := lock.TryLock() // a lock that cannot be had would stop the background process too
	lock.Close()
	if !isFree {
		return false
	}

	if x.metDamage.Swap(false) && x.removeFilesBut("") != nil {
		return false
	}
	f, s, err := x.begin(ctx, setting, nil)
	if err != nil {
		return isDamage(err)
	}
	f.close()
	return s.waiting().Exceeds(worthBackground)
}

// Sweep wipes the vectors of all texts that the store no longer holds. A purge needs that, since much of a text can
// be worked out from its vector. It needs no model.
func (x *Index) Sweep(ctx context.Context) error {
	setting, err := x.Setting()
	if err == nil {
		err = x.removeFilesBut(x.path(setting))
	}

	for err == nil {
		err = x.sweepOnce(ctx, setting)
		if !errors.Is(err, errOvertaken) {
			break
		}
		err = nil
	}

	if err != nil { // what cannot be swept can be made anew
		return x.removeFilesBut("")
	}
	return nil
}

func (x *Index) sweepOnce(ctx context.Context, setting Setting) error {
	f, s, err := x.begin(ctx, setting, nil)
	if err != nil {
		return err
	}
	defer f.close()

	s.dropsSpare = true
	return f.save(ctx, s)
}

// State says how much of the store is indexed. A document is a record, or one part of a long episode.
type State struct {
	Documents int   `json:"documents"`
	Indexed   int   `json:"indexed"`
	Bytes     int64 `json:"bytes"`
}

// State reads the whole file, and so returns an error for any damage.
func (x *Index) State(ctx context.Context, setting Setting) (state State, err error) {
	err = x.store.View(ctx, func(r *db.Reader) error {
		all, err := r.AllAddedSince(db.Mark{})
		state.Documents = all.Documents
		return err
	})
	if err != nil {
		return state, err
	}

	f, s, err := x.begin(ctx, setting, nil)
	if err != nil {
		return state, err
	}
	defer f.close()

	if err := f.verify(ctx); err != nil {
		return state, x.noteDamage(err)
	}
	if info, err := os.Stat(f.path); err == nil {
		state.Bytes = info.Size()
	}
	state.Indexed = max(state.Documents-s.waiting().Documents, 0)
	return state, nil
}

// DropIfDamaged removes a damaged file, so that it is made anew.
func (x *Index) DropIfDamaged(ctx context.Context, setting Setting) (dropped bool, err error) {
	if _, err := x.State(ctx, setting); !errors.Is(err, errDamaged) {
		return false, err
	}

	x.metDamage.Store(false)
	x.endPause()
	return true, x.removeFilesBut("")
}
