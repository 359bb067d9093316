package checks

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/text/visible"
)

// Briefing is what the author tells the reviewer.
type Briefing struct {
	Task        string `json:"task"`
	Context     string `json:"context"`
	Constraints string `json:"constraints"`
	Verify      string `json:"verify"`
	Paths       string `json:"paths"`
}

var briefingLabels = []string{"TASK", "CONTEXT", "CONSTRAINTS", "VERIFY", "PATHS_OR_DIFF_STAT"}

// Parts returns the sections, in the order of their labels.
func (b *Briefing) Parts() []*string {
	return []*string{&b.Task, &b.Context, &b.Constraints, &b.Verify, &b.Paths}
}

// ParseBriefing reads a briefing in Markdown.
func ParseBriefing(text string) (b Briefing) {
	found := sections(text, append(slices.Clip(briefingLabels), "PATHS"))
	for i, part := range b.Parts() {
		*part = found[briefingLabels[i]]
	}
	b.Paths += found["PATHS"]
	return b
}

// Update takes over the sections that another briefing has filled.
func (b *Briefing) Update(other Briefing) {
	for i, part := range other.Parts() {
		if isFilled(*part) {
			*b.Parts()[i] = strings.TrimSpace(*part)
		}
	}
}

// Missing returns the labels of the sections that are not filled.
func (b *Briefing) Missing() (labels []string) {
	for i, part := range b.Parts() {
		if !isFilled(*part) {
			labels = append(labels, briefingLabels[i])
		}
	}
	return labels
}

// Markdown is the inverse of ParseBriefing.
func (b *Briefing) Markdown() (text string) {
	for i, part := range b.Parts() {
		text += fmt.Sprintf("## %s\n%s\n\n", briefingLabels[i], *part)
	}
	return text
}

// The verdicts of a review.
const (
	Pass         = "pass"
	PassWithNits = "pass-with-nits"
	Fail         = "fail"
)

// Verdicts returns them all.
func Verdicts() []string { return []string{Pass, PassWithNits, Fail} }

// ParseVerdict reads a verdict in any case, with spaces or underscores for its hyphens. Words may follow it after
// punctuation.
func ParseVerdict(text string) (string, error) {
	said, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "\n")
	said = visible.Flat(said)
	said = strings.NewReplacer("_", "-", " with ", "-with-", "*", "", "`", "").Replace(said)
	words := strings.FieldsFunc(said, func(r rune) bool { return strings.ContainsRune(" .,:;()!", r) })
	// A template's "PASS | FAIL" is no verdict.
	if len(words) == 0 || !slices.Contains(Verdicts(), words[0]) ||
		(len(words) > 1 && slices.Contains([]string{"|", "/", "or"}, words[1])) {
		return "", fmt.Errorf("the verdict must be one of %s", strings.Join(Verdicts(), ", "))
	}

	return words[0], nil
}

// VerdictIn returns what follows the VERDICT label of an answer in Markdown.
func VerdictIn(answer string) string { return sections(answer, []string{"VERDICT"})["VERDICT"] }

// PointsToEvidence reports whether a text names one of the project's files, by its path or the end of that and with a
// line that it has if one is given, or quotes a command with its arguments.
func (s *Settings) PointsToEvidence(text string, files []string) bool {
	pieces := strings.Split(strings.ReplaceAll(text, "```", "`"), "`")
	for i := 1; i < len(pieces)-1; i += 2 {
		if len(strings.Fields(pieces[i])) > 1 || slices.ContainsFunc(s.Checks(), func(c Check) bool {
			return c.Command == pieces[i]
		}) {
			return true
		}
	}

	// Brackets may stand around a name, or be a part of it.
	const around = "`'\"()[],;*"

	words := slices.Concat(strings.Fields(text), strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(around, r)
	}))
	return slices.ContainsFunc(words, func(word string) bool {
		return s.isPlace(strings.TrimRight(strings.TrimLeft(word, around), around+".:"), files)
	})
}

func (s *Settings) isPlace(word string, files []string) bool {
	name, place, _ := strings.Cut(strings.Replace(word, "#L", ":", 1), ":")
	if relative, inside := s.Name(name); inside {
		name = relative
	}

	line, _ := strconv.Atoi(place[:len(place)-len(strings.TrimLeft(place, "0123456789"))])
	hasLine := func(name string) bool {
		if !s.Holds(name) {
			return false
		}
		text, err := textfile.Read(s.Path(name), 16<<20)
		return err == nil && line <= strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1
	}

	// Without an extension, a word such as "test" would name a script in some folder.
	end := "/" + name
	return hasLine(name) || (path.Ext(name) != "" && slices.ContainsFunc(files, func(file string) bool {
		return strings.HasSuffix(file, end) && hasLine(file)
	}))
}

// SameName reports whether two agents' names are spellings of one.
func SameName(a, b string) bool {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	return strings.EqualFold(plain.Replace(a), plain.Replace(b))
}
