package userfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
)

// encoding is a file's byte order mark, or nothing. Without one the bytes are taken
// as they are, so text in a legacy code page comes through untouched.
type encoding string

const (
	markedUTF8 encoding = "\xef\xbb\xbf"
	utf16LE    encoding = "\xff\xfe"
	utf16BE    encoding = "\xfe\xff"
)

func decode(data []byte) (text string, e encoding, err error) {
	for _, mark := range []encoding{markedUTF8, utf16LE, utf16BE} {
		if bytes.HasPrefix(data, []byte(mark)) {
			e = mark
		}
	}
	body := data[len(e):]
	text = string(body)
	if e == utf16LE || e == utf16BE {
		units := make([]uint16, len(body)/2)
		if _, err := binary.Decode(body, e.order(), units); err != nil {
			return "", e, err
		}
		text = string(utf16.Decode(units))
	}
	if strings.Contains(text, "\x00") || !bytes.Equal(e.encode(text), data) {
		return "", e, errors.New("is not UTF-8 text, nor UTF-16 with a byte order mark")
	}
	return text, e, nil
}

func (e encoding) order() binary.ByteOrder {
	if e == utf16BE {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (e encoding) encode(text string) []byte {
	if e != utf16LE && e != utf16BE {
		return []byte(string(e) + text)
	}
	data, _ := binary.Append([]byte(e), e.order(), utf16.Encode([]rune(text))) // fails only for types without a fixed size
	return data
}
