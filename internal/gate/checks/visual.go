package checks

import (
	"bufio"
	"fmt"
	"image"
	_ "image/gif" // the formats of screenshots
	_ "image/jpeg"
	_ "image/png"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/textfile"
)

// Visual is the rule that a change to the user interface has been looked at.
type Visual struct {
	Required     bool   `toml:"required"`
	Dir          string `toml:"artifacts_dir"`
	FreshSeconds int    `toml:"freshness_seconds"`
}

// noteFields holds, for each thing that a note must say, the labels that it may have.
var noteFields = [][]string{
	{"Changed files", "Changed file", "Changed file(s)"},
	{"Route", "URL"},
	{"Viewport"},
	{"Observed", "Result", "Observed result"},
}

// LacksVisual looks for a fresh note that names a fresh image. Fresh is within the time limit, and not before the
// last change to the interface.
func (s *Settings) LacksVisual(changed []string, now time.Time) []Shortfall {
	if s.Visual == nil {
		return nil
	}

	dir := path.Clean(s.Visual.Dir)
	ui := those(changed, func(name string) bool {
		return isUI(name) && !isTest(name) && !strings.HasPrefix(name, dir+"/")
	})
	if len(ui) == 0 {
		return nil
	}

	since := now.Add(-time.Duration(s.Visual.FreshSeconds) * time.Second)
	if edited := s.lastWritten(ui...).Add(-clockSlack); edited.After(since) {
		since = edited
	}

	notes, images := s.artifacts(dir, since)
	why := "it has no note written since that change"
	for _, note := range notes {
		text, _ := textfile.Read(s.Path(note), maxNoteBytes) // what cannot be read lacks every field
		if missing := missingField(text); missing != "" {
			why = fmt.Sprintf("%s lacks a filled %q line", note, missing+":")
		} else if !slices.ContainsFunc(images, func(name string) bool {
			return strings.Contains(text, path.Base(name)) && isImage(s.Path(name))
		}) {
			why = note + " names no real image there that was taken since that change"
		} else {
			return nil
		}
	}

	return []Shortfall{{"visual", s.Visual.Required,
		fmt.Sprintf("The interface changed (%s), and %s/ does not show that it was looked at: %s. "+
			"Save a screenshot there, and a .md note that names it and has the lines Changed files:, Route:, "+
			"Viewport: and Observed:.",
			ui[0], dir, why)}}
}

// artifacts lists the notes and images written since a time. It follows no link.
func (s *Settings) artifacts(dir string, since time.Time) (notes, images []string) {
	// What cannot be listed is no evidence.
	_ = fs.WalkDir(os.DirFS(s.Root), dir, func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || !entry.Type().IsRegular() || s.lastWritten(name).Before(since):
		case hasExtension(name, "md"):
			notes = append(notes, name)
		case hasExtension(name, "png jpg jpeg gif webp"):
			images = append(images, name)
		}
		return nil
	})
	return notes, images
}

func missingField(note string) string {
	for _, labels := range noteFields {
		if !slices.ContainsFunc(labels, func(label string) bool {
			return isFilled(sections(note, slices.Concat(noteFields...))[label])
		}) {
			return labels[0]
		}
	}
	return ""
}

func isImage(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()

	content := bufio.NewReader(file)
	if header, err := content.Peek(30); err == nil && string(header[:4]) == "RIFF" {
		return string(header[8:15]) == "WEBPVP8"
	}
	size, _, err := image.DecodeConfig(content)
	return err == nil && size.Width > 0 && size.Height > 0
}
