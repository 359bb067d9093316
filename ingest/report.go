package ingest

import (
	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

// maxListed bounds each list of a Report. The counts are always whole.
const maxListed = 100

// Report is what an import of JSON did.
type Report struct {
	Tally
	Conflicts []Conflict `json:"conflicts"`
	Warnings  []Warning  `json:"warnings"`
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

func newReport() Report {
	return Report{
		Tally:     NewTally(),
		Conflicts: []Conflict{},
		Warnings:  []Warning{},
		Invalid:   []string{},
		Proposed:  []string{},
	}
}

// warn counts a warning. Once the list is full, all new ones share one entry.
func (r *Report) warn(kind db.Kind, at jsonfile.Position, message string) {
	if len(r.Warnings) >= maxListed && indexOfWarning(r.Warnings, kind, message) < 0 {
		kind = ""
		message = "other warnings"
	}
	r.Warnings = CountWarning(r.Warnings, kind, at.String(), message)
}

// listed appends an item, unless the list is full.
func listed[T any](list []T, item T) []T {
	if len(list) >= maxListed {
		return list
	}
	return append(list, item)
}
