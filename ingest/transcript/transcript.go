package transcript

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"time"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/text/redact"
)

// The hosts whose transcripts are understood, as episodes name them.
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	OpenCode = "opencode"
	Copilot  = "copilot"
)

// Hosts lists the hosts.
func Hosts() []string { return []string{Claude, Codex, Gemini, OpenCode, Copilot} }

// Source is one transcript: a file, or a session in OpenCode's database.
type Source struct {
	// Agent need not be a host. The format is then told from the content.
	Agent, Path string
	// Session is set for a database.
	Session string
	// Stamp changes whenever the transcript does.
	Stamp    string
	Modified time.Time
	// SecretsIn, if set, returns the user's own patterns of secrets for the folder that the session ran in.
	SecretsIn func(folder string) redact.Patterns
	// WantsActions has the commands and edits read too, with their output.
	WantsActions bool
}

// Name tells a source from all others. A log has one name in all its forms.
func (s Source) Name() string {
	if s.Session == "" {
		return plainPath(s.Path)
	}
	return s.place()
}

// place says where a person finds the source.
func (s Source) place() string {
	if s.Session == "" {
		return s.Path
	}
	return s.Path + "#" + s.Session
}

// Facts is what a transcript says about itself.
type Facts struct {
	Host    string `json:"host,omitempty"`
	Session string `json:"session,omitempty"`
	// Parent is the session that a subagent worked for.
	Parent string `json:"parent,omitempty"`
	// Delegated says that an agent gave the session its tasks, even if the log names no parent.
	Delegated bool   `json:"delegated,omitempty"`
	Folder    string `json:"folder,omitempty"`
	// Started and Ended are in milliseconds since the Unix epoch, or 0.
	Started int64 `json:"started,omitempty"`
	Ended   int64 `json:"ended,omitempty"`
	// Spawned holds the ids of Codex's subagents.
	Spawned []string `json:"spawned,omitempty"`
	// Excluded says that a turn holds an exclusion marker. Nothing else of the conversation is kept then.
	Excluded bool `json:"excluded,omitempty"`
	// HasEvents says that a Codex log has turns as events, so that its raw model messages are not needed.
	HasEvents bool `json:"hasEvents,omitempty"`
	// OwnHistoryStart numbers the first record of a Codex subagent that is no copy of its parent's.
	OwnHistoryStart int `json:"ownHistoryStart,omitempty"`
}

func (f Facts) isSubagent() bool { return f.Parent != "" || f.Delegated }

// edition goes up when the readers make another text of the same log. The next sync then reads each log again.
const edition = 1

// Bookmark says where to go on in a file that grows. It holds none of the conversation's words.
type Bookmark struct {
	Facts
	// Edition is that of the readers which set the bookmark.
	Edition int `json:"edition,omitempty"`
	// Read counts the bytes of whole lines that were read, and Seal identifies them.
	Read int64  `json:"read,omitempty"`
	Seal string `json:"seal,omitempty"`
	// Offset is where the first message starts that later lines may still change. The rest describes the messages
	// before it.
	Offset     int64  `json:"offset,omitempty"`
	TextBytes  int    `json:"textBytes,omitempty"`
	TextDigest string `json:"textDigest,omitempty"`
	Turns      int    `json:"turns,omitempty"`
	Titled     bool   `json:"titled,omitempty"`
	// Keys holds four bytes for each message's id, to notice when one is written again.
	Keys []byte `json:"keys,omitempty"`
}

// Earlier is the outcome of the last reading of a source. The zero value reads from the start.
type Earlier struct {
	Bookmark    Bookmark
	Title, Text string
}

// Conversation is a whole transcript, however little of it had to be read.
type Conversation struct {
	Facts
	// Title is the start of the first prompt, or "".
	Title, Text string
	Turns       int
	// Files are those that were edited. If Resumed is set, they add to the earlier ones.
	Files   []string
	Resumed bool
	// Removed names a redaction rule for each secret or private span in the newly read lines.
	Removed []string
	// Unknown counts the newly read records of an unknown type, and Unreadable the lines that are no record.
	Unknown, Unreadable int
	Bookmark            Bookmark
	// Actions is filled only if the source wants them. Unlike the text, they may hold secrets.
	Actions []failure.PastAction
}

// errStartOver says that a new line changes what lies before the bookmark.
var errStartOver = errors.New("the transcript has to be read from its start")

// Read reads a source, from its bookmark if it has only grown. A turn that holds one of the markers excludes the
// conversation.
func Read(ctx context.Context, source Source, earlier Earlier, markers []string) (*Conversation, error) {
	if source.Session != "" {
		return inDatabase(source.Path, func(pool *sql.DB) (*Conversation, error) {
			return readOpenCodeSession(ctx, pool, source, markers)
		})
	}

	if source.Agent == OpenCode {
		return readOpenCodeExport(source, markers)
	}

	if source.isGeminiDocument() {
		return readOlderChat(source, markers)
	}

	conversation, err := readLog(ctx, source, earlier, markers)
	if errors.Is(err, errStartOver) {
		return readLog(ctx, source, Earlier{}, markers)
	}
	return conversation, err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
