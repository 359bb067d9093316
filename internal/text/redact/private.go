package redact

import "strings"

// privateSpans finds <private>…</private>, in any letter case and nested.
//
// An opening tag that nothing closes hides the rest of the text. A doubtful one,
// which may be a type argument or a mention in inline code, counts only if closed.
func (s *scanner) privateSpans() {
	text := s.text
	type opening struct {
		start    int
		doubtful bool
	}

	open := make([]opening, 0, 8)
	certain := 0 // how many of open are not doubtful
	for i := 0; ; {
		next := strings.IndexByte(text[i:], '<')
		if next < 0 {
			break
		}

		start := i + next
		end, closing := privateTag(text, start)
		i = max(end, start+1)

		switch {
		case end == 0:
		case at(text, start-1) == '`' && at(text, end) == '`' && inInlineCode(text, start, end):
		case !closing:
			doubtful := isTypeArgument(text, start) || inInlineCode(text, start, end)
			open = append(open, opening{start, doubtful})
			if !doubtful {
				certain++
			}
		case len(open) > 0:
			// Inside a real span, Foo<Private> must not use up the span's closing tag.
			last := len(open) - 1
			for certain > 0 && open[last].doubtful && text[open[last].start+1] != text[start+2] {
				last--
			}
			if !open[last].doubtful {
				certain--
			}
			s.add(RulePrivate, open[last].start, end)
			open = open[:last]
		}
	}

	for _, tag := range open {
		if !tag.doubtful {
			s.add(RulePrivate, tag.start, len(text))
			return
		}
	}
}

// privateTag returns the end of the opening or closing private tag at i, or 0.
func privateTag(text string, i int) (end int, closing bool) {
	text = clip(text, i)
	i++
	closing = at(text, i) == '/'
	if closing {
		i++
	}
	if at(text, i)|0x20 != 'p' || !hasPrefixFold(text[i:], "private") {
		return 0, false
	}

	i += len("private")
	rest, _, ok := strings.Cut(text[i:], ">")

	// Attributes are allowed, but <private key> is somebody's placeholder.
	hasAttributes := space.has(at(rest, 0)) && strings.Contains(rest, `="`) && strings.HasSuffix(rest, `"`)
	if !ok || (!space.covers(rest) && !hasAttributes) {
		return 0, false
	}
	return i + len(rest) + 1, closing
}

// isTypeArgument reports whether the tag at i reads as in Foo<Private> or foo::<Private>.
func isTypeArgument(text string, i int) bool {
	return text[i+1] == 'P' && (word.has(at(text, i-1)) || strings.HasSuffix(text[:i], "::"))
}

// inInlineCode reports whether text[start:end] stands between backticks on its line.
func inInlineCode(text string, start, end int) bool {
	inside := false
	for i := (^newline).skipBack(text, start); i < start; i++ {
		if text[i] == '`' && text[i+1] != '`' {
			inside = !inside
		}
	}
	return inside && strings.Contains(text[end:(^newline).skip(clip(text, end), end)], "`")
}
