// Package jsonstore knows where the npm tool keeps its records, and streams them
// from a store folder, a bundle or any one JSON file.
package jsonstore

import (
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
)

// Places in a store folder, with forward slashes.
const (
	BucketsDir = "source/memories"
	// SupersededDir is ours: the npm tool shows agents whatever lies in a bucket.
	SupersededDir = "source/superseded"
	// ConfigsDir is ours too, for configs that the npm tool has no file for.
	ConfigsDir   = "source/configs"
	InboxDir     = "inbox"
	EpisodesDir  = "episodes/archive"
	SessionsDir  = "runtime/sessions"
	SkillsDir    = "skills"
	SkillsFile   = "source/memories/skills.json"
	LessonsFile  = "source/failures/failure-lessons.json"
	AgentsFile   = "source/agents/agents.json"
	ProjectsFile = "source/projects/projects.json"
	IndexFile    = "episodes/index.json"
	DecisionsLog = "logs/approvals.jsonl"
)

// What marks a bundle.
const (
	BundleFormat  = "agent-kernel-export"
	BundleVersion = 1
)

// ConfigCommitLinks is the id of the config that ties commits to sessions.
const ConfigCommitLinks = "commit-links"

// EnvelopeSetting names the store's setting that keeps what stood around a registry's list.
func EnvelopeSetting(kind db.Kind) string { return "json.envelope." + string(kind) }

// ConfigFile returns where a config lies.
func ConfigFile(id string) string {
	switch id {
	case db.ConfigSettings:
		return "config.json"
	case db.ConfigPolicies:
		return "source/policies/policies.json"
	case db.ConfigEpisodeSources:
		return "episodes/sources.json"
	case ConfigCommitLinks:
		return "runtime/commits/index.json"
	}
	return ConfigsDir + "/" + FileName(id) + ".json"
}

// SkillFile returns where a skill's body lies.
func SkillFile(id string) string { return SkillsDir + "/" + FileName(id) + "/SKILL.md" }

// FileName returns name if every system takes it as the name of one file in a
// folder, and otherwise a safe name that no other name maps to.
func FileName(name string) string {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	device := slices.Contains([]string{"CON", "PRN", "AUX", "NUL"}, stem) ||
		(len(stem) == 4 && (stem[:3] == "COM" || stem[:3] == "LPT") && stem[3] >= '0' && stem[3] <= '9')
	unsafe := func(r rune) bool { return r < ' ' || r == 0x7f || strings.ContainsRune(`/\:*?"<>|`, r) }
	if name != "" && len(name) <= 128 && !device && !strings.ContainsFunc(name, unsafe) &&
		strings.Trim(name, ". ") == name {
		return name
	}
	return HashedName(name)
}

// HashedName returns a safe file name that differs from all others even where letter case is ignored.
func HashedName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9') || r == '_' || r == '-' {
			return r
		}
		return -1
	}, name)
	sum := sha256.Sum256([]byte(name))
	return strings.TrimLeft(fmt.Sprintf("%.60s-%x", plain, sum[:8]), "-_")
}

// Identity returns the one path by which a source is remembered, whether it exists yet or not.
func Identity(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return fspath.Real(path), nil
}

// Holds reports, with a few system calls, whether a folder may hold a JSON store.
func Holds(dir string) bool {
	return slices.ContainsFunc([]string{"source", InboxDir, EpisodesDir, SessionsDir}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// IDs maps records to a value. It keeps only a hash of each id, so that a million fit in a few tens of megabytes.
type IDs[V any] struct {
	seed   maphash.Seed
	values map[uint64]V
}

// NewIDs returns an empty map.
func NewIDs[V any]() IDs[V] { return IDs[V]{maphash.MakeSeed(), map[uint64]V{}} }

func (m IDs[V]) key(kind db.Kind, id string) uint64 {
	return maphash.Comparable(m.seed, [2]string{string(kind), id})
}

// Set gives a record a value.
func (m IDs[V]) Set(kind db.Kind, id string, value V) { m.values[m.key(kind, id)] = value }

// Get returns a record's value, or zero.
func (m IDs[V]) Get(kind db.Kind, id string) V { return m.values[m.key(kind, id)] }
