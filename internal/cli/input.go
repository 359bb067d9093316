package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"agent-kernel/internal/file/textfile"
)

// maxStatementBytes is far more than any memory needs, so that the kernel's limit in characters is the one that users
// meet.
const maxStatementBytes = 256 << 10

// givenText returns a command's text from a flag or from args. A lone "-" reads it from standard input.
func (c *call) givenText(flag string, args []string, limit int) (text string, given bool, err error) {
	switch {
	case c.flags.IsSet(flag) && len(args) > 0:
		return "", true, c.command.misuse("unexpected argument %q beside --%s; "+
			"put quotes around a value that has spaces",
			brief(args[0], 40), flag)
	case c.flags.IsSet(flag):
		text = c.flags.String(flag)
	case len(args) > 0:
		text = strings.Join(args, " ")
	default:
		return "", false, nil
	}

	if text == "-" {
		text, err = c.readInput(limit)
	}
	return text, true, err
}

// text is givenText for all arguments, falling back on standard input unless that is a terminal.
func (c *call) text(flag string, limit int) (string, error) {
	text, given, err := c.givenText(flag, c.args, limit)
	if given || isTerminal(c.options.Stdin) {
		return text, err
	}
	return c.readInput(limit)
}

// readInput reads standard input as UTF-8, or as UTF-16 if it is marked so.
func (c *call) readInput(limit int) (string, error) {
	tooLarge := fmt.Errorf("the input is larger than the limit of %s: pass only the part that matters",
		textfile.Size(int64(limit)))
	var raw strings.Builder
	size := c.inputFileSize()
	if size > int64(limit) {
		return "", tooLarge
	}

	raw.Grow(int(size))
	if _, err := io.Copy(&raw, io.LimitReader(c.options.Stdin, int64(limit)+1)); err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	if raw.Len() > limit {
		return "", tooLarge
	}
	return decode(raw.String())
}

// inputFileSize returns the size of standard input if that is a file, and otherwise 0.
func (c *call) inputFileSize() int64 {
	if file, ok := c.options.Stdin.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

func decode(raw string) (text string, err error) {
	if text, err = textfile.Decode(strings.NewReader(raw)); err != nil {
		return "", fmt.Errorf("decode UTF-16: %w", err)
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}
