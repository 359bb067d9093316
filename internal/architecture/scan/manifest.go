package scan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"agent-kernel/internal/config/tomlfile"
	"agent-kernel/internal/file/jsonfile"
)

// maxManifestBytes limits the files that say how imports resolve, such as go.mod.
const maxManifestBytes = 4 << 20

// manifest returns the text of a file that says how imports resolve, and reports one that is there but cannot be read.
func (t *tree) manifest(file string) (text []byte, ok bool) {
	if _, readable := slices.BinarySearch(t.readable, file); !readable {
		return nil, false
	}
	data, skip := readFile(t.root, t.real(file), maxManifestBytes)
	if skip != "" {
		t.problem(file, 0, fmt.Sprintf("not read (%s), so imports that depend on it may not resolve", skip))
	}
	return decode(data), skip == ""
}

// readJSON returns null for a file that is missing, empty or broken, and reports a broken one.
func (t *tree) readJSON(file string) jsonfile.Value {
	text, _ := t.manifest(file)
	if len(bytes.TrimSpace(text)) == 0 {
		return jsonfile.Value{}
	}
	value, err := jsonfile.Parse(string(text))
	if fault := new(jsonfile.Error); errors.As(err, &fault) {
		t.problem(file, fault.At.Line, fault.Err.Error())
	}
	return value
}

// readTOML fills in what it can, and reports a broken file.
func (t *tree) readTOML(file string, into any) {
	text, _ := t.manifest(file)
	err := tomlfile.CheckLimits(text)
	if err == nil {
		err = toml.Unmarshal(text, into)
	}

	if fault := new(toml.DecodeError); errors.As(err, &fault) {
		line, _ := fault.Position()
		t.problem(file, line, fault.Error())
	} else if err != nil {
		t.problem(file, 0, err.Error())
	}
}

// member follows keys into JSON, and returns null where they end.
func member(value jsonfile.Value, keys ...string) jsonfile.Value {
	for _, key := range keys {
		value, _ = value.Get(key)
	}
	return value
}

// texts returns a string, or the strings in an array.
func texts(value jsonfile.Value) (list []string) {
	if value.Kind == jsonfile.String {
		return []string{value.Text}
	}
	for _, item := range value.Items {
		if item.Kind == jsonfile.String && value.Kind == jsonfile.Array {
			list = append(list, item.Text)
		}
	}
	return list
}
