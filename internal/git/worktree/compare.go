package worktree

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"agent-kernel/internal/text/redact"
)

// maxCompared is the most files whose committed content is read for one comparison.
const maxCompared = 40

// Change is a file that differs between two snapshots.
type Change struct {
	// Path counts from the top of the checkout.
	Path string
	// Diff is empty if the content is not known, or differs only in its secrets or its mode.
	Diff string
	// Foreign marks a file that git does not track and that no agent is known to have changed. It has no Diff.
	Foreign bool
}

// Compare returns the files that differ between two snapshots of root, whether or not they were committed meanwhile.
func Compare(ctx context.Context, root string, before, after *Snapshot) ([]Change, error) {
	names := slices.Concat(slices.Collect(maps.Keys(before.Dirty)), slices.Collect(maps.Keys(after.Dirty)))
	if before.Head != after.Head && after.Head != "" {
		args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", before.Head, after.Head}
		if before.Head == "" {
			args = []string{"ls-tree", "-r", "-z", "--name-only", after.Head}
		}
		committed, err := git(ctx, root, "", args...)
		if err != nil {
			return nil, err
		}
		names = append(names, strings.FieldsFunc(string(committed), func(r rune) bool { return r == 0 })...)
	}

	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		was, wasDirty := before.Dirty[name]
		is, isDirty := after.Dirty[name]
		readOnce := was.Foreign != is.Foreign // so the stamps are of two kinds
		return wasDirty && isDirty && (was.Stamp == is.Stamp || (readOnce && was.Written == is.Written))
	})

	old, err := before.files(ctx, root, names)
	if err != nil {
		return nil, err
	}

	current, err := after.files(ctx, root, names)
	if err != nil {
		return nil, err
	}

	var changes []Change
	for _, name := range names {
		was := old[name]
		is := current[name]
		_, stillDirty := after.Dirty[name]

		if is.Foreign || (was.Foreign && !stillDirty) {
			changes = append(changes, Change{Path: name, Foreign: true})
		} else if was.Text != nil && is.Text != nil && was.Stamp != is.Stamp {
			changes = append(changes, Change{
				Path: name,
				Diff: unified(name, after.secrets.Mask(*was.Text), after.secrets.Mask(*is.Text)),
			})
		} else if was.Stamp != is.Stamp || (was.Stamp == "" && was.Text == nil) {
			changes = append(changes, Change{Path: name})
		}
	}

	return changes, nil
}

// files returns the named files as they were. One that it gives up on is left out.
func (s *Snapshot) files(ctx context.Context, root string, names []string) (map[string]File, error) {
	files := map[string]File{}
	var clean []string
	for _, name := range names {
		if file, dirty := s.Dirty[name]; dirty {
			files[name] = file
		} else if len(clean) < maxCompared {
			files[name] = File{Text: new("")}
			clean = append(clean, name) // missing, unless the commit has it
		}
	}

	if s.Head == "" || len(clean) == 0 {
		return files, nil
	}

	tree, err := git(ctx, root, "", append([]string{"--literal-pathspecs", "ls-tree", "-z", "--long", s.Head, "--"},
		clean...)...)
	if err != nil {
		return nil, err
	}

	type blob struct {
		name, mode string
		size       int
	}
	var blobs []blob
	var ids strings.Builder

	for record := range strings.SplitSeq(string(tree), "\x00") {
		facts, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 4 { // mode, type, id, size
			files[name] = File{Stamp: fields[2]}
			if size, err := strconv.Atoi(fields[3]); err == nil && size <= maxFileBytes &&
				strings.HasPrefix(fields[0], "100") && !Sensitive(name) {
				blobs = append(blobs, blob{name, fields[0], size})
				ids.WriteString(fields[2] + "\n")
			}
		}
	}

	if len(blobs) == 0 {
		return files, nil
	}

	contents, err := git(ctx, root, ids.String(), "cat-file", "--batch=")
	for _, b := range blobs {
		if len(contents) >= b.size+2 { // an empty header line, the content and a line break
			files[b.name] = fileOf(contents[1:1+b.size], b.mode == "100755")
			contents = contents[b.size+2:]
		}
	}
	return files, err
}

// DiffOf renders an edit that is known only from the texts that it took out and put in.
func DiffOf(name, removed, added string) string {
	if Sensitive(name) || len(removed)+len(added) > maxFileBytes {
		return ""
	}
	removed, _ = redact.Text(removed)
	added, _ = redact.Text(added)
	return unified(name, removed, added)
}

// unified returns the file's name and its changed lines, with one line around them.
func unified(name, before, after string) string {
	const headerLines = 4 // with that of the first hunk

	full := string(diff.Diff("a", endLine(before), "b", endLine(after)))
	if full == "" {
		return ""
	}
	lines := strings.Split(strings.TrimSuffix(full, "\n"), "\n")[headerLines:]

	changed := func(i int) bool { return i >= 0 && i < len(lines) && strings.IndexAny(lines[i], "+-") == 0 }
	kept := []string{"@@ " + name}
	for i, line := range lines {
		if strings.HasPrefix(line, "@@") {
			kept = append(kept, "@@")
		} else if changed(i-1) || changed(i) || changed(i+1) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// endLine keeps a missing last line break from counting as a change.
func endLine(text string) []byte {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return []byte(text)
}
