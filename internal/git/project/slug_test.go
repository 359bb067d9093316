package project

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestSlug(t *testing.T) {
	for name, want := range map[string]string{
		"My App (v2)": "my-app-v2", "Crème Brûlée": "creme-brulee", "Cre\u0300me": "creme",
		"Straße Łódź": "strasse-lodz", "ＡＢＣ": "abc",
		".dotfiles": "dotfiles", "a - b": "a-b",
		"next.js_app": "next.js_app", "@acme/ui": "acme-ui", "": "project", "..": "project",
		strings.Repeat("a", 63) + " b": strings.Repeat("a", 63),
	} {
		if got := Slug(name); got != want {
			t.Errorf("Slug(%q) = %q, want %q", name, got, want)
		}
	}
	if Slug("商店") == Slug("магазин") {
		t.Error("two names without Latin letters share a slug")
	}
}

func TestEverySlugIsAnIDAndItsOwnSlug(t *testing.T) {
	id := regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		name := make([]rune, random.IntN(120))
		for i := range name {
			name[i] = random.Int32N(1 << (7 + random.IntN(10)))
		}
		if slug := Slug(string(name)); !id.MatchString(slug) || Slug(slug) != slug {
			t.Fatalf("Slug(%q) = %q", string(name), slug)
		}
	}
}
