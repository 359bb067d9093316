package jsonfile

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

const chunkBytes = 256 << 10

// window holds the part of a file that may be looked at again: to place a fault, to look ahead, or to go on after
// a broken line. Offsets count the bytes of UTF-8 from the start of the file.
type window struct {
	from  io.Reader
	chunk int   // the least that is read at a time
	err   error // why from gives no more; io.EOF at its end

	text  []byte
	start int64 // the offset of text[0]

	mark     int64    // nothing before it is needed any more
	position Position // of mark
}

// end returns the offset after the last byte that has been read.
func (w *window) end() int64 { return w.start + int64(len(w.text)) }

// rest returns what has been read from offset on. It is good until the window grows.
func (w *window) rest(offset int64) []byte { return w.text[offset-w.start:] }

// peek is rest, but first reads until there are size bytes. With fewer, it also says why.
func (w *window) peek(offset int64, size int) ([]byte, error) {
	for w.end() < offset+int64(size) {
		if err := w.grow(); err != nil {
			return w.rest(offset), err
		}
	}
	return w.rest(offset), nil
}

// grow drops the text before the mark, and reads more.
func (w *window) grow() error {
	if w.err != nil {
		return w.err
	}
	kept := w.rest(w.mark)
	if len(kept) > MaxBytes {
		return errTooLarge
	}

	// Doubling keeps a long record from being copied once for each chunk.
	size := min(len(kept)+max(w.chunk, len(kept)), MaxBytes+1)
	text := w.text
	if cap(text) < size {
		text = make([]byte, size)
	}
	text = text[:size]
	copy(text, kept)

	read, err := io.ReadFull(w.from, text[len(kept):])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	w.text = text[:len(kept)+read]
	w.start = w.mark
	w.err = err
	return nil
}

// moveTo gives up the text before offset.
func (w *window) moveTo(offset int64) {
	w.position = w.positionAt(offset)
	w.mark = offset
}

// positionAt returns the line and column of an offset at or after the mark.
func (w *window) positionAt(offset int64) Position {
	at := w.position
	passed := w.rest(w.mark)[:max(offset-w.mark, 0)]

	if lines := bytes.Count(passed, []byte("\n")); lines > 0 {
		at.Line += lines
		at.Column = 1
		passed = passed[bytes.LastIndexByte(passed, '\n')+1:]
	}

	// Counting first bytes stays right when the mark falls inside a character.
	for _, c := range passed {
		if utf8.RuneStart(c) {
			at.Column++
		}
	}
	return at
}
