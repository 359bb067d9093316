// Package lists has the few operations on lists that the standard library lacks.
package lists

import (
	"slices"
	"strings"
)

// Last returns the last n items of a list, or all of a shorter one.
func Last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// Distinct returns the items of all lists in order and trimmed, without blanks and repeats. It is never nil.
func Distinct(lists ...[]string) []string {
	all := []string{}
	seen := map[string]bool{"": true}
	for _, item := range slices.Concat(lists...) {
		item = strings.TrimSpace(item)
		if !seen[item] {
			all = append(all, item)
			seen[item] = true
		}
	}

	return all
}

// Pointers returns the address of every item, for a function that changes texts in place.
func Pointers(lists ...[]string) (all []*string) {
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}
