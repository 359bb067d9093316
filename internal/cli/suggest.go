package cli

import (
	"strings"

	"github.com/xrash/smetrics"
)

// closest returns the name that typed most likely stands for, or "" if none is near.
func closest(typed string, names []string) (best string) {
	highest := 0.82
	for _, name := range names {
		if score := smetrics.JaroWinkler(strings.ToLower(typed), name, 0.7, 4); score > highest && len(name) > 1 {
			best, highest = name, score
		}
	}
	return best
}
