// Package config reads a project's settings file. Each feature decodes its own table, and gets its faults by line.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent-kernel/internal/config/tomlfile"
	"agent-kernel/internal/file/textfile"
)

// Name is the settings file, from the project's root.
const Name = ".agent-kernel/config.toml"

const maxBytes = 256 << 10

// MaxFaults is as many as one reader reports. Finding each one's line takes a pass over the file.
const MaxFaults = 50

// The tables at the top of the file.
const (
	GuardTable = "guard"
	GateTable  = "gate"
)

// File is the text of a TOML file, and its name in faults.
type File struct{ Name, Text string }

// Read returns a project's settings file. One that is missing is empty.
func Read(root string) (File, []textfile.Fault) {
	text, err := textfile.Read(filepath.Join(root, Name), maxBytes)
	if err == nil {
		err = tomlfile.CheckLimits([]byte(text))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return File{Name: Name}, []textfile.Fault{{File: Name, Cause: err.Error()}}
	}
	return File{Name, text}, nil
}

// Decode fills a struct that has a field for one table, and leaves the other tables to their own readers.
// Whatever came before a fault is kept, and all that stands beside an unknown key.
func (f File) Decode(table string, into any) (faults []textfile.Fault) {
	if f.Text == "" {
		return nil
	}

	err := toml.NewDecoder(strings.NewReader(f.Text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			if len(faults) == MaxFaults {
				break
			}

			// A key outside all known tables is reported once, to the guard.
			owner := e.Key()[0]
			if !slices.Contains([]string{GuardTable, GateTable, table}, owner) {
				owner = GuardTable
			}
			if owner == table {
				line, _ := e.Position()
				cause := "unknown key " + strings.Join(e.Key(), ".")
				faults = append(faults, textfile.Fault{File: f.Name, Line: line, Cause: cause})
			}
		}
	} else if err != nil {
		faults = append(faults, f.FaultOf(err))
	}

	return faults
}

// FaultOf places an error of the TOML decoder.
func (f File) FaultOf(err error) textfile.Fault {
	fault := textfile.Fault{File: f.Name, Cause: strings.TrimPrefix(err.Error(), "toml: ")}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, fault.Column = broken.Position()
		if lines := strings.Split(f.Text, "\n"); fault.Line >= 1 && fault.Line <= len(lines) &&
			strings.ContainsAny(lines[fault.Line-1], "\u00a0“”‘’") {
			fault.Cause += "; the line has a no-break space or curly quotes, as text from a web page does"
		}
	}
	return fault
}

// FaultAt places a fault at a dotted key, or at the nearest table above it that the file has.
func (f File) FaultAt(key, format string, args ...any) textfile.Fault {
	return textfile.Fault{File: f.Name, Line: f.lineOf(key), Cause: key + ": " + fmt.Sprintf(format, args...)}
}
