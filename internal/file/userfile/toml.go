package userfile

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent-kernel/internal/config/tomlfile"
)

// DecodeTOML parses the file.
func (f *File) DecodeTOML(into any) error {
	if err := tomlfile.CheckLimits([]byte(f.text)); err != nil {
		return f.refuse("cannot be read (%v)", err)
	}

	err := toml.Unmarshal([]byte(f.text), into)
	if position, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, _ := position.Position()
		return f.refuse("is not valid TOML (line %d: %s)", row, strings.TrimPrefix(err.Error(), "toml: "))
	}

	if err != nil {
		return f.refuse("is not valid TOML (%s)", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

// PutTable makes body, the text of one TOML table, the content of a block at the end of the file.
func (f *File) PutTable(b Block, table Path, body string) error {
	return f.editTable(b, table, func() error { return f.PutBlock(b, body) })
}

// RemoveTable is the inverse of PutTable.
func (f *File) RemoveTable(b Block, table Path) error {
	return f.editTable(b, table, func() error { return f.RemoveBlock(b) })
}

// editTable runs an edit, and refuses it unless all outside the table means what it did.
func (f *File) editTable(b Block, table Path, edit func() error) error {
	var before, after map[string]any
	if err := f.DecodeTOML(&before); err != nil {
		return err
	}
	if err := f.evictOtherTables(b, table); err != nil {
		return err
	}
	if err := edit(); err != nil {
		return err
	}
	if f.DecodeTOML(&after) != nil || !sameOutside(before, after, table) {
		return f.refuse("is laid out so that [%s] cannot be changed alone", strings.Join(table, "."))
	}

	return nil
}

// evictOtherTables moves tables that are not ours from the block to below it.
// A program that adds a table puts it above the file's last comment, which is our end marker.
func (f *File) evictOtherTables(b Block, table Path) error {
	blocks, err := f.blocks(b)
	if err != nil || len(blocks) == 0 {
		return err
	}

	at := blocks[0]
	var ours, others, pending string
	inOther := false

	for l := range strings.Lines(f.text[at.bodyStart:at.bodyEnd]) {
		trimmed := strings.Trim(l, whiteSpace)
		pending += l
		if trimmed == "" || trimmed[0] == '#' {
			continue // these go with the line below
		}

		var header map[string]any
		if trimmed[0] == '[' && toml.Unmarshal([]byte(trimmed), &header) == nil {
			inOther = tableAt(header, table) == nil
		}

		if inOther {
			others += pending
		} else {
			ours += pending
		}
		pending = ""
	}

	if others != "" {
		marker := strings.TrimRight(f.text[at.bodyEnd:at.end], "\r\n") + f.lineEnding()
		f.set(f.text[:at.bodyStart]+ours+marker+others+pending+f.text[at.end:], Update)
	}
	return nil
}

func tableAt(document map[string]any, path Path) map[string]any {
	for _, key := range path {
		document, _ = document[key].(map[string]any)
	}
	return document
}

func sameOutside(a, b map[string]any, table Path) bool {
	for _, document := range []map[string]any{a, b} {
		for path := table; len(path) > 0; path = path.parent() {
			if slices.Equal(path, table) || len(tableAt(document, path)) == 0 {
				delete(tableAt(document, path.parent()), path[len(path)-1])
			}
		}
	}
	return len(a)+len(b) == 0 || reflect.DeepEqual(a, b)
}
