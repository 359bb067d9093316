package db

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"agent-kernel/internal/text/redact"
)

// column ties a table's column to a record's field.
type column struct {
	name  string
	field field
}

// field moves one value between a record and SQLite.
type field interface {
	// target is what Rows.Scan fills.
	target() any
	// value removes secrets from the field itself, and returns what to store.
	value(*redactor) (any, error)
}

func targets(columns []column, before ...any) []any {
	all := append(make([]any, 0, len(before)+len(columns)), before...)
	for _, c := range columns {
		all = append(all, c.field.target())
	}
	return all
}

// redactor removes secrets and remembers which rules did.
type redactor struct {
	patterns redact.Patterns
	rules    []string
}

func (s *redactor) text(text string) string {
	redacted, found := s.patterns.Text(strings.ToValidUTF8(text, "\uFFFD"))
	s.note(found)
	return redacted
}

func (s *redactor) json(raw []byte) []byte {
	redacted, found := s.patterns.JSON(raw)
	s.note(found)
	return redacted
}

func (s *redactor) note(found []redact.Finding) {
	for _, f := range found {
		s.rules = append(s.rules, f.Rule)
	}
}

// text is a string that a person or an agent wrote.
type text struct{ to *string }

func (f text) target() any { return f.to }
func (f text) value(s *redactor) (any, error) {
	*f.to = s.text(*f.to)
	return *f.to, nil
}

// exact is a value that is stored as it is: an id, a hash, a number or a time.
type exact[T any] struct{ to *T }

func plain[T any](to *T) field { return exact[T]{to} }

func (f exact[T]) target() any                  { return f.to }
func (f exact[T]) value(*redactor) (any, error) { return *f.to, nil }

// reference is the id of another row, NULL when empty.
type reference struct{ to *string }

func (f reference) target() any { return f }
func (f reference) Scan(stored any) error {
	*f.to, _ = stored.(string)
	return nil
}
func (f reference) value(*redactor) (any, error) {
	return sql.NullString{String: *f.to, Valid: *f.to != ""}, nil
}

// list is a JSON array of strings. Once stored or loaded it is never nil.
type list struct{ to *[]string }

func (f list) target() any { return f }
func (f list) Scan(stored any) error {
	if stored == "[]" {
		*f.to = []string{}
		return nil
	}
	return decodeColumn(stored, f.to)
}
func (f list) value(s *redactor) (any, error) {
	redacted := make([]string, len(*f.to))
	for i, item := range *f.to {
		redacted[i] = s.text(item)
	}
	*f.to = redacted
	return jsonList(redacted), nil
}

// object is any other value that is stored as JSON.
type object[T any] struct{ to *T }

func asJSON[T any](to *T) field { return object[T]{to} }

func (f object[T]) target() any { return f }
func (f object[T]) Scan(stored any) error {
	if stored == "null" {
		return nil
	}
	return decodeColumn(stored, f.to)
}
func (f object[T]) value(s *redactor) (any, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(f.to); err != nil {
		return nil, err
	}

	raw := strings.TrimSuffix(encoded.String(), "\n")
	redacted := string(s.json([]byte(raw)))
	if redacted == raw {
		return raw, nil
	}
	return redacted, f.Scan(redacted)
}

// carried is JSON that only import and export understand, or nothing.
type carried struct{ to *string }

func (f carried) target() any { return f.to }
func (f carried) value(s *redactor) (any, error) {
	if *f.to != "" {
		*f.to = string(s.json([]byte(*f.to)))
	}
	return *f.to, nil
}

func decodeColumn(stored, into any) error {
	encoded, ok := stored.(string)
	if !ok {
		return fmt.Errorf("expected JSON text, found %T", stored)
	}
	return json.Unmarshal([]byte(encoded), into)
}
