package textfile

import "fmt"

// Fault is something wrong at a place in a file. Line and Column are 0 where they are not known.
type Fault struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Field is a path such as context.required[0].path, or empty.
	Field string `json:"field,omitempty"`
	Cause string `json:"cause"`
}

// Place returns file:line:column, as far as it is known.
func (f Fault) Place() string {
	switch {
	case f.Line == 0:
		return f.File
	case f.Column == 0:
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

func (f Fault) Error() string {
	if f.Field == "" {
		return f.Place() + ": " + f.Cause
	}
	return f.Place() + ": " + f.Field + ": " + f.Cause
}
