package ingest

import (
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

// maxListed bounds each list of a Report. The counts are always whole.
const maxListed = 100

// Counts says what became of records.
type Counts struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Skipped records were invalid, forgotten, older than the store's, or not allowed in.
	Skipped int `json:"skipped"`
	// Conflicted records had changed on both sides.
	Conflicted int `json:"conflicted"`
	// Removed records were forgotten because a replacing bundle lacks them.
	Removed int `json:"removed"`
}

// Report is what an import did.
type Report struct {
	Counts
	Kinds     map[db.Kind]Counts `json:"kinds"`
	Conflicts []Conflict         `json:"conflicts"`
	Warnings  []Warning          `json:"warnings"`
	// Invalid names the faults that were passed over, with their places.
	Invalid        []string `json:"invalid"`
	SecretsRemoved int      `json:"secretsRemoved"`
	// Proposed holds the ids of all proposals that the mode Propose made.
	Proposed []string `json:"-"`
	// Bundle is set if the source was one.
	Bundle *Bundle `json:"-"`
}

// Bundle is what a bundle says of itself.
type Bundle struct {
	Scope, KernelVersion string
	HasPolicies          bool
	// ObservedSessions counts the sessions whose observations it has.
	ObservedSessions int
}

// Conflict is a record whose version in the store stayed in force against another in the source.
type Conflict struct {
	Kind   db.Kind `json:"kind"`
	ID     string  `json:"id"`
	Bucket string  `json:"bucket,omitempty"`
	At     string  `json:"at"`
	// KeptAs is the id of the source's version, unless that says nothing new. For a memory it is a proposal's.
	KeptAs string `json:"keptAs,omitempty"`
}

// Warning is one oddity, however many records have it.
type Warning struct {
	Kind    db.Kind `json:"kind,omitempty"`
	Message string  `json:"message"`
	Count   int     `json:"count"`
	// First is where it was first met.
	First string `json:"first,omitempty"`
}

// Changed reports whether the import changed any record.
func (r Report) Changed() bool { return r.Added+r.Updated+r.Conflicted+r.Removed > 0 }

func newReport() Report {
	return Report{
		Kinds:     map[db.Kind]Counts{},
		Conflicts: []Conflict{},
		Warnings:  []Warning{},
		Invalid:   []string{},
		Proposed:  []string{},
	}
}

type outcome uint8

const (
	added outcome = iota
	updated
	unchanged
	skipped
	conflicted
	removed
)

func (c *Counts) add(o outcome) {
	*[...]*int{&c.Added, &c.Updated, &c.Unchanged, &c.Skipped, &c.Conflicted, &c.Removed}[o]++
}

func (r *Report) count(kind db.Kind, o outcome) {
	r.add(o)
	if kind != "" {
		counts := r.Kinds[kind]
		counts.add(o)
		r.Kinds[kind] = counts
	}
}

func (r *Report) warn(kind db.Kind, at jsonfile.Position, message string) {
	find := func() int {
		return slices.IndexFunc(r.Warnings, func(w Warning) bool { return w.Message == message && w.Kind == kind })
	}
	i := find()
	if i < 0 && len(r.Warnings) >= maxListed {
		kind = ""
		message = "other warnings"
		i = find()
	}

	if i < 0 {
		i = len(r.Warnings)
		r.Warnings = append(r.Warnings, Warning{Kind: kind, Message: message, First: at.String()})
	}
	r.Warnings[i].Count++
}

func listed[T any](list []T, item T) []T {
	if len(list) >= maxListed {
		return list
	}
	return append(list, item)
}
