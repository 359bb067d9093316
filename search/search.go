// Package search is the query pipeline: it analyses a query, gathers
// candidates from the indexes, ranks them from their current rows and, for a
// context, packs the best into a token budget.
//
// Start at Engine. The indexes only nominate candidates, so a missing or stale
// Index costs time and never gives a wrong answer.
package search

import (
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/search/vectors"
)

// Limits on what a query may be.
const (
	MaxQueryBytes = 16 << 20
	DefaultLimit  = 10
	DefaultBudget = 1200
)

// Engine answers queries on one store. It is safe for concurrent use.
type Engine struct {
	store   *db.Store
	options Options
}

// Options configures an Engine.
type Options struct {
	// Index ranks the bulk of the documents. Without one, FTS5 does it all.
	Index Index
	// Vectors finds documents by their meaning, if the user has switched that on. It may be nil.
	Vectors *vectors.Index
	// CacheDir keeps the token vocabulary in a form that opens at once. Without it, every context pays to load it.
	CacheDir string
	// Now replaces the clock.
	Now func() time.Time
}

// New returns an engine. It opens nothing until it is asked something.
func New(store *db.Store, options Options) *Engine { return &Engine{store: store, options: options} }

// Query asks for records.
type Query struct {
	// Text is never syntax. Wholly in double quotes, it is an exact phrase. It may
	// be empty if Filter.Files is not.
	Text string
	// Report is Text as a parsed log, if the caller has that already. Only Failures uses it.
	Report *errorlog.Report
	// Kinds defaults to every searchable kind.
	Kinds []db.Kind
	// Filter applies before any cut. Its Limit is not used.
	Filter db.Filter
	// Project is the id of the current project, whose records win close calls.
	Project string
	// Root is that project's folder. With it, memories whose files are gone are marked stale.
	Root string
	// Audience is who reads the answer. It gets only what it may have, however the records matched.
	Audience audience.Audience
	Limit    int
	// ByMeaning lets meaning count too, if that is switched on. It costs a tenth of a second to load the model,
	// so it is for what somebody asks, and not for the look-ups that go with a write or a tool call.
	ByMeaning bool
	// Explain asks for the reasons behind the answer.
	Explain bool
}

// Answer is what a search found.
type Answer struct {
	// Results has the best first, and is never nil.
	Results []Result
	// Explanation is set if the query asked for it.
	Explanation *Explanation
}

// Match says whether a lesson is about the failure that was asked about.
type Match string

// The verdicts of a failure search.
const (
	MatchSame    Match = "same"
	MatchRelated Match = "related"
)

// Result is one record that was found. Its JSON form holds what a search adds to the record's own.
type Result struct {
	// Record is as much as the audience may have, except that a very long episode has only its best part as Text.
	Record db.Record `json:"-"`
	Kind   db.Kind   `json:"kind"`
	Score  float64   `json:"score"`
	// Snippet is the best passage, as plain text on one line. Of an episode it is the sentences that answer.
	Snippet string `json:"snippet"`
	// Quotes are the stretches of the record that Snippet is made of, with their own spacing.
	Quotes []string `json:"-"`
	// Highlights are the byte ranges of Snippet that matched.
	Highlights [][2]int `json:"highlights,omitempty"`
	// Partial marks an episode whose Text is only one part.
	Partial bool `json:"partial,omitempty"`
	// Match is set for lessons.
	Match Match `json:"match,omitempty"`
	// Stale marks a memory whose files are all gone.
	Stale bool `json:"stale,omitempty"`
	// Why lists what made up the score, if the query asked for an explanation.
	Why []string `json:"why,omitempty"`
	// Reasons then says in a person's words why it was chosen, as in "mentions orders".
	Reasons []string `json:"-"`
}

// Explanation says how a query was read, and what was left out of its answer.
type Explanation struct {
	// Notes are sentences on the query's terms and on where candidates came from.
	Notes   []string   `json:"notes"`
	LeftOut []Omission `json:"leftOut"`
}

// Omission is a record that was considered and not shown.
type Omission struct {
	Kind   db.Kind `json:"kind"`
	ID     string  `json:"id"`
	Score  float64 `json:"score"`
	Reason string  `json:"reason"`
	// Text is the start of the record, on one line.
	Text string `json:"-"`
}

// ContextQuery asks for what an agent should know, within a budget.
type ContextQuery struct {
	// Text and Files say what the work is about. With neither, the context holds the standing rules.
	Text  string
	Files []string
	// Project is the id of the current project, or "" outside any. Root is its folder.
	Project, Root string
	// Parents are the projects that this one is a submodule of. Their critical rules hold here too.
	Parents []Parent
	// Audience is as for a Query.
	Audience audience.Audience
	// Budget is the most o200k_base tokens that the text may have. It defaults to DefaultBudget.
	Budget int
	// Limit is the most records in each section; 0 leaves it to the budget.
	Limit int
	// ByMeaning is as for a Query.
	ByMeaning bool
	// IncludePending adds proposals that nobody has approved, marked as such.
	IncludePending bool
	Explain        bool
	Focus          Focus
	// Exclude has the ids of records that the reader has already. They are neither shown nor counted as omitted.
	Exclude []string
	// Knows says the same of a memory, for a reader whose knowledge is no list of ids. It may be nil.
	Knows func(*db.Memory) bool
	// BriefedAt, if set, is when the reader got the standing rules. One that was saved since is due whatever the task.
	BriefedAt db.Time
	// MaxBytes bounds the text's length too, unless it is 0.
	MaxBytes int
}

// Parent is a project around the current one, by its id and its folder.
type Parent struct{ Project, Root string }

// Focus narrows a context for a reader that gets several in a row.
type Focus int

// The kinds of focus.
const (
	FocusAll Focus = iota
	// FocusStanding keeps the rules that hold for any task: the critical ones, and those that are tied to no files.
	FocusStanding
	// FocusAdvice keeps only what the task calls for and can be acted on: no rule just because there is room,
	// no lesson that nobody has written on, and no episode.
	FocusAdvice
)

// Context is the text for an agent, and the records in it.
type Context struct {
	// Text is empty or ends with a newline. Print it as it is: Tokens counts all of it.
	Text   string
	Tokens int
	// The records shown, by section and never nil. An episode's Text is the lines that were shown.
	Rules, Lessons, Episodes, Pending []Result
	// Omitted counts the relevant records that did not fit, among those that were read.
	Omitted int
	// Untold counts the rules that were weighed, and that the reader still lacks: for want of room, or as another task's.
	Untold int
	// IsTooCrowded is set if the query matched no memory, and more than MaxRuleBook are in scope, so that none but
	// the critical ones could be given.
	IsTooCrowded bool
	Explanation  *Explanation
}
