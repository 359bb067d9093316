package jsonfile

import (
	"bytes"
	"fmt"
)

// CheckLimits holds a text to MaxDepth and MaxItems before it goes to another parser, to which it leaves faults of syntax.
// Those parsers can take a hundred bytes for each one of such a text.
func CheckLimits(text []byte) error {
	depth, items := 0, 0
	skipThrough := func(end string) {
		_, text, _ = bytes.Cut(text, []byte(end))
	}
	for len(text) > 0 {
		c := text[0]
		switch text = text[1:]; {
		case c == '"':
			text = afterString(text)
		case c == '/' && bytes.HasPrefix(text, []byte("/")):
			skipThrough("\n")
		case c == '/' && bytes.HasPrefix(text, []byte("*")):
			text = text[1:]
			skipThrough("*/")
		case c == ']' || c == '}':
			depth--
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return tooDeep()
			}
			fallthrough
		case c == ',':
			if items++; items > MaxItems {
				return fmt.Errorf("it holds more than the limit of %d values", MaxItems)
			}
		}
	}
	return nil
}

// afterString returns what follows the string whose opening quote has been read.
func afterString(text []byte) []byte {
	for {
		inside, rest, closed := bytes.Cut(text, []byte(`"`))
		if backslashes := len(inside) - len(bytes.TrimRight(inside, `\`)); !closed || backslashes%2 == 0 {
			return rest
		}
		text = rest
	}
}
