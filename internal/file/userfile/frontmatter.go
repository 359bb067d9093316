package userfile

import (
	"fmt"

	"agent-kernel/internal/text/markdown"
)

// PutDocument writes a generated Markdown file: front matter, which has to come before any marker, and a block.
// Text that the user added around the block stays. A file without a block is left alone, with ErrNotOurs.
func (f *File) PutDocument(b Block, front, body string) error {
	b.Preamble = front
	if isBlank(f.text) {
		return f.PutBlock(b, body)
	}

	parts, err := f.Split(b)
	if err != nil {
		return err
	}
	if !parts.Found {
		return fmt.Errorf("%s %w", f.path, ErrNotOurs)
	}
	if err := f.PutBlock(b, body); err != nil {
		return err
	}

	// Front matter that the user's own text follows is the user's.
	if old, between := markdown.CutFrontMatter(parts.Before); old == "" {
		f.set(f.withLineEndings(front)+f.text, ReplaceBlock)
	} else if isBlank(between) {
		_, rest := markdown.CutFrontMatter(f.text)
		f.set(f.withLineEndings(front)+rest, ReplaceBlock)
	}
	return nil
}

// RemoveDocument is the inverse of PutDocument. If the user added text, that stays with the front matter.
func (f *File) RemoveDocument(b Block) error {
	parts, err := f.Split(b)
	if err != nil || !parts.Found {
		return err
	}
	if _, between := markdown.CutFrontMatter(parts.Before); isBlank(between + parts.After) {
		f.end()
		return nil
	}
	return f.RemoveBlock(b)
}
