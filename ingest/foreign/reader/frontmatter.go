package reader

import (
	"errors"
	"fmt"
	"strings"

	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/markdown/commonmark"
)

const maxTextBytes = 16 << 20

func readText(file string) (string, error) {
	text, err := textfile.Read(file, maxTextBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB: split it", file, maxTextBytes>>20)
	}
	if err == nil {
		err = textfile.Check(text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}

	return textfile.PlainLines(text), nil
}

// frontMatter takes every block of front matter off a text. The first block's fields win.
func frontMatter(text string) (all markdown.Fields, rest string, err error) {
	for rest = text; ; {
		start := strings.TrimLeft(rest, " \t\n")
		fields, after, err := commonmark.Parser{}.FrontMatter(start)
		if err != nil || len(after) == len(start) {
			return all, rest, err
		}

		all.Items = append(all.Items, fields.Items...)
		rest = after
	}
}

// skipFile passes over a file whose front matter cannot be read, since that may say when its rules apply.
func skipFile(to foreign.Sink, file string, cause error) error {
	return to.Add(foreign.Item{At: file, Skip: file + ": " + cause.Error()})
}
