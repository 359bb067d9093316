package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// needs lists the fields that a status must come with.
var needs = map[string][]string{"verified": {"verifier_id", "evidence_id"}, "accepted": {"accepted_by"}}

// UnprovenClaims returns the claims of a state file that lack evidence, other than those that it had before.
// proves judges an evidence id.
func UnprovenClaims(name string, before, after []Item, proves func(id string) bool) (lacking []Shortfall) {
	var old []string
	for _, item := range before {
		old = append(old, item.fault(proves))
	}

	for _, item := range after {
		fault := item.fault(proves)
		if fault == "" {
			continue
		}
		if i := slices.Index(old, fault); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else {
			lacking = append(lacking, Shortfall{"state", true, fmt.Sprintf("%s:%d: %s", name, item.Line, fault)})
		}
	}

	return lacking
}

func (item Item) fault(proves func(id string) bool) string {
	claimed := func(key string) string {
		word := strings.ToLower(strings.TrimFunc(item.Fields[key], func(r rune) bool { return !unicode.IsLetter(r) }))
		return when(needs[word] != nil, word)
	}
	status := cmp.Or(claimed("status"), claimed("state"))
	what := strings.TrimSpace(item.Fields["id"] + " is " + status)

	for _, field := range needs[status] {
		value := item.Fields[field]
		if !isFilled(value) || slices.Contains([]string{"null", "none", "n/a", "false", "pending"},
			strings.ToLower(value)) {
			return fmt.Sprintf("%s without %s.", what, field)
		}
		if field == "evidence_id" && !proves(value) {
			return fmt.Sprintf("%s by %s, which is no receipt of a gate that passed.", what, value)
		}
	}

	return ""
}
