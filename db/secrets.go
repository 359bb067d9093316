package db

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"agent-kernel/internal/config"
	"agent-kernel/internal/text/redact"
)

// SecretPatterns returns the patterns of secrets in the user's policy pack, which hold in every project.
func (r *Reader) SecretPatterns() ([]string, error) {
	pack, err := Get[*Config](r, ConfigPolicies)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return secretPatternsIn(pack.Body), nil
}

func secretPatternsIn(pack []byte) []string {
	var fields struct{ SecretPatterns []string }
	_ = json.Unmarshal(pack, &fields) // the guard reports a broken pack, and what could be read still counts
	return fields.SecretPatterns
}

// secretPatterns knows the user's own patterns for any record. A project's patterns hold only for what comes
// from that project, so that a cloned repository cannot blank out the rest of the store. It is safe for concurrent use.
type secretPatterns struct {
	everywhere redact.Patterns
	// roots has the checkouts of each project, by its id.
	roots map[string][]string

	mu       sync.Mutex
	byFolder map[string]redact.Patterns
}

// secretPatterns reads them when the transaction first needs them, and again after it changed the pack or a checkout.
func (tx *Tx) secretPatterns() (*secretPatterns, error) {
	if tx.secrets != nil {
		return tx.secrets, nil
	}

	sources, err := tx.SecretPatterns()
	if err != nil {
		return nil, err
	}
	checkouts, err := tx.Checkouts()
	if err != nil {
		return nil, err
	}

	tx.secrets = &secretPatterns{
		everywhere: redact.Compile(sources),
		roots:      map[string][]string{},
		byFolder:   map[string]redact.Patterns{},
	}
	for _, checkout := range checkouts {
		tx.secrets.roots[checkout.ProjectID] = append(tx.secrets.roots[checkout.ProjectID], checkout.Root)
	}
	return tx.secrets, nil
}

// in returns the patterns for text that comes from any of some folders.
func (s *secretPatterns) in(folders ...string) redact.Patterns {
	s.mu.Lock()
	defer s.mu.Unlock()

	patterns := slices.Clip(s.everywhere)
	for _, folder := range folders {
		own, known := s.byFolder[folder]
		if !known {
			own = redact.Compile(config.SecretPatterns(folder))
			s.byFolder[folder] = own
		}

		for _, pattern := range own {
			if !patterns.Has(pattern.String()) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// of returns the patterns for a record: those of its project, and of the folder that it was made in.
func (s *secretPatterns) of(record Record) redact.Patterns {
	switch r := record.(type) {
	case *Project:
		return nil // it is recognised by its remote and its folder
	case *Config:
		if r.ID == ConfigPolicies {
			return nil // it spells out the very patterns
		}
	case *Memory:
		return s.from(r.ProjectID, r.Source.Cwd)
	case *Proposal:
		return s.from(r.ProjectID, r.Source.Cwd)
	case *Lesson:
		return s.from(r.ProjectID, r.Evidence.Cwd)
	case *Episode:
		return s.from(r.ProjectID, "")
	case *Session:
		return s.from(r.ProjectID, r.Cwd)
	case *Observation:
		return s.from(r.ProjectID, r.Cwd)
	}
	return s.everywhere
}

func (s *secretPatterns) from(projectID, folder string) redact.Patterns {
	return s.in(append([]string{folder}, s.roots[projectID]...)...)
}

// redactor returns one for text that is no record, and comes from some folders or from none.
func (tx *Tx) redactor(folders ...string) (*redactor, error) {
	secrets, err := tx.secretPatterns()
	if err != nil {
		return nil, err
	}
	return &redactor{patterns: secrets.in(folders...)}, nil
}

// holdsOurWords reports whether a column has ids or fixed words, which a wide pattern must not spoil.
func holdsOurWords(column string) bool {
	return strings.HasPrefix(column, "linked_") ||
		slices.Contains([]string{"project_id", "status", "scope", "level", "trust_level"}, column)
}

// Preparer returns a Prepare that also removes what the user's patterns match, and those of a policy pack
// that is about to be stored, which may be nil. Other goroutines may call it.
func (tx *Tx) Preparer(incomingPack json.RawMessage) (func(Record) (*Prepared, error), error) {
	stored, err := tx.secretPatterns()
	if err != nil {
		return nil, err
	}

	everywhere := slices.Concat(stored.everywhere, redact.Compile(secretPatternsIn(incomingPack)))
	secrets := &secretPatterns{everywhere: everywhere, roots: stored.roots, byFolder: map[string]redact.Patterns{}}
	return func(record Record) (*Prepared, error) { return prepare(record, secrets) }, nil
}

// withoutUsersSecrets prepares a record again if that was done without the user's patterns, and there are any for it.
func (tx *Tx) withoutUsersSecrets(p *Prepared) (*Prepared, error) {
	if p.knewPatterns {
		return p, nil
	}
	secrets, err := tx.secretPatterns()
	if err != nil || len(secrets.of(p.record)) == 0 {
		return p, err
	}

	again, err := prepare(p.record, secrets)
	if err != nil {
		return nil, err
	}
	again.redacted = slices.Concat(p.redacted, again.redacted)
	return again, nil
}
