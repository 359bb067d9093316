package architecture

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/file/jsonfile"
)

// Issue is a fault in a file. Path names the key, and is $ for the file as a whole.
// It is no textfile.Fault because its JSON keys, which scripts read, are other ones.
type Issue struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (i Issue) String() string { return i.Path + ": " + i.Message }

// Source says how a file was found.
type Source struct {
	File    string
	Missing bool
	// Issues make the file unusable. Lapses only fail its validation, and Warnings not even that.
	Issues, Lapses, Warnings []Issue
}

// Err is nil if the file can be used.
func (s Source) Err() error {
	if len(s.Issues) == 0 {
		return nil
	}
	message := s.File + " is invalid:"
	for _, issue := range s.Issues {
		message += "\n  " + issue.String()
	}
	return errors.New(message)
}

// Validation is the verdict on one file.
type Validation struct {
	OK       bool    `json:"ok"`
	Issues   []Issue `json:"issues"`
	Warnings []Issue `json:"warnings"`
}

// Validate is stricter than Err: the file must be there and complete.
func (s Source) Validate() Validation {
	issues := slices.Concat(s.Issues, s.Lapses)
	if s.Missing {
		issues = []Issue{{"$", s.File + " is missing"}}
	}
	warnings := slices.DeleteFunc(slices.Clone(s.Warnings), func(w Issue) bool { return slices.Contains(issues, w) })
	return Validation{OK: len(issues) == 0, Issues: orEmpty(issues), Warnings: orEmpty(warnings)}
}

// orEmpty makes a list print as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// read returns a file's one value. It reports false if the file is missing or is not JSON.
func (s *Source) read() (value jsonfile.Value, ok bool) {
	reader, err := jsonfile.Open(s.File)
	s.Missing = errors.Is(err, fs.ErrNotExist)
	if s.Missing {
		return value, false
	}

	if err == nil {
		defer reader.Close()
		value, err = reader.Document()
	}

	if err != nil {
		s.Issues = append(s.Issues, Issue{"$", "invalid JSON: " + err.Error()})
	}
	return value, err == nil
}

// field is a place in a file. Its methods store the value if it is there and sound, and otherwise note what is wrong.
type field struct {
	source  *Source
	path    string
	value   jsonfile.Value
	present bool
}

func (s *Source) top(value jsonfile.Value) field {
	return field{source: s, path: "$", value: value, present: true}
}

func (f field) key(name string) field {
	value, found := f.value.Get(name)
	return field{f.source, strings.TrimPrefix(f.path+"."+name, "$."), value, found && value.Kind != jsonfile.Null}
}

func (f field) refuse(format string, args ...any) {
	f.source.Issues = append(f.source.Issues, Issue{f.path, fmt.Sprintf(format, args...)})
}

func (f field) required() field {
	switch blank := f.value.Kind == jsonfile.String && strings.TrimSpace(f.value.Text) == ""; {
	case !f.present:
		f.refuse("is required")
	case blank || (f.value.Kind == jsonfile.Array && len(f.value.Items) == 0):
		f.refuse("must not be empty")
		f.present = false
	}
	return f
}

// expected marks a key that has a default, but that a complete file spells out.
func (f field) expected() field {
	if !f.present {
		f.source.Lapses = append(f.source.Lapses, Issue{f.path, "is missing"})
	}
	return f
}

// doubt notes a fault that the npm tool let through, and that changes what a check finds.
func (f field) doubt(message string) {
	f.source.Lapses = append(f.source.Lapses, Issue{f.path, message})
	f.source.Warnings = append(f.source.Warnings, Issue{f.path, message})
}

func (f field) is(kind jsonfile.Kind, what string) bool {
	if f.present && f.value.Kind != kind {
		f.refuse("must be %s", what)
	}
	return f.present && f.value.Kind == kind
}

// object warns of keys other than the known ones, since a misspelt rule would silently not apply.
func (f field) object(known string) bool {
	if !f.is(jsonfile.Object, "an object") {
		return false
	}

	for _, member := range f.value.Items {
		if known != "" && !slices.Contains(strings.Fields(known), member.Key) &&
			!strings.HasPrefix(member.Key, "$") && member.Key != "description" {
			f.source.Warnings = append(f.source.Warnings,
				Issue{f.key(member.Key).path, "is not a known key, and has no effect"})
		}
	}
	return true
}

func (f field) items() (items []field) {
	if f.is(jsonfile.Array, "an array") {
		for i, value := range f.value.Items {
			items = append(items, field{f.source, fmt.Sprintf("%s[%d]", f.path, i), value, true})
		}
	}
	return items
}

func (f field) text(into *string) {
	if f.is(jsonfile.String, "a string") {
		*into = f.value.Text
	}
}

func (f field) texts(into *[]string) {
	if f.present {
		*into = []string{}
	}
	for _, item := range f.items() {
		if item.required().is(jsonfile.String, "a string") {
			*into = append(*into, item.value.Text)
		}
	}
}

func (f field) boolean(into *bool) {
	if f.is(jsonfile.Bool, "true or false") {
		*into = f.value.Text == "true"
	}
}

// Numbers may stand in quotes, as the npm tool let them.
func (f field) number(sound func(float64) bool, what string) (float64, bool) {
	n, err := strconv.ParseFloat(f.value.Text, 64)
	ok := f.present && err == nil && sound(n)
	if f.present && !ok {
		f.refuse("must be %s", what)
	}
	return n, ok
}

func (f field) share(into *float64) {
	if n, ok := f.number(func(n float64) bool { return n >= 0 && n <= 1 }, "a number between 0 and 1"); ok {
		*into = n
	}
}

func (f field) count(into *int) {
	if n, ok := f.number(func(n float64) bool {
		return n >= 1 && n == math.Trunc(n)
	}, "a whole number, 1 or more"); ok {
		*into = int(min(n, math.MaxInt32))
	}
}

func (f field) version() {
	f.number(func(n float64) bool { return n == version }, strconv.Itoa(version))
}

func choose[T ~string](f field, into *T, among ...T) {
	if value := T(f.value.Text); f.value.Kind == jsonfile.String && slices.Contains(among, value) {
		*into = value
	} else if f.present {
		f.refuse("must be one of %q", among)
	}
}

func chooseSeveral[T ~string](f field, into *[]T, among ...T) {
	if f.present {
		*into = []T{}
	}
	for _, item := range f.items() {
		var value T
		choose(item, &value, among...)
		if value != "" {
			*into = append(*into, value)
		}
	}
}
