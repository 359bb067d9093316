package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/text/redact"
)

// RuleSecret is the rule of every secret that a scan finds.
const RuleSecret = "secret-pattern"

// Violation is text that must not be in a file. It never holds that text.
type Violation struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// Scan looks for secrets and forbidden content in a file's text. name counts from the root.
func (p *Policy) Scan(name, text string) []Violation { return p.scan(name, text, scope{}) }

func (p *Policy) scan(name, text string, within scope) (found []Violation) {
	if matchesAny(p.loosening.SkipFiles, name) {
		return nil
	}

	scoped := within.over(text)
	report := func(at int, rule, message string) {
		v := Violation{name, 1 + scoped.lines().indexAt(at), rule, message}
		if !slices.ContainsFunc(found, func(known Violation) bool {
			return known.Line == v.Line && known.Rule == rule
		}) {
			found = append(found, v)
		}
	}

	const mostSecrets = 20

	for _, f := range redact.Credentials(text) {
		if len(found) == mostSecrets || !scoped.includes(f.Start, f.End) {
			continue
		}

		message := "This looks like a real secret (" + f.Rule + ")."
		switch {
		case !scoped.hasAllowComment(f.Start, f.End):
			report(f.Start, RuleSecret, message)
		case within.byAgent && scoped.touchesChange(f.Start, f.End):
			report(f.Start, RuleSecret, message+" An allow comment counts only once the user has committed it.")
		}
	}

	// The project's settings are left out, since they spell the very patterns that are looked for.
	for _, r := range p.content {
		if name != ProjectFile && (len(r.files) == 0 || matchesAny(r.files, name)) && p.projectContains(r.when) {
			if at := p.findWhere(r.rule, text, scoped.includes); at >= 0 {
				report(at, r.id, r.message)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Violation) int { return a.Line - b.Line })
	return found
}

// scanAgentsText scans what an agent is about to put in a file.
func (p *Policy) scanAgentsText(name, text string) []Violation {
	present := func() []string {
		content, _ := textfile.Read(filepath.Join(p.Root, name), maxFileBytes) // unread, every line is new
		return []string{content}
	}
	return p.scan(name, text, scope{earlier: present, byAgent: true})
}

func (p *Policy) projectContains(words []string) bool {
	if len(words) == 0 {
		return true
	}
	manifest, _ := textfile.Read(filepath.Join(p.Root, "package.json"), maxFileBytes) // without one, only folders count
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(manifest, word) || (filepath.IsLocal(word) && hasFile(p.Root, word))
	})
}

// Mask replaces what the policy's own secret patterns match, for text that is kept under another project's folder.
func (p *Policy) Mask(text string) string {
	for _, r := range p.content {
		if r.id != RuleSecret {
			continue
		}
		masked, err := r.pattern.Replace(text, redact.SecretMarker, -1, -1)
		if err != nil {
			return redact.SecretMarker
		}
		text = masked
	}
	return text
}
