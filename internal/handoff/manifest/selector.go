package manifest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/text/redact"
)

const (
	maxSelectedBytes = 8 << 20
	grepContext      = 3
	grepTime         = 2 * time.Second
)

// errNoHeading gives a selector the outcome "missing", as a missing file does.
var errNoHeading = errors.New("the file has no such heading")

// ParseSelector reads FILE, FILE:FIRST-LAST or FILE#HEADING.
func ParseSelector(text string) Selector {
	if i := strings.LastIndexByte(text, ':'); i > 0 && i+1 < len(text) &&
		strings.Trim(text[i+1:], "0123456789-") == "" {
		return Selector{Path: text[:i], Lines: text[i+1:]}
	}
	name, heading, _ := strings.Cut(text, "#")
	return Selector{Path: name, Heading: heading}
}

// String spells a selector as a receipt does.
func (s Selector) String() string {
	switch {
	case s.GitDiff != "":
		return "git_diff:" + s.GitDiff
	case s.Lines != "":
		return s.Path + ":" + s.Lines
	case s.Heading != "":
		return s.Path + " :: " + strings.TrimSpace(s.Heading)
	case s.Grep != "":
		return s.Path + "?" + s.Grep
	}
	return s.Path
}

// selected returns a selector's text without secrets. note says what was left out of it.
func (r Repo) selected(ctx context.Context, s Selector, forbidden []string) (text, note string, err error) {
	if s.GitDiff != "" {
		text, note, err = r.diff(ctx, s.GitDiff, forbidden)
		return withoutSecrets(text), note, err
	}

	if text, err = r.text(s.Path, forbidden); err != nil {
		return "", "", err
	}

	// The whole file is redacted, because a few lines of a key are not recognised.
	lines := strings.Split(strings.TrimSuffix(withoutSecrets(text), "\n"), "\n")
	switch {
	case s.Lines != "":
		first, last, _ := lineRange(s.Lines)
		lines = lines[min(first-1, len(lines)):min(last, len(lines))]
	case s.Heading != "":
		lines, err = section(lines, strings.TrimSpace(s.Heading))
	case s.Grep != "":
		lines, err = grep(lines, s)
	}

	return strings.Join(lines, "\n"), "", err
}

// withoutSecrets keeps every line's number.
func withoutSecrets(text string) string {
	var out strings.Builder
	at := 0
	for _, found := range redact.Find(text) {
		marker := redact.SecretMarker
		if found.Rule == redact.RulePrivate {
			marker = redact.PrivateMarker
		}
		out.WriteString(text[at:found.Start] + marker +
			strings.Repeat("\n", strings.Count(text[found.Start:found.End], "\n")))
		at = found.End
	}

	return out.String() + text[at:]
}

// withheld says why a file's content may not be in a bundle, or returns "".
func withheld(name string, forbidden []string) string {
	if pattern := firstMatch(forbidden, name); pattern != "" {
		return fmt.Sprintf("it is forbidden by %q", pattern)
	}
	if worktree.Sensitive(name) || strings.HasPrefix(name, ".git/") {
		return "files of this name hold secrets, and are never read"
	}
	return ""
}

func (r Repo) text(name string, forbidden []string) (string, error) {
	full, err := r.Resolve(name)
	if err != nil {
		return "", err
	}

	for _, known := range r.namesOf(r.abs(name)) {
		if why := withheld(known, forbidden); why != "" {
			return "", errors.New(why)
		}
	}

	content, err := readRegular(full, maxSelectedBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fs.ErrNotExist
	}
	if err != nil {
		return "", err
	}

	text, err := textfile.Decode(bytes.NewReader(content))
	if err != nil || strings.ContainsRune(text, 0) {
		return "", errors.New("the file is not text")
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n"), nil
}

func (r Repo) diff(ctx context.Context, revisions string, forbidden []string) (text, note string, err error) {
	names, err := r.diffNames(ctx, revisions)
	if err != nil {
		return "", "", err
	}

	args := diffArgs("--no-renames", revisions, "--")
	names = slices.DeleteFunc(names, func(name string) bool { return withheld(name, forbidden) == "" })
	for _, name := range names {
		args = append(args, ":(exclude,literal)"+name)
	}

	text, err = r.git(ctx, args...)
	if len(text) > maxSelectedBytes {
		return "", "", fmt.Errorf("the diff is larger than the limit of %d MiB", maxSelectedBytes>>20)
	}
	return strings.ToValidUTF8(strings.TrimSuffix(text, "\n"),
		"\uFFFD"), listing("without forbidden or secret files: ", names), err
}

// section returns a Markdown heading and what stands under it. The heading's marks may be left out.
func section(lines []string, heading string) ([]string, error) {
	start := -1
	depth := 0
	fence := ""

	for i, line := range lines {
		line = strings.TrimSpace(line)
		title := strings.TrimLeft(line, "#")
		level := len(line) - len(title)
		if !strings.HasPrefix(title, " ") {
			level = 0
		}

		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		case start >= 0 && level > 0 && level <= depth:
			return lines[start:i], nil
		case start < 0 && (line == heading || (level > 0 && strings.TrimSpace(title) == heading)):
			start = i
			depth = max(level, 1)
		}
	}

	if start < 0 {
		return nil, errNoHeading
	}
	return lines[start:], nil
}

// grep returns the matching lines and those around them. The patterns were written for Python, and may look around.
func grep(lines []string, s Selector) (kept []string, err error) {
	pattern, err := regexp2.Compile(s.Grep, regexp2.RE2)
	if err != nil {
		return nil, err
	}

	pattern.MatchTimeout = grepTime
	around := grepContext
	next := 0
	deadline := time.Now().Add(grepTime)
	if s.Context != nil {
		around = *s.Context
	}

	for i, line := range lines {
		found, err := pattern.MatchString(line)
		if err != nil || time.Now().After(deadline) {
			return nil, errors.New("the pattern takes too long: simplify it")
		}
		if !found {
			continue
		}

		from := max(i-around, next)
		to := min(i+around+1, len(lines))
		if from > next && len(kept) > 0 {
			kept = append(kept, "--")
		}
		kept = append(kept, lines[from:to]...)
		next = to
	}

	return kept, nil
}
