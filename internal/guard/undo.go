package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/guard/discarded"
	"agent-kernel/internal/guard/own"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// keepCopy copies the uncommitted work that the event's tool is about to throw away.
func keepCopy(call *session.Call, checkout *kernel.Checkout, paths []string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), own.HoldsSecrets)
	if len(paths) == 0 {
		return nil
	}

	d := discarded.Discard{At: call.Now.UTC(), Root: rootOf(checkout), By: string(call.Event.Host)}
	return discarded.Shelf(call.Options.Home).Keep(&d, paths)
}

// DropOldCopies is the step that removes the copies whose week is over.
func DropOldCopies(call *session.Call) { discarded.Shelf(call.Options.Home).DropOld(call.Now.UTC()) }

func rootOf(checkout *kernel.Checkout) string { return cmp.Or(checkout.Repository.Root, checkout.Dir) }

// Discards lists the copies that are kept for the working folder's checkout, the latest first.
func Discards(options kernel.Options) []discarded.Discard {
	return discarded.Shelf(options.Home).List(rootOf(kernel.CheckoutAt(options.Dir)))
}

// Undone is a discard that was given back.
type Undone struct {
	discarded.Discard
	// Restored has the files that were written, from the top of the checkout.
	Restored []string `json:"restored"`
	// ReplacedID is the id of the copy of what they held just before, if any was there.
	ReplacedID string `json:"replacedId,omitempty"`
}

// byUndo marks a copy that an undo made.
const byUndo = "guard undo"

// Undo gives back the files of a discard: the one whose id starts with part, or without that the latest that has
// taken effect. What it overwrites is copied first.
func Undo(options kernel.Options, part string) (Undone, error) {
	shelf := discarded.Shelf(options.Home)
	chosen := slices.DeleteFunc(Discards(options), func(d discarded.Discard) bool {
		if part == "" {
			return d.By == byUndo || len(shelf.Differing(d)) == 0
		}
		return !strings.HasPrefix(d.ID, part)
	})

	switch {
	case len(chosen) == 0 && part == "":
		return Undone{}, fault.Invalid("nothing that was discarded in this checkout in the last week is missing")
	case len(chosen) == 0:
		return Undone{}, fault.Invalidf("this checkout has no copy %q: `agent-kernel guard undo --list` shows them", part)
	case len(chosen) > 1 && part != "":
		return Undone{}, fault.Invalidf("%d copies have an id that starts with %q", len(chosen), part)
	}

	undone := Undone{Discard: chosen[0], Restored: []string{}}
	paths := shelf.Differing(undone.Discard)

	replaced := discarded.Discard{At: options.Clock().UTC(), Root: undone.Root, By: byUndo}
	if err := shelf.Keep(&replaced, paths); err != nil {
		return Undone{}, err
	}
	undone.ReplacedID = replaced.ID

	for _, path := range paths {
		relative, _ := filepath.Rel(undone.Root, path) // it was joined from the two
		undone.Restored = append(undone.Restored, filepath.ToSlash(relative))
	}
	return undone, shelf.Restore(undone.Discard, paths)
}
