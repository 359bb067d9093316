package project

import (
	"fmt"
	"hash/fnv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxSlug = 64

// Slug turns a name into an id that matches ^[a-z0-9][a-z0-9._-]{0,63}$. Such an
// id is its own slug. A name with no Latin letter or digit becomes "project-" and
// a hash of it, so that different ones stay apart.
func Slug(name string) string {
	var slug strings.Builder
	gap := false
	foreign := false
	folded := strings.ToLower(norm.NFKD.String(name))

	for _, r := range folded {
		part := latin(r)
		separator := r == '.' || r == '_' || r == '-'
		switch {
		case unicode.Is(unicode.Mn, r):
		case separator && slug.Len() > 0:
			slug.WriteRune(r)
			gap = false
		case part == "":
			gap = true
			foreign = foreign || r > unicode.MaxASCII
		default:
			if sofar := slug.String(); gap && sofar != "" && !strings.ContainsAny(sofar[len(sofar)-1:], "._-") {
				slug.WriteByte('-')
			}
			slug.WriteString(part)
			gap = false
		}
	}

	switch {
	case slug.Len() > maxSlug:
		return strings.TrimRight(slug.String()[:maxSlug], "._-")
	case slug.Len() > 0:
		return slug.String()
	case foreign:
		hash := fnv.New32a()
		hash.Write([]byte(folded))
		return fmt.Sprintf("project-%08x", hash.Sum32())
	}

	return "project"
}

// latin spells a digit or lower-case letter in ASCII, including the letters that
// Unicode does not split into a base and an accent. Anything else gives "".
func latin(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'þ':
		return "th"
	case 'ø':
		return "o"
	case 'đ', 'ð':
		return "d"
	case 'ł':
		return "l"
	case 'ħ':
		return "h"
	case 'ı':
		return "i"
	}

	if ('a' <= r && r <= 'z') || ('0' <= r && r <= '9') {
		return string(r)
	}
	return ""
}
