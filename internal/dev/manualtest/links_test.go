package manualtest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names a page's headings as GitHub does.
func anchors(page Page) (names []string) {
	for _, line := range page.Prose {
		if match := heading.FindStringSubmatch(line.Text); match != nil {
			names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ",
				"-"))
		}
	}
	return names
}

func TestLinksResolveAndTheReadmeListsEveryPage(t *testing.T) {
	pages := Pages(t)
	headings := map[string][]string{}
	listed := map[string]bool{}
	for _, page := range pages {
		headings[filepath.Clean(page.Path)] = anchors(page)
	}

	for _, page := range pages {
		for _, line := range page.Prose {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line.Text, ""), -1) {
				file, anchor, _ := strings.Cut(match[1], "#")
				if strings.Contains(file, "://") {
					continue
				}

				target := filepath.Clean(page.Path)
				if file != "" {
					target = filepath.Join(filepath.Dir(page.Path), file)
				}

				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s:%d: %v", page.Name, line.Number, err)
				} else if anchor != "" && !slices.Contains(headings[target], anchor) {
					t.Errorf("%s:%d: no heading answers to %s", page.Name, line.Number, match[1])
				}

				if page.Name == "README.md" {
					listed[file] = true
				}
			}
		}
	}

	for _, page := range pages {
		if strings.HasPrefix(page.Name, "docs/") && !listed[page.Name] {
			t.Errorf("the README does not link to %s", page.Name)
		}
	}
}
