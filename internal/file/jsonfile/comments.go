package jsonfile

import (
	"bytes"
	"errors"
	"io"
)

// standardText reads a window as standard JSON: comments and trailing commas become spaces, so no offset changes.
type standardText struct {
	window *window
	offset int64

	blankUntil int64 // the end of the latest comment
	inString   bool
	escaped    bool // the byte before was a string's backslash
	opened     bool // no value has come since the last [ or {, so a comma trails nothing
}

// Read implements io.Reader.
func (s *standardText) Read(into []byte) (int, error) {
	text, err := s.window.peek(s.offset, 1)
	if err != nil {
		return 0, err
	}
	into = into[:copy(into, text)]

	for i := 0; i < len(into); i++ {
		if s.inString {
			i += s.passString(into[i:]) - 1
			continue
		}

		offset := s.offset + int64(i)
		if into[i] == '/' && offset >= s.blankUntil {
			s.blankUntil = s.window.skipComment(offset)
		}

		switch c := into[i]; {
		case offset < s.blankUntil, c == ',' && !s.opened && s.window.closesAt(offset+1):
			into[i] = ' '
		case c == '/':
			into = into[:i+1] // it starts no comment, so the decoder will stop here
		case !isSpace(c):
			s.inString = c == '"'
			s.opened = c == '[' || c == '{'
		}
	}

	s.offset += int64(len(into))
	return len(into), nil
}

// passString returns how many bytes of text belong to the string that is open.
func (s *standardText) passString(text []byte) int {
	for i, c := range text {
		switch {
		case s.escaped:
			s.escaped = false
		case c == '\\':
			s.escaped = true
		case c == '"':
			s.inString = false
			return i + 1
		}
	}
	return len(text)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// closesAt reports whether an array or object ends at offset, but for spacing and comments.
func (w *window) closesAt(offset int64) bool {
	text, err := w.peek(w.skipSpace(offset), 1)
	return err == nil && (text[0] == ']' || text[0] == '}')
}

// skipSpace returns the offset after any spacing and comments.
func (w *window) skipSpace(offset int64) int64 {
	for {
		text, err := w.peek(offset, 1)
		if err != nil {
			return offset
		}
		if isSpace(text[0]) {
			offset++
			continue
		}
		if text[0] != '/' {
			return offset
		}

		end := w.skipComment(offset)
		if end == offset {
			return offset
		}
		offset = end
	}
}

// skipComment returns the offset after the comment that starts at offset. If no whole comment does, it returns offset.
func (w *window) skipComment(offset int64) int64 {
	text, err := w.peek(offset, 2)
	if err != nil || (text[1] != '/' && text[1] != '*') {
		return offset
	}
	toLineEnd := text[1] == '/'

	for {
		body := w.rest(offset + 2)
		if toLineEnd {
			if length := bytes.IndexAny(body, "\r\n"); length >= 0 {
				return offset + int64(len("//")+length)
			}
		} else if length := bytes.Index(body, []byte("*/")); length >= 0 {
			return offset + int64(len("/**/")+length)
		}

		err := w.grow()
		if toLineEnd && errors.Is(err, io.EOF) {
			return w.end()
		}
		if err != nil {
			return offset
		}
	}
}
