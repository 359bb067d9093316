// Package sqltext finds the statements of an SQL script that destroy data. Strings, quoted names and comments are not
// read as SQL.
package sqltext

import (
	"slices"
	"strings"
)

// A Loss is a way in which a statement destroys data.
type Loss int

// The losses.
const (
	None Loss = iota
	Drop
	Truncate
	DeleteAll
	UpdateAll
	DropIndex // no data is lost, but it may take long to build again
)

// A Statement is one that destroys data.
type Statement struct {
	Loss Loss
	Text string
}

// Destructive returns the statements that destroy data and are not rolled back.
// With mysql, a backslash escapes in strings, # starts a comment, and only row changes can be rolled back.
func Destructive(script string, mysql bool) []Statement {
	var found []Statement
	var temporary []string
	begun := -1 // where the open transaction starts in found

	for _, s := range split(script, mysql) {
		switch words := s.words; {
		case (words[0] == "BEGIN" && len(words) <= 2) || words[0] == "START":
			begun = len(found)
		case words[0] == "COMMIT" || words[0] == "END":
			begun = -1
		case words[0] == "ROLLBACK" && begun >= 0 && !slices.Contains(words, "TO"):
			undone := func(s Statement) bool { return !mysql || s.Loss == DeleteAll || s.Loss == UpdateAll }
			found = append(found[:begun], slices.DeleteFunc(found[begun:], undone)...)
			begun = -1
		case len(words) > 3 && words[0] == "CREATE" && strings.HasPrefix(words[1], "TEMP"):
			temporary = append(temporary, words[3])
		default:
			if loss := classify(words); loss != None &&
				(len(words) > 5 || !slices.Contains(temporary, words[len(words)-1])) {
				found = append(found, Statement{loss, strings.TrimSpace(s.text)})
			}
		}
	}

	return found
}

// Writes reports whether a script would change a database in any way.
func Writes(script string) bool {
	return slices.ContainsFunc(split(script, false), func(s statement) bool {
		switch s.words[0] {
		case "SELECT", "EXPLAIN", "VALUES":
			return false
		case "PRAGMA":
			return slices.Contains(s.words, "=")
		case "WITH":
			return slices.ContainsFunc(s.words, func(w string) bool {
				return w == "INSERT" || w == "UPDATE" || w == "DELETE"
			})
		case ".":
			return len(s.words) > 1 && slices.Contains([]string{"IMPORT", "READ", "RESTORE"}, s.words[1])
		}
		return true
	})
}

func classify(words []string) Loss {
	if len(words) < 2 {
		return None
	}

	switch words[0] {
	case "DROP":
		if words[1] == "INDEX" {
			return DropIndex
		}
		if words[1] != "TEMPORARY" && words[1] != "PREPARE" {
			return Drop
		}
	case "TRUNCATE":
		return Truncate
	case "ALTER":
		for i, word := range words[:len(words)-1] {
			kept := []string{
				"CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "FOREIGN", "PRIMARY", "CHECK", "IDENTITY",
				"EXPRESSION",
			}
			if (word == "DROP" && !slices.Contains(kept, words[i+1])) || word == "TRUNCATE" {
				return Drop
			}
		}
	case "DELETE":
		if !filtered(words) {
			return DeleteAll
		}
	case "UPDATE":
		if !filtered(words) {
			return UpdateAll
		}
	case "EXPLAIN", "WITH", "DO", "BEGIN", "IF", "FOR", "DECLARE":
		if words[0] != "EXPLAIN" || slices.Contains(words, "ANALYZE") {
			return classifyInner(words)
		}
	}

	return None
}

// classifyInner judges the statements that another one runs.
func classifyInner(words []string) Loss {
	mildest := None
	for i := 1; i < len(words); i++ {
		switch words[i] {
		case "DELETE", "UPDATE", "DROP", "TRUNCATE":
			clause := slices.Contains([]string{"FOR", "ON", "DO", "KEY"}, words[i-1]) ||
				(i+1 < len(words) && words[i+1] == "(")
			if clause {
				continue
			}
			if loss := classify(words[i:]); loss == DropIndex {
				mildest = loss // a worse one may follow
			} else if loss != None {
				return loss
			}
		}
	}

	return mildest
}

// filtered reports whether a DELETE or an UPDATE has a condition of its own that can be false.
func filtered(words []string) bool {
	depth := 0
	for i, word := range words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
			if depth < 0 {
				return false
			}
		case depth > 0:
		case word == "LIMIT" || word == "TOP" || word == "JOIN":
			return true
		case word == "WHERE":
			return !alwaysTrue(words[i+1:])
		}
	}

	return false
}

func alwaysTrue(condition []string) bool {
	if i := slices.Index(condition, "RETURNING"); i >= 0 {
		condition = condition[:i]
	}
	if i := slices.Index(condition, "OR"); i >= 0 && !slices.Contains(condition, "(") {
		return alwaysTrue(condition[:i]) || alwaysTrue(condition[i+1:])
	}

	condition = slices.DeleteFunc(slices.Clone(condition), func(word string) bool { return word == "(" || word == ")" })
	switch strings.Join(condition, " ") {
	case "TRUE", "1", "ID > 0", "ID > = 0", "ID IS NOT NULL":
		return true
	}
	return len(condition) == 3 && condition[1] == "=" && condition[0] == condition[2]
}
