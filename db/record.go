package db

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
)

// Kind names a kind of record.
type Kind string

// The kinds of record.
const (
	KindMemory      Kind = "memory"
	KindProposal    Kind = "proposal"
	KindLesson      Kind = "lesson"
	KindEpisode     Kind = "episode"
	KindSession     Kind = "session"
	KindObservation Kind = "observation"
	KindProject     Kind = "project"
	KindAgent       Kind = "agent"
	KindSkill       Kind = "skill"
	KindConfig      Kind = "config"
)

// Kinds lists every kind, with projects before the records that refer to them.
func Kinds() []Kind {
	return []Kind{
		KindProject, KindAgent, KindConfig, KindSkill, KindMemory, KindProposal, KindLesson, KindEpisode,
		KindSession, KindObservation,
	}
}

// SearchableKinds lists the kinds that have documents in the search index.
func SearchableKinds() []Kind { return []Kind{KindMemory, KindProposal, KindLesson, KindEpisode} }

// Record is a pointer to a Memory, Proposal, Lesson, Episode, Session,
// Observation, Project, Agent, Skill or Config.
type Record interface {
	Kind() Kind
	RecordID() string
	// columns pairs each column with the field that holds it, the id first.
	columns() []column
}

// New returns an empty record of a kind, or nil for an unknown kind.
func (k Kind) New() Record {
	switch k {
	case KindMemory:
		return new(Memory)
	case KindProposal:
		return new(Proposal)
	case KindLesson:
		return new(Lesson)
	case KindEpisode:
		return new(Episode)
	case KindSession:
		return new(Session)
	case KindObservation:
		return new(Observation)
	case KindProject:
		return new(Project)
	case KindAgent:
		return new(Agent)
	case KindSkill:
		return new(Skill)
	case KindConfig:
		return new(Config)
	}
	return nil
}

// NewID returns an id in the form prefix_YYYYMMDDhhmmss_hex that no record of this kind has.
// Memories and proposals share their ids, because approving keeps the id.
func (tx *Tx) NewID(kind Kind, prefix string) (string, error) {
	rivals := []Kind{kind}
	if kind == KindMemory || kind == KindProposal {
		rivals = []Kind{KindMemory, KindProposal}
	}

	for {
		var random [3]byte
		rand.Read(random[:])
		id := prefix + "_" + tx.now.UTC().Format("20060102150405") + "_" + hex.EncodeToString(random[:])
		free := true

		for _, rival := range rivals {
			taken, err := tx.Has(rival, id)
			if err != nil {
				return "", err
			}
			free = free && !taken
		}

		if free {
			return id, nil
		}
	}
}

// table holds the SQL that stores one kind.
type table struct {
	name           string
	selected       string // the columns, for a query that calls the table r
	insert, update string
}

var tables sync.Map // Kind to *table

func (k Kind) table() *table {
	if t, ok := tables.Load(k); ok {
		return t.(*table)
	}

	record := k.New()
	if record == nil {
		panic(fmt.Sprintf("db: unknown kind %q", k))
	}

	var names []string
	for _, c := range record.columns() {
		names = append(names, c.name)
	}

	name := string(k) + "s"
	if k == KindMemory {
		name = "memories"
	}

	t := &table{
		name:     name,
		selected: "r." + strings.Join(names, ", r."),
		insert: "INSERT INTO " + name + " (" + strings.Join(names, ", ") + ") VALUES (?" +
			strings.Repeat(", ?", len(names)-1) + ")",
		update: "UPDATE " + name + " SET " + strings.Join(names, " = ?, ") + " = ? WHERE pk = ?",
	}
	tables.Store(k, t)
	return t
}
