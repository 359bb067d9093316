package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	chunkBytes     = 256 << 10
	lookaheadBytes = 1 << 20
)

// Position is a place in a file. Lines and columns count from 1, columns in characters.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is a fault in a file's content.
type Error struct {
	At  Position
	Err error
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Reader streams the values of one file. Faults in the content are of type *Error.
type Reader struct {
	p       parser
	from    io.Reader
	file    *os.File
	chunk   int
	dropped int64 // bytes before the window
	depth   int

	counted  int // how much of the window position takes in
	position Position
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
	r.file, r.chunk = file, int(min(info.Size()+4, chunkBytes))
	return r, nil
}

// NewReader reads from a stream, which errors call name.
func NewReader(name string, from io.Reader) *Reader {
	return &Reader{from: from, chunk: chunkBytes, position: Position{name, 1, 1}}
}

// Parse reads a text that holds exactly one value.
func Parse(text string) (Value, error) {
	return (&Reader{p: parser{src: text, final: true}, position: Position{"JSON", 1, 1}}).Document()
}

// Close closes the file that Open opened.
func (r *Reader) Close() error { return r.file.Close() }

// Offset returns how many bytes of UTF-8 have been read.
func (r *Reader) Offset() int64 { return r.dropped + int64(r.p.at) }

// Depth returns how many calls of Each are under way.
func (r *Reader) Depth() int { return r.depth }

// Position returns where the reader stands: after Peek, at the start of a value.
func (r *Reader) Position() Position {
	r.position, r.counted = r.positionAt(r.p.at), r.p.at
	return r.position
}

func (r *Reader) positionAt(offset int) Position {
	at, passed := r.position, r.p.src[r.counted:offset]
	if lines := strings.Count(passed, "\n"); lines > 0 {
		at.Line, at.Column = at.Line+lines, 1
		passed = passed[strings.LastIndexByte(passed, '\n')+1:]
	}
	at.Column += utf8.RuneCountInString(passed)
	return at
}

// fill drops what has been read from the window, and at least doubles the rest.
func (r *Reader) fill() error {
	first, rest := r.dropped == 0 && r.p.src == "", r.p.src[r.p.at:]
	if len(rest) > MaxBytes {
		return &Error{r.Position(), fmt.Errorf("this record is larger than the limit of %d MiB", MaxBytes>>20)}
	}
	window := make([]byte, min(len(rest)+max(r.chunk, len(rest)), MaxBytes+1))
	n, err := io.ReadFull(r.from, window[copy(window, rest):])
	final := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !final {
		return err
	}
	window = window[:len(rest)+n]
	if order, wide := utf16Order(window); first && wide {
		r.from = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Reader(io.MultiReader(bytes.NewReader(window), r.from))
		r.p.src, r.p.at, r.counted = " ", 1, 1 // so that this happens once
		return nil
	}
	r.Position()
	r.dropped += int64(r.p.at)
	if r.dropped <= 1 {
		window = bytes.TrimPrefix(window, []byte("\ufeff"))
	}
	r.p.src, r.p.at, r.p.final, r.counted = string(window), 0, final, 0
	return nil
}

// utf16Order recognises UTF-16 by its mark, or by the zero byte of a first character in ASCII.
func utf16Order(start []byte) (order unicode.Endianness, wide bool) {
	switch {
	case len(start) < 2:
		return order, false
	case start[0] == 0xff && start[1] == 0xfe, start[0] != 0 && start[1] == 0:
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, start[0] == 0xfe && start[1] == 0xff || start[0] == 0 && start[1] != 0
}

// attempt runs step, again with a larger window for as long as it runs out of text.
// A step that fails reads nothing.
func (r *Reader) attempt(step func() error) error {
	for {
		start := r.p.at
		err := step()
		if err == nil {
			return nil
		}
		short, failedAt := errors.Is(err, errShort), r.p.at
		if r.p.at = start; short && !r.p.final {
			if err := r.fill(); err != nil {
				return err
			}
			continue
		} else if short {
			failedAt = len(r.p.src)
		}
		return &Error{r.positionAt(failedAt), err}
	}
}

// More reports whether another top-level value follows. Commas may part them.
func (r *Reader) More() (more bool, err error) {
	err = r.attempt(func() error {
		c, err := r.p.next()
		if c == ',' {
			r.p.at++
			_, err = r.p.next()
		}
		if more = err == nil; r.p.final && errors.Is(err, errShort) {
			return nil
		}
		return err
	})
	return more, err
}

// Peek returns the kind of the next value.
func (r *Reader) Peek() (kind Kind, err error) {
	err = r.attempt(func() error {
		c, err := r.p.next()
		kind = kindStartingWith(c)
		return err
	})
	return kind, err
}

// Value reads the next value whole.
func (r *Reader) Value() (v Value, err error) {
	err = r.attempt(func() (err error) {
		r.p.items, r.p.repaired = 0, false
		v, err = r.p.value(0)
		return err
	})
	return v, err
}

// Repaired reports whether the last Value had half a surrogate pair, which became U+FFFD.
func (r *Reader) Repaired() bool { return r.p.repaired }

// Empty returns the error for a file that has no value.
func (r *Reader) Empty() error { return &Error{r.Position(), errors.New("the file is empty")} }

// Document reads a file that holds exactly one value.
func (r *Reader) Document() (Value, error) {
	if more, err := r.More(); err != nil {
		return Value{}, err
	} else if !more {
		return Value{}, r.Empty()
	}
	v, err := r.Value()
	if err != nil {
		return v, err
	}
	more, err := r.More()
	if more {
		err = &Error{r.Position(), errors.New("more text follows the end of the document")}
	}
	return v, err
}

// Each streams the array or object that comes next. visit must read one value;
// key is "" in an array.
func (r *Reader) Each(visit func(key string) error) error {
	kind, err := r.Peek()
	switch {
	case err != nil:
		return err
	case kind.Scalar():
		return &Error{r.Position(), fmt.Errorf("expected a list or an object, found %s", kind)}
	case r.depth >= MaxDepth:
		return &Error{r.Position(), tooDeep()}
	}
	r.p.at++
	r.depth++
	defer func() { r.depth-- }()
	for first := true; ; first = false {
		var key string
		var more bool
		if err := r.attempt(func() (err error) {
			key, more, err = r.p.lead(kind, first)
			return err
		}); err != nil || !more {
			return err
		}
		if err := visit(key); err != nil {
			return err
		}
	}
}

// PeekMembers shows visit the members of the object that Peek found, until it
// returns false, without reading them. It looks about a mebibyte ahead, and may
// start over. A fault ends it silently: reading will meet that again.
func (r *Reader) PeekMembers(visit func(key string, kind Kind) bool) {
	_ = r.attempt(func() error {
		ahead := parser{src: r.p.src[r.p.at:], at: 1, final: r.p.final}
		if len(ahead.src) > lookaheadBytes {
			ahead.src, ahead.final = ahead.src[:lookaheadBytes], true
		}
		err := ahead.members(visit)
		if !ahead.final && errors.Is(err, errShort) {
			return err
		}
		return nil
	})
}

func (p *parser) members(visit func(key string, kind Kind) bool) error {
	for first := true; ; first = false {
		key, more, err := p.lead(Object, first)
		if err != nil || !more {
			return err
		}
		if c, err := p.next(); err != nil || !visit(key, kindStartingWith(c)) {
			return err
		}
		if _, err := p.value(1); err != nil {
			return err
		}
	}
}

// NextLineOpensObject reports whether the line after this one, if it is near, starts with an object.
func (r *Reader) NextLineOpensObject() bool {
	_, rest, _ := strings.Cut(r.p.src[r.p.at:], "\n")
	return strings.HasPrefix(rest, "{")
}

// SkipToNextLine recovers from a fault in JSON Lines: it moves to the next line
// that starts an object, and reports whether there is one.
func (r *Reader) SkipToNextLine() bool {
	for {
		if i := strings.Index(r.p.src[r.p.at:], "\n{"); i >= 0 {
			r.p.at += i + 1
			return true
		}
		if strings.HasSuffix(r.p.src[r.p.at:], "\n") {
			r.p.at = len(r.p.src) - 1
		} else {
			r.p.at = len(r.p.src)
		}
		if r.p.final || r.fill() != nil {
			return false
		}
	}
}
