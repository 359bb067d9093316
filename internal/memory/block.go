package memory

import (
	"errors"
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/ban"
	"agent-kernel/internal/text/lists"
)

// Blocking is a person's word on what a rule stops, where it would otherwise only remind.
type Blocking struct {
	// Forbidden blocks all that the rule's text forbids, and Patterns block what they name.
	Forbidden bool
	Patterns  []string
	// Off takes the earlier blocks off.
	Off bool
}

func (b Blocking) adds() bool { return b.Forbidden || len(b.Patterns) > 0 }

func (b Blocking) check(k *kernel.Kernel) error {
	if (b.adds() || b.Off) && k.CallerCircle() != audience.Person {
		return fault.Invalid("only a person decides what a rule blocks: ask the user to run this in their own terminal")
	}
	return nil
}

func (b Blocking) refuseForPending(id string) error {
	if !b.adds() {
		return nil
	}
	return fault.Invalidf("this text waits for approval, so it cannot block yet: "+
		"run `agent-kernel approve %s` with the same --block or --block-pattern", id)
}

func (b Blocking) applyTo(m *db.Memory) error {
	var added []string
	if b.Forbidden {
		added = forbiddenBy(m.Text)
		if len(added) == 0 {
			return fault.Invalid("the text names no command, code or file that it forbids: " +
				"say what to block, as in --block-pattern 'run:npm install'")
		}
	}

	for _, pattern := range b.Patterns {
		parsed, err := ban.Parse(pattern)
		if err != nil {
			return fault.Invalid(err.Error())
		}
		added = append(added, parsed.String())
	}

	if b.Off && len(m.Blocks) > 0 {
		m.Blocks = nil
	}
	if len(added) > 0 {
		m.Blocks = lists.Distinct(m.Blocks, added)
	}
	return nil
}

// addToKnown makes a memory that is saved already block, as a new version of it.
func (b Blocking) addToKnown(tx *db.Tx, m *db.Memory) error {
	before := m.Blocks
	if err := b.applyTo(m); err != nil || slices.Equal(before, m.Blocks) {
		return err
	}

	m.Version = max(m.Version, 1) + 1
	m.UpdatedAt = tx.Now()
	return kernel.Revise(tx, "block", m, "")
}

// dropOutdatedBlocks ends the blocks of what a memory's earlier text forbade and its new one does not. Their refusal
// would quote a rule that says something else.
func dropOutdatedBlocks(k *kernel.Kernel, m *db.Memory, earlierText string) {
	earlier := forbiddenBy(earlierText)
	current := forbiddenBy(m.Text)

	for _, pattern := range earlier {
		if at := slices.Index(m.Blocks, pattern); at >= 0 && !slices.Contains(current, pattern) {
			m.Blocks = slices.Delete(slices.Clone(m.Blocks), at, at+1)
			k.Notify(fmt.Sprintf("The new text does not forbid %q, so that block ends.", pattern))
		}
	}
}

// isBlocking reports whether an id, which may be empty, is that of a rule in force that blocks.
func isBlocking(r *db.Reader, id string) (bool, error) {
	m, err := db.Get[*db.Memory](r, id)
	if errors.Is(err, db.ErrNotFound) {
		return false, nil
	}
	return err == nil && m.Status == db.StatusApproved && len(m.Blocks) > 0, err
}

func forbiddenBy(text string) (patterns []string) {
	for _, b := range ban.Read(text).Bans {
		patterns = append(patterns, b.String())
	}
	return patterns
}
