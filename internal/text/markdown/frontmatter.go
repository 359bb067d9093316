package markdown

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/file/jsonfile"
)

// CutFrontMatter splits Markdown after its front matter. front includes both --- lines, and is empty if there is none.
func CutFrontMatter(text string) (front, rest string) {
	end := 0
	for line := range strings.Lines(text) {
		isFirst := end == 0
		isRule := strings.TrimSpace(line) == "---" && strings.HasPrefix(line, "-")
		end += len(line)

		if isFirst && !isRule {
			break
		}
		if !isFirst && isRule {
			return text[:end], text[end:]
		}
	}

	return "", text
}

// Fields is a file's front matter. A key is found however it is cased or hyphenated.
type Fields struct{ jsonfile.Value }

// FoldKey returns the spelling by which keys are compared.
func FoldKey(key string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(key, func(r rune) bool {
		return strings.ContainsRune("_- ", r)
	}), ""))
}

func (f Fields) get(key string) jsonfile.Value {
	key = FoldKey(key)
	for _, field := range f.Items {
		if FoldKey(field.Key) == key {
			return field
		}
	}
	return jsonfile.Value{}
}

// String returns a field's text, or "". The items of a list are joined.
func (f Fields) String(key string) string {
	field := f.get(key)
	if field.Kind == jsonfile.Array {
		return strings.Join(f.List(key), ", ")
	}
	return strings.TrimSpace(field.Text)
}

// Bool returns a field that is true or false. One that is missing is false.
func (f Fields) Bool(key string) (bool, error) {
	field := f.get(key)
	word := strings.ToLower(strings.TrimSpace(field.Text))

	switch {
	case slices.Contains([]string{"true", "yes", "y", "on"}, word):
		return true, nil
	case field.Kind.Scalar() && slices.Contains([]string{"false", "no", "n", "off", ""}, word):
		return false, nil
	}
	return false, fmt.Errorf("%s is neither true nor false: write one of those", key)
}

// List returns the items of the named fields, each of which is a list or a text with commas.
func (f Fields) List(keys ...string) (items []string) {
	for _, key := range keys {
		field := f.get(key)
		items = append(items, SplitCommas(field.Text)...)
		for _, item := range field.Items {
			if text := strings.TrimSpace(item.Text); text != "" {
				items = append(items, text)
			}
		}
	}
	return items
}

// Globs returns the files that a rule file is about, by the key of any host.
func (f Fields) Globs() []string { return f.List("globs", "paths", "applyTo") }

// OnRequest reports whether the front matter tells a host to load the file only when it is asked for, or seems to fit.
func (f Fields) OnRequest() bool {
	if trigger := FoldKey(f.String("trigger")); trigger != "" {
		return trigger == "manual" || trigger == "modeldecision"
	}

	always, _ := f.Bool("alwaysApply") // what is unclear does not make a standing rule
	return !always && f.String("alwaysApply") != "" && len(f.Globs()) == 0
}

// OnRequestOnly words the condition of a file that is loaded on request.
func OnRequestOnly(topic string) string {
	return "Only on request (" + strings.TrimRight(strings.Join(strings.Fields(topic), " "), ".:") + ")"
}

// SplitCommas splits at the commas that are not within a glob's braces.
func SplitCommas(text string) (items []string) {
	depth := 0
	separates := func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth <= 0
	}

	for _, item := range strings.FieldsFunc(text, separates) {
		item = strings.Trim(item, " \t\n\"'")
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
