package jsonfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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

// contentError is a fault in valid JSON, whose line is not yet known.
type contentError struct {
	offset int64
	cause  error
}

func (e *contentError) Error() string { return e.cause.Error() }

var errCutOff = errors.New("the file is cut off: it ends in the middle of a value")

func notUTF8(c byte) error { return fmt.Errorf("byte 0x%02X is not UTF-8: save the file as UTF-8", c) }

// place turns a decoder's error into an *Error. One from the disk stays as it is.
func (r *Reader) place(err error) error {
	w := r.window
	if content, ok := errors.AsType[*contentError](err); ok {
		return &Error{w.positionAt(content.offset), content.cause}
	}
	if errors.Is(err, errTooLarge) {
		return &Error{w.position, errTooLarge}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Error{w.positionAt(w.end()), errCutOff}
	}

	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	offset := max(r.decoder.base+syntax.ByteOffset, w.mark)
	return &Error{w.positionAt(offset), w.explain(offset, syntax.Err)}
}

// explain names the usual reasons for a syntax error at offset, of which jsontext tells only the character.
func (w *window) explain(offset int64, cause error) error {
	const enough = 8
	rest, _ := w.peek(offset, enough) // less will do
	text := string(rest[:min(len(rest), enough)])

	for _, usual := range []struct{ starts, advice string }{
		{"<<<<<<< ======= >>>>>>>", "this is a merge conflict marker: resolve the merge first"},
		{"```", "this is a Markdown code fence: remove the lines that start with ```"},
		{"\x1f\x8b PK\x03\x04", "the file is compressed: unpack it first"},
		{"' ‘ ’ “ ” „", "JSON puts text in straight double quotes"},
		{"NaN Infinity", "this is not a JSON value: JSON has no NaN or Infinity"},
		{"\x00", "found a zero byte: the file is damaged, or is not UTF-8, nor UTF-16 with a byte order mark"},
		{"/*", "this comment is never closed"},
		{"#", "a comment starts with //, not with #"},
		{"\u00a0", "this is a no-break space: replace it with a plain one"},
		{"\ufeff", "this is a byte order mark, as where two files were joined: remove it"},
		{"\x1a", "this is a DOS end-of-file byte: remove it"},
		{`\`, `a backslash starts no valid escape: write a backslash itself, as in a Windows path, as \\`},
	} {
		for start := range strings.SplitSeq(usual.starts, " ") {
			if strings.HasPrefix(text, start) {
				return errors.New(usual.advice)
			}
		}
	}
	return cause
}
