package manifest

import (
	"bytes"
	"encoding/json"
	"time"
)

// The values of a manifest's "schema".
const (
	CheckpointSchema    = "kernel.checkpoint/v1"
	HandoffSchema       = "kernel.handoff/v1"
	RetrospectiveSchema = "kernel.retrospective-result/v1"
	ReceiptSchema       = "kernel.context-receipt/v1"
)

// The folders in which manifests are kept, from the top of the repository.
const (
	CheckpointDir    = "_meta/checkpoints"
	HandoffDir       = "_meta/handoffs"
	RetrospectiveDir = "_meta/reports"
)

// Manifest is a valid file. One of its four documents is set.
type Manifest struct {
	// Path counts from the top of the repository if the file is inside it, and is absolute otherwise.
	Path           string
	Schema, SHA256 string
	Checkpoint     *Checkpoint
	Handoff        *Handoff
	Retrospective  *Retrospective
	Receipt        *Receipt
}

// Resumable reports whether it is a checkpoint or a handoff. The methods below need that.
func (m *Manifest) Resumable() bool { return m.Checkpoint != nil || m.Handoff != nil }

// Identity says which manifest it is, and who made it.
func (m *Manifest) Identity() Identity {
	if m.Handoff != nil {
		return m.Handoff.Identity.Identity
	}
	return m.Checkpoint.Identity
}

// Created is when it was made.
func (m *Manifest) Created() time.Time {
	created, _ := time.Parse(time.RFC3339, m.Identity().Created) // checked when it was read
	return created
}

// Revision is where the checkout stood then.
func (m *Manifest) Revision() Revision {
	if m.Handoff != nil {
		return m.Handoff.Provenance.Revision
	}
	return m.Checkpoint.Provenance.Revision
}

// Context is what it has an agent read, and not read. Without a policy it is advisory.
func (m *Manifest) Context() HandoffContext {
	if m.Handoff != nil {
		return m.Handoff.Context
	}
	c := HandoffContext{Policy: m.Checkpoint.Context.Policy, Bounds: m.Checkpoint.Context.Bounds}
	if c.Policy.Mode == "" {
		c.Policy.Mode = Advisory
	}
	return c
}

// Encode returns a document as its file holds it.
func Encode(document any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(document) // ours hold only strings, numbers and lists
	return out.Bytes()
}
