// Package foreign imports the stores of other memory tools. Package reader turns each tool's records into Items,
// and Import saves those as proposals, episodes, lessons and synonyms.
package foreign

import (
	"context"

	"agent-kernel/db"
)

// Format names a tool's way of storing memory.
type Format string

// The formats that can be read.
const (
	AgentDB      Format = "agentdb"
	Engram       Format = "engram"
	ClaudeMem    Format = "claude-mem"
	ClaudeMemory Format = "claude-memory"
	Mem0         Format = "mem0"
	Markdown     Format = "markdown"
)

// Location is a file or folder in a format.
type Location struct {
	Format Format `json:"format"`
	Path   string `json:"path"`
}

// Source is a location that can be read.
type Source struct {
	Location
	// Root is the project folder that the source lies in, if it lies in one.
	Root string
	// Files are those that are read.
	Files []string
	// Read streams the items. It changes nothing at the location.
	Read func(context.Context, Sink) error
}

// Sink receives what a source holds.
type Sink interface {
	Add(Item) error
	// Warn reports something that a person should know, and where it was met.
	Warn(at, message string)
}

// Kind says what an item becomes.
type Kind int

// The kinds of item.
const (
	// Statement is a rule or a note, which needs approval.
	Statement Kind = iota
	// History is an account of past work.
	History
	// Failure is one occurrence of an error, whose output is the Text.
	Failure
	// Fix is a problem, the Title, and how it was solved, the Text.
	Fix
	// Synonym says that the Title also means the Text.
	Synonym
)

// Place is the project that an item names. The zero value is the source's own project.
type Place struct {
	Global bool
	// Folder and Name are as the tool recorded them, perhaps on another machine.
	Folder, Name string
}

// Item is one record of another tool.
type Item struct {
	Kind Kind
	// Key identifies the record through its edits and copies. Without one, its content does.
	Key string
	// Local says that the same key or content in another project is another record.
	Local bool
	// At is where the item is, for messages.
	At    string
	Place Place

	Title, Text string
	// Context is what each part of a Text that has to be split must start with. Without it, the first line serves.
	Context string
	// Formerly holds the texts that earlier releases made of an item without a key. The item takes over the record of
	// the first, unless SharesFormer says that another item does.
	Formerly     []string
	SharesFormer bool
	// Detail is a statement's evidence, or the circumstances of a failure.
	Detail string
	// Type and Level are a statement's, in the store's terms.
	Type, Level string
	// Agent is who did the work, if the tool says.
	Agent            string
	Tags, Files      []string
	Created, Updated db.Time

	// Skip is the reason why the item is not to be imported.
	Skip string
	// Withdrawn, with Skip, says that the tool no longer shows it to agents, so an earlier import is taken back.
	Withdrawn bool
}

// Withdraw marks an item as one that the tool keeps from agents.
func (i *Item) Withdraw(reason string) {
	i.Skip = reason
	i.Withdrawn = true
}
