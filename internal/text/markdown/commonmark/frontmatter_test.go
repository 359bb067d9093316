package commonmark

import (
	"slices"
	"strings"
	"testing"
)

func TestAliasesAreFollowedWithinBounds(t *testing.T) {
	fields, _, err := Parser{}.FrontMatter("---\npaths: &both [a, b]\nscope: *both\n---\nText.")
	if got := fields.List("scope"); err != nil || !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q, %v", got, err)
	}

	_, _, err = Parser{}.FrontMatter("---\nscope: &endless [*endless, *endless]\n---\nText.")
	if err == nil || !strings.Contains(err.Error(), "aliases") {
		t.Errorf("got %v, want a fault that names the aliases", err)
	}
}
