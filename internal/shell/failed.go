package shell

import "slices"

// A Moment is a place in the order in which a walker has followed statements.
type Moment int

// Now returns the moment of the command that is being followed.
func (w *Walker) Now() Moment { return w.now }

// HasFailed reports whether the present command runs only if something failed that includes the command at a moment,
// as b does in `a || b` and in `if ! a; then b; fi`.
func (w *Walker) HasFailed(at Moment) bool {
	return slices.ContainsFunc(w.failed, func(span [2]Moment) bool { return span[0] < at && at <= span[1] })
}

// assumeFailed takes what was followed between two moments to have failed, until done is called.
func (w *Walker) assumeFailed(span [2]Moment) (done func()) {
	outer := w.failed
	w.failed = append(slices.Clip(outer), span)
	return func() { w.failed = outer }
}
