package userfile

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"

	"agent-kernel/internal/file/textfile"
)

// encoding is how a file is saved, and will be saved again.
type encoding uint8

const (
	unmarked encoding = iota // the bytes are taken as they are, so text in a legacy code page comes through untouched
	markedUTF8
	utf16LE
	utf16BE
)

// decode returns a file's text, and the encoding that gives the same bytes back. An exact undo needs one.
func decode(data []byte) (string, encoding, error) {
	decoded := textfile.DecodeBytes(data)
	text := string(decoded)

	for _, e := range []encoding{unmarked, markedUTF8, utf16LE, utf16BE} {
		if bytes.Equal(e.encode(text), data) && !bytes.Contains(decoded, []byte{0}) {
			return text, e, nil
		}
	}
	return "", unmarked, errors.New("is not UTF-8 text, nor UTF-16 with a byte order mark")
}

func (e encoding) encode(text string) []byte {
	order := unicode.LittleEndian
	switch e {
	case unmarked:
		return []byte(text)
	case markedUTF8:
		return []byte("\ufeff" + text)
	case utf16BE:
		order = unicode.BigEndian
	}

	// It replaces what it cannot encode.
	data, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	return data
}
