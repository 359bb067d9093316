package agentsdir

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// Item is one file of rules, a skill or a piece of knowledge.
type Item struct {
	Path        string `json:"path"`
	Name        string `json:"name"`
	Type        Type   `json:"type"`
	Description string `json:"description"`
	// Date is YYYY-MM-DD, or empty.
	Date      string `json:"date,omitempty"`
	Mandatory bool   `json:"mandatory"`
	// OnRequest marks a rule file that its host loads only when it is asked for.
	OnRequest bool `json:"-"`
	// Scope holds topics, and Refs paths or globs.
	Scope  []string `json:"scope,omitempty"`
	Refs   []string `json:"refs,omitempty"`
	Reason string   `json:"reason,omitempty"`
	// Memory is the id of the memory that the file was written from, in its author's store.
	Memory string `json:"memory,omitempty"`
	Body   string `json:"-"`
}

// Problem is a fault in a file.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Pending reports whether the item is a suggestion, which no commit approves.
func (it Item) Pending() bool { return strings.HasPrefix(it.Path, PendingFolder+"/") }

// Parse reads files, whose items hold no secrets afterwards. A faulty field is left out.
// A file whose encoding or front matter cannot be read gives nothing, and neither does one that this program generated.
func Parse(files []File, parser markdown.Parser) (items []Item, problems []Problem) {
	for _, file := range files {
		complain := func(format string, args ...any) {
			problems = append(problems, Problem{file.Path, fmt.Sprintf(format, args...)})
		}
		if file.Err != nil {
			complain("%v", file.Err)
		} else if item, found := parse(file, parser, complain); found {
			items = append(items, item)
		}
	}
	return items, problems
}

func parse(file File, parser markdown.Parser, complain func(string, ...any)) (Item, bool) {
	if err := textfile.Check(file.Text); err != nil {
		complain("%v", err)
		return Item{}, false
	}
	text := textfile.PlainLines(file.Text)
	if strings.Contains("\n"+text, "\n<<<<<<< ") && strings.Contains(text, "\n>>>>>>> ") {
		complain("it has conflict markers: finish the merge")
		return Item{}, false
	}

	text, generated := withoutGenerated(text)
	front, body, err := parser.FrontMatter(strings.TrimLeft(text, " \t\n"))
	if err != nil { // it may say when the rules apply, so they cannot do without it
		complain("it is not used, because %v", err)
		return Item{}, false
	}

	it := Item{
		Path:        file.Path,
		Description: visible.Flat(front.String("description")),
		Scope:       trimmed(front.List("scope")),
		OnRequest:   front.OnRequest(),
		Reason:      front.String("reason"),
		Memory:      front.String("memory"),
		Body:        strings.TrimSpace(body),
	}
	it.Type, _ = place(file.Path)
	if generated && (it.Body == "" || it.Type == Skill) {
		return it, false
	}
	if it.Body == "" && it.Description == "" {
		complain("it says nothing: write its text, or remove it")
		return it, false
	}
	if generated {
		it.Description = "" // ours, and not about the text that the user added
	}

	if it.Mandatory, err = front.Bool("mandatory"); err != nil {
		complain("%v", err)
	}
	it.settleType(Type(strings.ToLower(front.String("type"))), complain)
	it.settleName(front.String("name"))
	it.settleDate(front.String("date"), complain)
	it.settleRefs(append(front.List("refs"), front.Globs()...), complain)
	it.removeSecrets(complain)
	return it, true
}

func (it *Item) settleName(stated string) {
	byPath := strings.TrimSuffix(path.Base(it.Path), path.Ext(it.Path))
	if it.Type == Skill {
		byPath = path.Base(path.Dir(it.Path))
	}
	it.Name = cmp.Or(visible.Flat(stated), byPath)
}

func (it *Item) settleDate(stated string, complain func(string, ...any)) {
	if date, err := time.Parse(time.DateOnly, stated[:min(len(stated), len(time.DateOnly))]); err == nil {
		it.Date = date.Format(time.DateOnly)
	} else if stated != "" {
		complain("the date %q is not one: write it as YYYY-MM-DD", stated)
	}
}

func (it *Item) settleRefs(stated []string, complain func(string, ...any)) {
	for _, ref := range trimmed(stated) {
		if strings.Contains(ref, "://") {
			continue // a link is for people
		}

		ref = strings.ReplaceAll(ref, `\`, "/")
		if filepath.IsLocal(ref) {
			it.Refs = append(it.Refs, path.Clean(ref))
		} else {
			complain("the ref %q is outside the project: give it from the project's top", ref)
		}
	}
}

// settleType lets the folder decide, and the front matter only where the folder does not.
func (it *Item) settleType(stated Type, complain func(string, ...any)) {
	switch known := stated.MemoryType() != ""; {
	case it.Type == Rule || it.Type == Skill: // hosts have their own uses for the key there
	case stated != "" && !known:
		complain("the type %q is unknown: use %s", stated, strings.Join(TypeNames(), ", "))
	case it.Type == "" && stated != Skill:
		it.Type = stated
	case stated != "" && stated != it.Type:
		complain("it says that it is of type %s, but is not in %s/%s/: move it, or change the type", stated, Folder,
			stated.info().folder)
	}
	it.Type = cmp.Or(it.Type, Lesson)
}

func (it *Item) removeSecrets(complain func(string, ...any)) {
	texts := []*string{&it.Name, &it.Description, &it.Reason, &it.Body}
	for i := range it.Scope {
		texts = append(texts, &it.Scope[i])
	}

	for _, text := range texts {
		redacted, found := redact.Text(*text)
		*text = redacted
		if len(found) > 0 {
			complain("it holds a secret or a private span (%s), which agents are not given: take it out", found[0].Rule)
		}
	}
}

// withoutGenerated takes out the block that `link` writes, which would otherwise come back as knowledge.
func withoutGenerated(text string) (rest string, found bool) {
	block := userfile.MarkdownBlock()
	var kept strings.Builder
	inside := false

	for line := range strings.Lines(text) {
		marker := strings.TrimSpace(line)
		inside = inside || marker == block.Start
		if !inside {
			kept.WriteString(line)
		}
		found = found || inside
		inside = inside && marker != block.End
	}

	return kept.String(), found
}

func trimmed(texts []string) (kept []string) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
