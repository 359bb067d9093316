package jsonfile

import (
	"errors"
	"fmt"
	"io"
)

// The limits on one value that is read whole, such as a record.
const (
	MaxBytes = 64 << 20
	MaxDepth = 100
	MaxItems = 1_000_000
)

var (
	errTooLarge = fmt.Errorf("this record is larger than the limit of %d MiB", MaxBytes>>20)
	errTooDeep  = fmt.Errorf("values are nested deeper than the limit of %d levels", MaxDepth)
	errTooMany  = fmt.Errorf("it holds more than the limit of %d values", MaxItems)
)

// SyntaxError is a fault in a text whose name the caller knows.
type SyntaxError Error

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.At.Line, e.At.Column, e.Err)
}

// CheckLimits holds a text to MaxDepth and MaxItems before it goes to another parser, which can take a hundred bytes
// for each one of such a text. A *SyntaxError is returned too, since what follows it cannot be counted.
func CheckLimits(text []byte) error {
	r := newTextReader(text)
	for items := 0; items <= MaxItems; {
		token, err := r.decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if fault, ok := errors.AsType[*Error](r.place(err)); ok {
			return (*SyntaxError)(fault)
		}

		depth := r.decoder.StackDepth()
		if depth > MaxDepth {
			return errTooDeep
		}

		container, tokens := r.decoder.StackIndex(depth)
		isKey := container == '{' && tokens%2 == 1
		if !isKey && token.Kind() != ']' && token.Kind() != '}' {
			items++
		}
	}

	return errTooMany
}
