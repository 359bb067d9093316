// Package lines reads lines of any length in bounded memory.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Line is one line of the input.
type Line struct {
	// Text has no line end or byte order mark. It is valid until the next line is read.
	Text []byte
	// Size counts the bytes that the line takes in the input.
	Size int64
	// Ended is false for a last line that no line feed follows.
	Ended bool
	// TooLong says that Text is left empty, because the line is past the limit.
	TooLong bool
}

// Reader splits its input at line feeds.
type Reader struct {
	in     *bufio.Reader
	limit  int64
	buffer []byte
}

// NewReader returns a reader that keeps lines of up to limit bytes.
func NewReader(in io.Reader, limit int64) *Reader {
	return &Reader{in: bufio.NewReaderSize(in, 64<<10), limit: limit}
}

// Next returns the next line, or io.EOF after the last.
func (r *Reader) Next() (line Line, err error) {
	r.buffer = r.buffer[:0]
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = r.in.ReadSlice('\n')
		line.Size += int64(len(piece))
		line.TooLong = line.Size > r.limit

		if !line.TooLong {
			if need := len(r.buffer) + len(piece); need > cap(r.buffer) {
				// By itself a large slice grows by a quarter at a time, and leaves four times its size behind.
				r.buffer = append(make([]byte, 0, min(max(2*int64(cap(r.buffer)), int64(need)), r.limit)), r.buffer...)
			}
			r.buffer = append(r.buffer, piece...)
		}
	}

	if err != nil && (line.Size == 0 || !errors.Is(err, io.EOF)) {
		return Line{}, err
	}

	line.Ended = err == nil
	if !line.TooLong {
		// Sizes must count the file's own bytes, so it cannot be decoded first: only UTF-8's mark is dropped.
		line.Text = bytes.TrimPrefix(bytes.TrimRight(r.buffer, "\r\n"), []byte("\uFEFF"))
	}
	return line, nil
}
