package knowledge

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/redact"
	"agent-kernel/internal/textfile"
	"agent-kernel/internal/userfile"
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

// list is a YAML sequence, or one text with commas.
type list []string

func (l *list) UnmarshalYAML(decode func(any) error) error {
	var joined string
	if decode(&joined) != nil {
		return decode((*[]string)(l))
	}
	if *l = strings.Split(joined, ","); strings.Contains(joined, "{") { // a glob's own commas
		*l = list{joined}
	}
	return nil
}

type frontMatter struct {
	Name, Description, Type, Date, Reason, Memory string
	Mandatory                                     bool
	Scope, Refs, Globs                            list
}

// Parse reads files, whose items hold no secrets afterwards. A faulty file gives as much as can be made of it,
// and one that this program generated gives nothing.
func Parse(files []File, decode Decoder) (items []Item, problems []Problem) {
	for _, file := range files {
		complain := func(format string, args ...any) {
			problems = append(problems, Problem{file.Path, fmt.Sprintf(format, args...)})
		}
		if file.Err != nil {
			complain("%v", file.Err)
		} else if item, found := parse(file, decode, complain); found {
			items = append(items, item)
		}
	}
	return items, problems
}

func parse(file File, decode Decoder, complain func(string, ...any)) (Item, bool) {
	if strings.Contains(file.Text, "\x00") {
		complain("it is not text: save it as UTF-8")
		return Item{}, false
	}
	text := textfile.PlainLines(strings.ToValidUTF8(file.Text, "\uFFFD"))
	if strings.Contains("\n"+text, "\n<<<<<<< ") && strings.Contains(text, "\n>>>>>>> ") {
		complain("it has conflict markers: finish the merge")
		return Item{}, false
	}
	text, generated := withoutGenerated(strings.TrimLeft(text, "\n"))
	front, body := splitFrontMatter(text, decode, complain)
	it := Item{Path: file.Path, Name: front.Name, Description: oneLine(front.Description), Mandatory: front.Mandatory,
		Scope: trimmed(front.Scope), Reason: strings.TrimSpace(front.Reason), Memory: front.Memory, Body: strings.TrimSpace(body)}
	if it.Type, _ = place(file.Path); generated && (it.Body == "" || it.Type == Skill) {
		return it, false
	} else if it.Body == "" && it.Description == "" {
		complain("it says nothing: write its text, or remove it")
		return it, false
	}
	if generated {
		it.Description = "" // ours, and not about the text that the user added
	}
	it.settleType(Type(strings.ToLower(front.Type)), complain)
	if it.Name = cmp.Or(oneLine(it.Name), strings.TrimSuffix(path.Base(it.Path), path.Ext(it.Path))); it.Type == Skill && front.Name == "" {
		it.Name = path.Base(path.Dir(it.Path))
	}
	if date, err := time.Parse(time.DateOnly, front.Date[:min(len(front.Date), len(time.DateOnly))]); err == nil {
		it.Date = date.Format(time.DateOnly)
	} else if front.Date != "" {
		complain("the date %q is not one: write it as YYYY-MM-DD", front.Date)
	}
	for _, ref := range trimmed(slices.Concat(front.Refs, front.Globs)) {
		if strings.Contains(ref, "://") {
			continue // a link is for people
		} else if ref = strings.ReplaceAll(ref, `\`, "/"); filepath.IsLocal(ref) {
			it.Refs = append(it.Refs, path.Clean(ref))
		} else {
			complain("the ref %q is outside the project: give it from the project's top", ref)
		}
	}
	it.removeSecrets(complain)
	return it, true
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
		complain("it says that it is of type %s, but is not in %s/%s/: move it, or change the type", stated, Folder, stated.info().folder)
	}
	it.Type = cmp.Or(it.Type, Lesson)
}

func (it *Item) removeSecrets(complain func(string, ...any)) {
	texts := []*string{&it.Name, &it.Description, &it.Reason, &it.Body}
	for i := range it.Scope {
		texts = append(texts, &it.Scope[i])
	}
	for _, text := range texts {
		cleaned, found := redact.Text(*text)
		if *text = cleaned; len(found) > 0 {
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
		if inside = inside || marker == block.Start; !inside {
			kept.WriteString(line)
		}
		found, inside = found || inside, inside && marker != block.End
	}
	return kept.String(), found
}

func splitFrontMatter(text string, decode Decoder, complain func(string, ...any)) (front frontMatter, body string) {
	fields, body := userfile.CutFrontMatter(text)
	if fields == "" {
		return front, body
	}
	fields = fields[:strings.LastIndex(fields, "---")]
	if !strings.Contains(fields, ":") {
		return front, text // a rule line and prose
	}
	err := decode([]byte(fields), &front)
	if err != nil && decode([]byte(quotePlainTexts(fields)), &front) != nil {
		complain("the front matter is not valid, so some of it is ignored: %s", oneLine(err.Error()))
	}
	return front, body
}

// quotePlainTexts mends what people often write and YAML refuses, such as a colon in a description or a bare *.go.
func quotePlainTexts(fields string) string {
	var mended strings.Builder
	for line := range strings.Lines(fields) {
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		isText := key == "name" || key == "description" || key == "reason"
		if value != "" && (isText && !strings.ContainsAny(value[:1], `"'>|`) || (key == "refs" || key == "globs") && value[0] == '*') {
			line = key + ": " + quote(value) + "\n"
		}
		mended.WriteString(line)
	}
	return mended.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func trimmed(texts []string) (kept []string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
