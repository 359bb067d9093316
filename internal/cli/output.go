package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"agent-kernel/internal/text/visible"
)

// printf writes a result. Control characters are made visible, so that stored text cannot drive the terminal.
func (c *call) printf(format string, args ...any) {
	_, _ = c.stdout.WriteString(harmless(fmt.Sprintf(format, args...))) // Flush reports a failure
}

// notify writes a line for the user to standard error.
func (c *call) notify(message string) {
	_ = c.stdout.Flush() // keeps the order on a terminal; a failure is reported by the last Flush
	fmt.Fprintln(c.options.Stderr, harmless(message))
}

func (c *call) wantsJSON() bool { return c.flags.Bool("json") }

// printJSON writes a result as indented JSON.
func (c *call) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}

	// The encoder lets DEL and the C1 controls through, and terminals obey some of those.
	_, err := c.stdout.WriteString(visible.ReplaceControls(encoded.String(), `\u%04x`))
	return err
}

func harmless(text string) string { return visible.Text(text) }

// brief returns text on one line, in at most limit characters and an ellipsis.
func brief(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		line = append(line, []rune(word)...)
		if len(line) > limit {
			return string(line[:limit]) + "…"
		}
	}

	return string(line)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(stream io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(stream)
}
