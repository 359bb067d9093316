package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxTrimmed bounds the values that ${x%pattern} is worked out for, which takes a match for each length.
const maxTrimmed = 512

func (w *Walker) parameter(s *Scope, p *syntax.ParamExp) []string {
	if p.Param == nil || p.Length || p.Excl {
		return []string{Given}
	}

	name := p.Param.Value
	values := s.parameter(name)
	if p.Index != nil {
		w.substitutions(s, p.Index)
	}

	index, _ := p.Index.(*syntax.Word)
	if name == "@" || name == "*" || (index != nil && (index.Lit() == "@" || index.Lit() == "*")) {
		return values
	}

	n := 0
	if index != nil {
		n, _ = strconv.Atoi(index.Lit()) // a computed index stands for the first element
	}

	value := Unset
	if n >= 0 && n < len(values) {
		value = values[n]
	}

	switch {
	case p.Exp != nil:
		value = w.operate(s, name, value, p.Exp)
	case p.Repl != nil:
		count := 1
		if p.Repl.All {
			count = -1
		}
		old := w.literal(s, p.Repl.Orig)
		with := w.literal(s, p.Repl.With)
		if old != "" && w.spend(strings.Count(value, old)*len(with)) {
			value = strings.Replace(value, old, with, count)
		}
	case p.Slice != nil && Emptied(value) != "":
		value = Given
	}

	return []string{value}
}

func (s *Scope) parameter(name string) []string {
	if name == "@" || name == "*" {
		return s.params[1:]
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(s.params) {
		return s.params[n : n+1]
	}
	return s.lookup(name)
}

func (w *Walker) operate(s *Scope, name, value string, e *syntax.Expansion) string {
	word := w.literal(s, e.Word)
	empty := value == "" || value == Unset
	switch e.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if empty || (value == Given && s.nounset) {
			return word
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if empty {
			s.set(name, word)
			return word
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if empty || value == Output {
			s.set(name, Given)
			return Given
		}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if !empty {
			return word
		}
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return trim(value, word, true, e.Op == syntax.RemLargeSuffix)
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return trim(value, word, false, e.Op == syntax.RemLargePrefix)
	}

	return value
}

func trim(value, pattern string, suffix, longest bool) string {
	if len(value) > maxTrimmed || len(pattern) > maxTrimmed {
		return Given
	}

	for n := range len(value) + 1 {
		if longest {
			n = len(value) - n
		}

		cut := value[:n]
		rest := value[n:]
		if suffix {
			cut = value[len(value)-n:]
			rest = value[:len(value)-n]
		}

		if Match(pattern, cut) {
			return strings.ToValidUTF8(rest, "")
		}
	}

	return value
}
