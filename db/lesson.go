package db

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf16"

	"agent-kernel/internal/text/errorlog"
)

// Lesson is a failure that happened, with its cause and fix once they are known.
type Lesson struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// Scope is kept for export. ProjectID is what decides where a lesson is shown.
	Scope string `json:"scope"`
	// Project is the project's name as it was recorded.
	Project     string `json:"project"`
	ProjectID   string `json:"projectId,omitempty"`
	Agent       string `json:"agent"`
	FailureType string `json:"failureType"`
	// ErrorSignature is the lesson's readable title.
	ErrorSignature string `json:"errorSignature"`
	// Fingerprint is the npm tool's identity of a lesson. It is computed if empty.
	Fingerprint string `json:"fingerprint"`
	// Signature identifies the error whatever its folders, line numbers and times.
	// It is computed from Log on every write.
	Signature          string   `json:"signature,omitempty"`
	Symptoms           []string `json:"symptoms"`
	RootCause          string   `json:"rootCause"`
	FixRecipe          []string `json:"fixRecipe"`
	PreventionRule     string   `json:"preventionRule"`
	Evidence           Evidence `json:"evidence"`
	PromoteTo          []string `json:"promoteTo"`
	Targets            []string `json:"targets"`
	Tags               []string `json:"tags"`
	Occurrences        int      `json:"occurrences"`
	FirstSeenAt        Time     `json:"firstSeenAt"`
	LastSeenAt         Time     `json:"lastSeenAt"`
	CreatedAt          Time     `json:"createdAt"`
	UpdatedAt          Time     `json:"updatedAt"`
	Version            int      `json:"version"`
	Files              []string `json:"files,omitempty"`
	ProposedAt         Time     `json:"proposedAt,omitempty"`
	ProposedMemoryType string   `json:"proposedMemoryType,omitempty"`
	// Repair is the remedy that hooks and transcripts have shown.
	Repair *Repair `json:"repair,omitempty"`
	// PassedAt is when the failure last ended, and FlakyPasses how often it did by a retry with nothing changed.
	PassedAt    Time `json:"passedAt,omitempty"`
	FlakyPasses int  `json:"flakyPasses,omitempty"`
	// Answered counts the occurrences at which a hook gave the agent a known cause or fix.
	Answered int `json:"answered,omitempty"`
	// Personal is as for a Statement.
	Personal bool   `json:"personal,omitempty"`
	Carried  string `json:"-"`
}

// Evidence is the latest occurrence of a failure.
type Evidence struct {
	Command       string   `json:"command"`
	ExitCode      *int     `json:"exitCode"`
	Cwd           string   `json:"cwd"`
	FilesTouched  []string `json:"filesTouched"`
	OutputExcerpt string   `json:"outputExcerpt"`
}

// Kind implements Record.
func (*Lesson) Kind() Kind { return KindLesson }

// RecordID implements Record.
func (l *Lesson) RecordID() string { return l.ID }

// Log returns the best record of the error itself: the output, or else what was said of it.
func (l *Lesson) Log() string {
	switch {
	case strings.TrimSpace(l.Evidence.OutputExcerpt) != "":
		return l.Evidence.OutputExcerpt
	case len(l.Symptoms) > 0:
		return strings.Join(l.Symptoms, "\n")
	}
	return l.ErrorSignature
}

func (l *Lesson) columns() []column {
	e := &l.Evidence
	return []column{
		{"id", plain(&l.ID)}, {"project_id", reference{&l.ProjectID}}, {"project_name", text{&l.Project}},
		{"status", text{&l.Status}}, {"scope", text{&l.Scope}}, {"agent", text{&l.Agent}},
		{"failure_type", text{&l.FailureType}}, {"error_signature", text{&l.ErrorSignature}},
		{"symptoms", list{&l.Symptoms}}, {"root_cause", text{&l.RootCause}}, {"fix_recipe", list{&l.FixRecipe}},
		{"prevention_rule", text{&l.PreventionRule}},
		{"command", text{&e.Command}}, {"exit_code", plain(&e.ExitCode)}, {"folder", text{&e.Cwd}},
		{"files_touched", list{&e.FilesTouched}}, {"output", text{&e.OutputExcerpt}},
		// These two come after the text they are made from, so secrets are gone by then.
		{"signature", signatureOf{l}}, {"fingerprint", fingerprintOf{l}},
		{"promote_to", list{&l.PromoteTo}}, {"targets", list{&l.Targets}}, {"tags", list{&l.Tags}},
		{"files", list{&l.Files}},
		{"occurrences", plain(&l.Occurrences)}, {"first_seen_at", plain(&l.FirstSeenAt)},
		{"last_seen_at", plain(&l.LastSeenAt)},
		{"created_at", plain(&l.CreatedAt)}, {"updated_at", plain(&l.UpdatedAt)}, {"version", plain(&l.Version)},
		{"proposed_at", plain(&l.ProposedAt)}, {"proposed_type", text{&l.ProposedMemoryType}},
		{"repair", asJSON(&l.Repair)}, {"passed_at", plain(&l.PassedAt)}, {"flaky_passes", plain(&l.FlakyPasses)},
		{"answered", plain(&l.Answered)},
		{"personal", plain(&l.Personal)}, {"carried", carried{&l.Carried}},
	}
}

func (l *Lesson) namedFiles() []string { return slices.Concat(l.Files, l.Evidence.FilesTouched) }

func (l *Lesson) searchText(string, int) string {
	output := errorlog.StripANSI(l.Evidence.OutputExcerpt)
	lines := []string{output}

	// The title and the symptoms are mostly lines of the output, and must not count twice.
	for _, line := range append(slices.Clone(l.Symptoms), l.ErrorSignature) {
		line = errorlog.StripANSI(line)
		if !slices.ContainsFunc(lines, func(known string) bool { return strings.Contains(known, line) }) {
			lines = append(lines, line)
		}
	}
	lines = append(append(lines, l.Evidence.Command, l.RootCause), l.FixRecipe...)
	return joinLines(append(lines, l.PreventionRule, strings.Join(l.Tags, " "), strings.Join(l.namedFiles(), " "))...)
}

type signatureOf struct{ l *Lesson }

func (f signatureOf) target() any { return &f.l.Signature }
func (f signatureOf) value(*redactor) (any, error) {
	f.l.Signature = errorlog.Parse(f.l.Log()).Signature()
	return f.l.Signature, nil
}

type fingerprintOf struct{ l *Lesson }

func (f fingerprintOf) target() any { return &f.l.Fingerprint }
func (f fingerprintOf) value(*redactor) (any, error) {
	if l := f.l; l.Fingerprint == "" {
		parts := []string{l.Project, l.Evidence.Command, l.ErrorSignature}
		for i, part := range parts {
			// The npm tool cut each part at 400 UTF-16 code units.
			units := utf16.Encode([]rune(strings.TrimSpace(strings.ReplaceAll(part, "\r", ""))))
			parts[i] = strings.ToLower(string(utf16.Decode(units[:min(len(units), 400)])))
		}
		sum := sha256.Sum256([]byte(strings.Join(parts, "\n---\n")))
		l.Fingerprint = hex.EncodeToString(sum[:12])
	}
	return f.l.Fingerprint, nil
}

func LessonStatuses() []string {
	return []string{StatusCaptured, StatusProposed, StatusApproved, StatusRejected, StatusArchived}
}

// Headline returns the line that best tells a lesson's error.
func Headline(l *Lesson) string {
	if errorlog.IsBanner(l.ErrorSignature) { // as the first release titled a failed test
		return errorlog.Parse(l.Log()).Headline()
	}

	for _, symptom := range l.Symptoms {
		if strings.Contains(symptom, l.ErrorSignature) {
			return symptom
		}
	}
	return l.ErrorSignature
}
