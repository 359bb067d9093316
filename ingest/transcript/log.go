package transcript

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/lines"
)

// maxLineBytes is far above a line with a system prompt or a few images in it.
const maxLineBytes = 256 << 20

// outcome says what became of one line.
type outcome int

const (
	understood outcome = iota
	unknown
	unreadable
)

// readLog reads a file of JSON Lines, which may be compressed.
func readLog(ctx context.Context, source Source, earlier Earlier, markers []string) (*Conversation, error) {
	file, err := os.Open(source.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !isCompressed(source.Path) {
		return readRecords(ctx, io.NewSectionReader(file, 0, info.Size()), source, earlier, markers)
	}

	data, err := unpack(file, maxUnpackedBytes)
	if err != nil {
		return nil, err
	}
	return readRecords(ctx, bytes.NewReader(data), source, earlier, markers)
}

// logBytes is the content of a log.
type logBytes interface {
	io.ReaderAt
	Size() int64
}

func readRecords(
	ctx context.Context, file logBytes, source Source, earlier Earlier, markers []string,
) (*Conversation, error) {
	if !earlier.continuesIn(file, file.Size()) {
		earlier = Earlier{}
	}

	b := newBuilder(source, earlier, markers)
	b.path = source.Path
	if b.facts.Host == "" && slices.Contains(Hosts(), source.Agent) {
		b.setHost(source.Agent)
	}

	read, err := b.readLines(ctx, io.NewSectionReader(file, b.at, file.Size()-b.at))
	if err != nil {
		return nil, err
	}

	conversation, err := b.finish()
	if err != nil {
		return nil, err
	}

	conversation.Bookmark.Read = read
	conversation.Bookmark.Seal = seal(file, read)
	return conversation, nil
}

// continuesIn reports whether a file has only grown, and the text that came from it is as it was.
func (e Earlier) continuesIn(file io.ReaderAt, size int64) bool {
	mark := e.Bookmark
	if mark.Edition != edition && !mark.Excluded {
		return false
	}
	if mark.Read == 0 || size <= mark.Read || mark.Offset > mark.Read || seal(file, mark.Read) != mark.Seal {
		return false
	}
	return mark.Excluded || (mark.TextBytes <= len(e.Text) &&
		digest([]byte(e.Text[:mark.TextBytes])) == mark.TextDigest)
}

// seal identifies a file's first bytes by both their ends. An edit in between that changes the length moves the
// second end.
func seal(file io.ReaderAt, size int64) string {
	each := min(size, 4096)
	ends := make([]byte, 2*each)
	if _, err := file.ReadAt(ends[:each], 0); err != nil {
		return ""
	}
	if _, err := file.ReadAt(ends[each:], size-each); err != nil {
		return ""
	}
	return digest(ends)
}

// readLines returns the offset after the last whole line.
func (b *builder) readLines(ctx context.Context, in io.Reader) (int64, error) {
	for reader := lines.NewReader(in, maxLineBytes); !b.facts.Excluded; {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		}

		result := b.readLine(line)
		if b.startOver {
			return 0, errStartOver
		}

		if !line.Ended { // it is still being written, or lacks only its line feed: either way it is read again
			if result == unreadable && bytes.Contains(line.Text, []byte("}\r{")) {
				b.count(result) // carriage returns alone end no line, so waiting would not help
			}
			break
		}
		b.count(result)
		b.at += line.Size
	}
	return b.at, nil
}

func (b *builder) readLine(line lines.Line) outcome {
	record := bytes.TrimSpace(line.Text)
	switch {
	case len(record) == 0 && !line.TooLong:
		return understood
	case line.TooLong || record[0] != '{' || (len(record) > jsonfile.MaxItems && jsonfile.CheckLimits(record) != nil):
		return unreadable
	case b.facts.Host == "":
		b.setHost(hostOf(record))
	}

	switch b.facts.Host {
	case Codex:
		return b.codex(record)
	case Gemini:
		return b.gemini(record)
	case Copilot:
		return b.copilot(record)
	}
	return b.claude(record)
}

func (b *builder) setHost(host string) {
	b.facts.Host = host
	if host == Gemini {
		b.placeGemini()
	}
}

// hostOf tells the format from a record, or returns "".
func hostOf(record []byte) string {
	var keys struct{ Payload, ProjectHash, Message json.RawMessage }
	switch {
	case !decode(record, &keys):
	case isCopilotsHeader(record):
		return Copilot
	case keys.Payload != nil:
		return Codex
	case keys.ProjectHash != nil:
		return Gemini
	case keys.Message != nil:
		return Claude
	}

	return ""
}

// decode reports whether data is JSON. A field of another type than expected
// stays empty, because these formats are internal and change.
func decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// moment is a time in milliseconds since the Unix epoch. It is 0 for one that cannot be read.
type moment int64

// UnmarshalJSON takes RFC 3339, or a number of seconds or milliseconds.
func (m *moment) UnmarshalJSON(data []byte) error {
	const firstMillisecond, lastMillisecond = 1e11, 1e14 // the years 1973 and 5138
	var spelled time.Time
	var number float64
	if json.Unmarshal(data, &spelled) == nil && spelled.Unix() > 0 {
		number = float64(spelled.UnixMilli())
	} else if json.Unmarshal(data, &number) == nil && number < firstMillisecond {
		number *= 1000
	}

	if number >= firstMillisecond && number < lastMillisecond {
		*m = moment(number)
	}
	return nil
}

// exitCode is 0 for a value that is no number.
type exitCode int

// UnmarshalJSON also takes a number in quotes or with a fraction.
func (e *exitCode) UnmarshalJSON(data []byte) error {
	*e = exitCode(numberAfter(string(bytes.Trim(data, `"`)), ""))
	return nil
}

// content is a message's body: one string, one block or a list of blocks.
type content[Block any] struct {
	text   string
	blocks []Block
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *content[Block]) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		decode(data, &c.text)
	case '[':
		decode(data, &c.blocks)
	case '{':
		c.blocks = make([]Block, 1)
		decode(data, &c.blocks[0])
	}
	return nil
}
