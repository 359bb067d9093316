package jsonfile

import "io"

// Writer streams one indented document that may be too large to hold as a Value.
type Writer struct {
	to      io.Writer
	pending []byte
	open    []container
	err     error
}

type container struct {
	kind  Kind
	items int
}

// NewWriter returns a Writer. It buffers, and Close reports any failed write.
func NewWriter(to io.Writer) *Writer { return &Writer{to: to} }

// Begin opens an array or object. key names it if it stands in an object.
func (w *Writer) Begin(key string, kind Kind) {
	w.lead(key)
	w.pending = append(w.pending, brackets(kind)[0])
	w.open = append(w.open, container{kind: kind})
}

// Add writes a value into the open array or object.
func (w *Writer) Add(v Value) {
	w.lead(v.Key)
	w.pending = v.AppendIndented(w.pending, len(w.open))
	if len(w.pending) > 64<<10 {
		w.flush()
	}
}

// End closes the innermost array or object.
func (w *Writer) End() {
	last := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	if last.items > 0 {
		w.pending = appendLine(w.pending, len(w.open))
	}
	w.pending = append(w.pending, brackets(last.kind)[1])
}

// Close ends whatever is open, and the last line.
func (w *Writer) Close() error {
	for len(w.open) > 0 {
		w.End()
	}
	w.pending = append(w.pending, '\n')
	w.flush()
	return w.err
}

func (w *Writer) lead(key string) {
	if depth := len(w.open); depth > 0 {
		in := &w.open[depth-1]
		w.pending = appendLead(w.pending, in.kind, key, in.items, depth)
		in.items++
	}
}

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.to.Write(w.pending)
	}
	w.pending = w.pending[:0]
}
