package userfile

import (
	"fmt"
	"slices"
	"strings"
)

// Block describes a run of lines that the program owns, between two marker lines.
type Block struct {
	Start, End string
	// First puts a new block at the top, below any #! line, instead of at the end.
	First bool
	// Preamble starts a file that is new or empty, such as "#!/bin/sh\n". It goes when it is all that is left.
	Preamble string
	// Repair drops marker lines that have no partner, and keeps the text around them. Otherwise they are an error.
	Repair bool
}

// MarkdownBlock is the block in guidance files.
func MarkdownBlock() Block {
	return Block{Start: "<!-- agent-kernel:start -->", End: "<!-- agent-kernel:end -->"}
}

// HashBlock is a block in a file whose comments start with #. Its name is "agent-kernel", or that with a suffix.
func HashBlock(name string) Block {
	return Block{Start: "# " + name + ":start", End: "# " + name + ":end"}
}

// span is a block's place: from its first line to past its last, and its body within that.
type span struct{ start, bodyStart, bodyEnd, end int }

type line struct {
	text       string
	start, end int
}

func splitLines(text string) (lines []line) {
	offset := 0
	for l := range strings.Lines(text) {
		lines = append(lines, line{strings.TrimRight(l, whiteSpace), offset, offset + len(l)})
		offset += len(l)
	}
	return lines
}

// find returns the blocks, and the marker lines that have no partner.
func (b Block) find(text string) (blocks []span, strays []line) {
	lines := splitLines(text)
	var open *line
	for i := 0; i < len(lines); i++ {
		switch l := lines[i]; strings.TrimLeft(l.text, whiteSpace) {
		case b.Start:
			if open != nil {
				strays = append(strays, *open)
			}
			open = &l
		case b.End:
			if open == nil {
				strays = append(strays, l)
			} else {
				blocks = append(blocks, span{open.start, open.end, l.start, l.end})
				open = nil
			}
		default:
			if open == nil && strings.HasPrefix(b.Start, "<!--") {
				i += fenceLength(lines[i:]) // markers in a code example are the user's text
			}
		}
	}

	if open != nil {
		strays = append(strays, *open)
	}
	return blocks, strays
}

// fenceLength returns how many lines further down a code fence closes, or 0 if none both opens and closes.
func fenceLength(lines []line) int {
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(lines[0].text, mark)
		if fence := strings.TrimSuffix(lines[0].text, info); len(fence) >= 3 && !strings.Contains(info, mark) {
			return 1 + slices.IndexFunc(lines[1:], func(l line) bool {
				return strings.HasPrefix(l.text, fence) && strings.Trim(l.text, mark) == ""
			})
		}
	}
	return 0
}

func (f *File) blocks(b Block) ([]span, error) {
	blocks, strays := b.find(f.text)
	if len(strays) == 0 {
		return blocks, nil
	}
	if !b.Repair {
		return nil, f.refuse("has the marker %q on line %d without its partner", strings.TrimSpace(strays[0].text),
			1+strings.Count(f.text[:strays[0].start], "\n"))
	}
	for _, stray := range slices.Backward(strays) {
		f.set(f.text[:stray.start]+f.text[stray.end:], RepairBlock)
	}

	return f.blocks(b)
}

// Parts is a file taken apart at its first block.
type Parts struct {
	Found bool
	// Before and After are the user's text. Without a block, Before is all of it.
	Before, Body, After string
}

// Own returns the user's text, without white space around it.
func (p Parts) Own() string { return strings.Trim(p.Before+p.After, whiteSpace) }

// Split takes the file apart. The parts end their lines with \n, whatever the file does.
func (f *File) Split(b Block) (Parts, error) {
	blocks, err := f.blocks(b)
	if err != nil || len(blocks) == 0 {
		return Parts{Before: withEnding(f.text, "\n")}, err
	}

	text := b.without(f.text, blocks[1:])
	at := blocks[0]
	at.end = min(at.end, len(text))

	return Parts{
		true,
		withEnding(text[:at.start], "\n"),
		withEnding(text[at.bodyStart:at.bodyEnd], "\n"),
		withEnding(text[at.end:], "\n"),
	}, nil
}

// PutBlock makes body the content of the file's one block. A block that is there keeps its place.
func (f *File) PutBlock(b Block, body string) error {
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	if b.HoldsMarker(body) {
		return fmt.Errorf("the text for %s holds a marker line", f.path)
	}

	blocks, err := f.blocks(b)
	if err != nil {
		return err
	}

	if len(blocks) == 0 {
		f.addBlock(b, b.Start+"\n"+body+b.End+"\n")
		return nil
	}

	text := b.without(f.text, blocks[1:])
	at := blocks[0]
	f.set(text[:at.bodyStart]+withEnding(body, endingOf(text[:at.bodyStart]))+text[at.bodyEnd:], ReplaceBlock)
	return nil
}

// HoldsMarker reports whether a line of text would be read as one of the block's markers.
func (b Block) HoldsMarker(text string) bool {
	return slices.ContainsFunc(splitLines(text), func(l line) bool {
		trimmed := strings.TrimLeft(l.text, whiteSpace)
		return trimmed == b.Start || trimmed == b.End
	})
}

// addBlock joins a block to the text in a way that without can take back with no record of it.
func (f *File) addBlock(b Block, block string) {
	text := f.text
	ending := f.lineEnding()
	block = withEnding(block, ending)
	if b.isBare(text) {
		f.begin()
		f.set(withEnding(b.Preamble, ending)+block, AppendBlock)
		return
	}

	switch first, rest, ended := strings.Cut(text, "\n"); {
	case !b.First:
		// This makes a blank line, unless the last line had no ending.
		text += ending + block
	case !strings.HasPrefix(text, "#!"):
		text = block + text
	case ended:
		text = first + "\n" + block + rest
	default:
		text += ending + strings.TrimSuffix(block, ending)
	}

	f.set(text, AppendBlock)
}

// isBare reports whether a text has nothing of the user's.
func (b Block) isBare(text string) bool { return isBlank(text) || withEnding(text, "\n") == b.Preamble }

// RemoveBlock is the inverse of PutBlock.
func (f *File) RemoveBlock(b Block) error {
	blocks, err := f.blocks(b)
	if err != nil || len(blocks) == 0 {
		return err
	}
	f.set(b.without(f.text, blocks), RemoveBlock)
	if b.isBare(f.text) {
		f.end()
	}
	return nil
}

// without cuts blocks out of a text, with the line ending that addBlock put before each.
func (b Block) without(text string, blocks []span) string {
	for _, at := range slices.Backward(blocks) {
		before := text[:at.start]
		after := text[min(at.end, len(text)):]
		joined := strings.TrimSuffix(before, endingOf(text[:at.bodyStart]))
		if (b.First && after == "" && !strings.HasSuffix(text, "\n")) ||
			(!b.First && (after == "" || strings.HasSuffix(joined, "\n"))) {
			before = joined
		}
		text = before + after
	}
	return text
}

// endingOf returns the ending of a text's last line.
func endingOf(text string) string {
	if strings.HasSuffix(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
