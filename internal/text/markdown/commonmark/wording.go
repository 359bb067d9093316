package commonmark

import (
	"regexp"
	"strings"

	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// These tests of English words only ever add to what the layout says. A list keeps the paragraph above it in any
// language.
var (
	pointsDown = phrases(`(?i)\b(the following|as follows|below([.,:!]|$| (is|are|appl)))|` +
		`(^|[.!] )[*_]*(do not|don['’]t|never|always|avoid)( do(ing)?)?( (any|all) of)? these\b|` +
		`^[*_]*(do not|don['’]t|never|always|avoid)( do(ing)?)?( (any|all) of)? (this|these)\b[^.]*\.?[*_]*$`)
	setsScope = phrases(`(?i)^[>*_\s]*((this|these|the following|the rules|everything)\b[^.]*\bappl(y|ies)\b[^.]*\b(only|when|if|unless|during|while|to)\b|` +
		`(only )?applies\b|only (when|if|during)\b[^,]*$)|` +
		`\b(this section|these (rules|steps|instructions|guidelines)|everything (below|here))\b[^.]*\b(only|when|if|unless|during|while|forbidden)\b`)
	pointsUp = phrases(`(?i)^[>*_\s]*((this|that) (is|was|will|can|also|way|\w+s)|these (are|can|will|must|should|apply)|it|they|(all |none of )?the above|doing so|otherwise|instead|` +
		`however|but|then|also|unless|except|exceptions?|for (example|instance)|e\.g|examples?|why|reason|rationale|good|bad|correct|incorrect|wrong)\b`)
	namesAbove = markdown.Lazily(`(?i)\b(these|above|those)\b|^[>*_\s]*(unless|except|exceptions?)\b`)
	labelLine  = markdown.Lazily(`^(\*\*[^*\n.!]+\*\*:?|__[^_\n.!]+__:?|<[\w-]+( [^<>\n]*)?>)$`)
	sentence   = markdown.Lazily(`.+?([.!?]\s|。|$)`)
)

// phrases compiles a pattern in which a space also stands for a line break or a no-break space.
func phrases(pattern string) func() *regexp.Regexp {
	return markdown.Lazily(strings.ReplaceAll(pattern, " ", `[\s\x{a0}]+`))
}

// maxLeadBytes is the longest paragraph that is repeated whole with each of its bullets.
const maxLeadBytes = 400

func endsInColon(text string) bool {
	text = strings.TrimRight(text, "*_")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// isOnlyALead reports whether a paragraph says nothing without what follows it.
func isOnlyALead(text string) bool {
	isSentence := strings.ContainsAny(text, ".!。")
	return endsInColon(text) || pointsDown().MatchString(text) || !isSentence
}

// asLead returns a paragraph on one line. Of a long one it keeps the sentences that bear on what follows.
func asLead(text string) (lead string, whole bool) {
	lead = strings.ReplaceAll(text, "\n", " ")
	if len(lead) <= maxLeadBytes || len(redact.Find(text)) > 0 { // half a private span would no longer be found
		return lead, true
	}

	var kept []string
	sentences := sentence().FindAllString(lead, -1)
	for i, s := range sentences {
		s = strings.TrimSpace(s)
		if i == 0 || i == len(sentences)-1 || pointsDown().MatchString(s) || markdown.Qualifies(s) {
			kept = append(kept, s)
		}
	}

	short := visible.Shorten(strings.Join(kept, " "), 4*maxLeadBytes)
	return short, short == lead
}
