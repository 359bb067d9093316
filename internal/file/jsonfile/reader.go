package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"agent-kernel/internal/file/textfile"
)

const lookaheadBytes = 1 << 20

// Reader streams the values of one file. Faults in the content are of type *Error.
type Reader struct {
	window  *window
	decoder *decoder
	file    *os.File
	depth   int
}

// Open starts reading a regular file. Close it when done.
func Open(path string) (*Reader, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe must not wait
	if err != nil {
		return nil, err
	}

	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &Error{Position{File: path}, errors.New("this is not a regular file")}
	}
	if err != nil {
		file.Close()
		return nil, err
	}

	r := NewReader(path, file)
	r.file = file
	r.window.chunk = int(min(info.Size()+1, chunkBytes)) // most files are one small record
	return r, nil
}

// NewReader reads from a stream, which errors call name.
func NewReader(name string, from io.Reader) *Reader {
	w := &window{from: textfile.NewReader(from), chunk: chunkBytes, position: Position{name, 1, 1}}
	return &Reader{window: w, decoder: w.decodeAt(0)}
}

// newTextReader reads UTF-8 that is already in memory.
func newTextReader(text []byte) *Reader {
	w := &window{text: text, err: io.EOF, position: Position{"JSON", 1, 1}}
	return &Reader{window: w, decoder: w.decodeAt(0)}
}

// Parse reads a text that holds exactly one value.
func Parse(text string) (Value, error) { return newTextReader([]byte(text)).Document() }

// Close closes the file that Open opened.
func (r *Reader) Close() error { return r.file.Close() }

// Offset returns how many bytes of UTF-8 have been read.
func (r *Reader) Offset() int64 { return r.window.mark }

// Depth returns how many calls of Each are under way.
func (r *Reader) Depth() int { return r.depth }

// Position returns where the reader stands: after Peek, at the start of a value.
func (r *Reader) Position() Position { return r.window.position }

// More reports whether another top-level value follows. Commas may part them.
func (r *Reader) More() (bool, error) {
	w := r.window
	next := w.skipSpace(w.mark)
	text, err := w.peek(next, 1)

	restart := err == nil && text[0] == ','
	if restart {
		next = w.skipSpace(next + 1)
		_, err = w.peek(next, 1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return false, r.place(err)
	}

	// The decoder must not be left behind the window, and would refuse the comma.
	if restart || next > r.decoder.offset()+int64(len(r.decoder.UnreadBuffer())) {
		r.decoder = w.decodeAt(next)
	}
	w.moveTo(next)
	return err == nil, nil
}

// Peek returns the kind of the next value.
func (r *Reader) Peek() (Kind, error) {
	token := r.decoder.PeekKind()
	if token == noToken {
		_, err := r.decoder.ReadToken()
		return Null, r.place(err)
	}

	unread := r.decoder.UnreadBuffer()
	before := len(unread) - len(bytes.TrimLeft(unread, " \t\r\n,:"))
	r.window.moveTo(r.decoder.offset() + int64(before))
	return kindOf(token), nil
}

// Value reads the next value whole.
func (r *Reader) Value() (Value, error) {
	if _, err := r.Peek(); err != nil {
		return Value{}, err
	}

	r.decoder.items = 0
	r.decoder.repaired = false
	v, err := r.decoder.value(0)
	if err != nil {
		return Value{}, r.place(err)
	}

	r.window.moveTo(r.decoder.offset())
	return v, nil
}

// Repaired reports whether the last Value had half a surrogate pair, which became U+FFFD.
func (r *Reader) Repaired() bool { return r.decoder.repaired }

// Empty returns the error for a file that has no value.
func (r *Reader) Empty() error { return &Error{r.Position(), errors.New("the file is empty")} }

// Document reads a file that holds exactly one value.
func (r *Reader) Document() (Value, error) {
	more, err := r.More()
	if err != nil {
		return Value{}, err
	}
	if !more {
		return Value{}, r.Empty()
	}

	v, err := r.Value()
	if err != nil {
		return v, err
	}

	more, err = r.More()
	if more {
		cause := errors.New("more text follows the end of the document")
		err = &Error{r.Position(), r.window.explain(r.Offset(), cause)}
	}
	return v, err
}

// Each streams the array or object that comes next. visit must read one value; key is "" in an array.
func (r *Reader) Each(visit func(key string) error) error {
	kind, err := r.Peek()
	if err != nil {
		return err
	}
	if kind.Scalar() {
		return &Error{r.Position(), fmt.Errorf("expected a list or an object, found %s", kind)}
	}

	var visitErr error // it is the caller's own, and is not placed
	r.depth++
	err = r.decoder.each(kind, r.depth-1, func(key string) error {
		visitErr = visit(key)
		return visitErr
	})
	r.depth--
	if visitErr != nil {
		return visitErr
	}
	if err != nil {
		return r.place(err)
	}

	r.window.moveTo(r.decoder.offset())
	return nil
}

// PeekMembers shows visit the members of the object that Peek found, until it returns false, without reading them.
// It looks about a mebibyte ahead. A fault ends it silently: reading will meet that again.
func (r *Reader) PeekMembers(visit func(key string, kind Kind) bool) {
	text := io.LimitReader(&standardText{window: r.window, offset: r.Offset()}, lookaheadBytes)
	ahead := newDecoder(text, r.Offset())

	_ = ahead.each(Object, 0, func(key string) error {
		token := ahead.PeekKind()
		if token == noToken || !visit(key, kindOf(token)) {
			return io.EOF
		}
		return ahead.SkipValue()
	})
}

// NextLineOpensObject reports whether the line after this one, if it is near, starts with an object.
func (r *Reader) NextLineOpensObject() bool {
	_, rest, _ := bytes.Cut(r.window.rest(r.Offset()), []byte("\n"))
	return bytes.HasPrefix(rest, []byte("{"))
}

// SkipToNextLine recovers from a fault in JSON Lines: it moves to the next line that starts an object, and reports
// whether there is one.
func (r *Reader) SkipToNextLine() bool {
	w := r.window
	for {
		text, err := w.peek(w.mark, len("\n{"))
		if err != nil {
			return false
		}

		if i := bytes.Index(text, []byte("\n{")); i >= 0 {
			w.moveTo(w.mark + int64(i) + 1)
			r.decoder = w.decodeAt(w.mark)
			return true
		}
		w.moveTo(w.end() - 1) // the last byte may be the line feed
	}
}
