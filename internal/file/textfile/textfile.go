// Package textfile reads small text files as editors save them.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is the error for a file past the caller's limit.
var ErrTooLarge = errors.New("it is too large")

// Read reads a regular file of at most limit bytes.
func Read(path string, limit int64) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	} else if info.Size() > limit {
		return "", fmt.Errorf("%w: the limit is %s", ErrTooLarge, Size(limit))
	}

	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Decode(io.LimitReader(file, limit))
}

// Start returns up to limit bytes of a regular file as they are, and nothing of one that cannot be read.
func Start(path string, limit int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}

	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(start)
}

// Size spells a size in whole KiB or MiB.
func Size(bytes int64) string {
	if bytes >= 1<<20 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d KiB", bytes>>10)
}

// Decode reads UTF-8, or what a byte order mark announces, and drops the mark.
func Decode(from io.Reader) (string, error) {
	text, err := io.ReadAll(NewReader(from))
	return string(text), err
}

// NewReader is Decode for a stream.
func NewReader(from io.Reader) io.Reader {
	return transform.NewReader(from, unicode.BOMOverride(transform.Nop))
}

// DecodeBytes is Decode for text in memory. Without a mark it returns data itself, and copies nothing.
func DecodeBytes(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xef { // every mark starts with 0xEF, 0xFE or 0xFF
		return data
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

// Check refuses what Decode returned for a file in another encoding, such as Windows-1252. Nothing says which, so
// none is guessed.
func Check(text string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark: save it as UTF-8")
	}
	return nil
}

// PlainLines ends every line with a line feed alone.
func PlainLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
