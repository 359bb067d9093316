package userfile

import (
	"cmp"
	"strings"

	"github.com/tailscale/hujson"
)

// insert adds an item at the end of a container, after any comments there, laid out like its neighbours.
func (j *JSON) insert(path Path, kind hujson.Kind, key string, value any) error {
	wasBlank := isBlank(j.file.text)
	if wasBlank {
		j.file.begin()
		if err := j.write("{}" + j.file.lineEnding()); err != nil {
			return err
		}
	}

	container := j.find(path)
	text := j.file.text
	if container.Value.Kind() != kind {
		return j.file.refuse("has a value at %s that is not %s", path, map[hujson.Kind]string{
			'{': "an object",
			'[': "an array",
		}[kind])
	}

	items := itemsOf(container)
	closing := container.EndOffset - 1
	end := len(strings.TrimRight(text[:closing], whiteSpace))
	outer := indentAt(text, container.StartOffset)
	indent := outer + j.indentUnit()
	spread := j.isSpread(container)
	if len(items) > 0 && startsLine(text, items[len(items)-1].start) {
		indent = indentAt(text, items[len(items)-1].start)
	}

	added, err := j.encode(value, indent, spread)
	if err != nil {
		return err
	}
	if kind == '{' && spread {
		added = " " + added
	}
	if kind == '{' {
		added = string(hujson.String(key)) + ":" + added
	}
	if spread {
		added = j.file.lineEnding() + indent + added
	}

	if len(items) == 0 {
		if !wasBlank {
			j.file.ledger.keep(j.file.target, path.String(), text[end:closing])
		}
		return j.write(text[:end] + added + j.file.lineEnding() + outer + text[closing:])
	}

	last := items[len(items)-1].value
	if commaAfter(text, last) >= 0 {
		return j.write(text[:end] + added + "," + text[end:])
	}
	return j.write(text[:last.EndOffset] + "," + text[last.EndOffset:end] + added + text[end:])
}

// cut takes an item out of a container, with one comma and the white space before it. Comments around it stay.
func cut(text string, container *hujson.Value, key string) string {
	items := itemsOf(container)
	i := indexOf(items, key)
	gap := container.StartOffset + 1
	after := text[items[i].value.EndOffset:]
	if i > 0 {
		gap = commaAfter(text, items[i-1].value) + 1
	}

	before := text[:gap]
	between := text[gap:items[i].start]
	if comma := commaAfter(text, items[i].value); comma >= 0 {
		after = text[items[i].value.EndOffset:comma] + text[comma+1:]
	} else if i > 0 {
		before = text[:gap-1]
	}

	// A line comment keeps its ending, unless another follows.
	if trimmed := strings.TrimRight(between, whiteSpace); !endsInLineComment(trimmed) ||
		strings.HasPrefix(strings.TrimLeft(after, " \t\r"), "\n") {
		between = trimmed
	}
	return before + between + after
}

// commaAfter returns the offset of the comma that follows a value, or -1.
func commaAfter(text string, value *hujson.Value) int {
	if at := value.EndOffset + len(value.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

// endsInLineComment reads the white space and comments between two values.
func endsInLineComment(gap string) bool {
	for {
		_, rest, found := strings.Cut(gap, "/")
		if !found {
			return false
		}

		if comment, isBlock := strings.CutPrefix(rest, "*"); isBlock {
			_, gap, _ = strings.Cut(comment, "*/")
		} else {
			_, gap, found = strings.Cut(rest, "\n")
			if !found {
				return true
			}
		}
	}
}

// isSpread reports whether a new item in a container gets lines of its own.
func (j *JSON) isSpread(container *hujson.Value) bool {
	return len(itemsOf(container)) == 0 ||
		strings.Contains(j.file.text[container.StartOffset:container.EndOffset], "\n")
}

// indentUnit returns the file's step of indentation.
func (j *JSON) indentUnit() (unit string) {
	if items := itemsOf(&j.root); len(items) > 0 && startsLine(j.file.text, items[0].start) {
		unit = indentAt(j.file.text, items[0].start)
	}
	return cmp.Or(unit, "  ")
}

// indentAt returns the indentation of the line that holds an offset.
func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func startsLine(text string, offset int) bool {
	return strings.HasSuffix(strings.TrimRight(text[:offset], " \t"), "\n")
}
