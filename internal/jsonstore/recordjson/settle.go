package recordjson

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

// longText is the longest memory that the npm tool's `validate` accepts.
const longText = 4000

// settle fills in defaults and gives known values their usual spelling.
func (d decoder) settle(record db.Record) error {
	switch r := record.(type) {
	case *db.Memory:
		r.Bucket = d.Place
		d.choose("status", &r.Status, db.StatusApproved, db.StatusPending, db.StatusRejected, db.StatusSuperseded)
		if d.Foreign && !d.has("source") {
			r.Source.Channel = "migration"
		}
		return d.settleStatement(&r.Statement)
	case *db.Proposal:
		r.Status = cmp.Or(d.Place, r.Status)
		if !d.choose("status", &r.Status, db.StatusPending, db.StatusApproved, db.StatusRejected) {
			r.Status = db.StatusPending
		}
		if r.Status != db.StatusPending && r.DecidedAt == 0 {
			r.DecidedAt = d.options.DecidedAt[d.ID()]
		}
		return d.settleStatement(&r.Statement)
	case *db.Lesson:
		if r.Log() == "" && r.RootCause == "" && r.PreventionRule == "" && len(r.FixRecipe) == 0 &&
			!d.has("errorSignature") {
			return errors.New("a failure lesson needs an errorSignature, symptoms or evidence")
		}

		d.choose("status", &r.Status, db.StatusCaptured, db.StatusProposed, db.StatusApproved, db.StatusRejected,
			db.StatusArchived)
		r.Occurrences = max(r.Occurrences, 1)
		r.Version = cmp.Or(r.Version, 1)
		r.CreatedAt = cmp.Or(r.CreatedAt, r.FirstSeenAt)
		r.FirstSeenAt = cmp.Or(r.FirstSeenAt, r.CreatedAt)
		r.LastSeenAt = cmp.Or(r.LastSeenAt, r.UpdatedAt, r.CreatedAt)
		r.UpdatedAt = cmp.Or(r.UpdatedAt, r.LastSeenAt)
		d.bind(&r.ProjectID)
	case *db.Episode:
		if !d.has("text", "title", "summary") {
			return errors.New("an episode needs a text, title or summary")
		}
		r.UpdatedAt = cmp.Or(r.UpdatedAt, r.CreatedAt)
		r.Version = cmp.Or(r.Version, 1)
		d.bind(&r.ProjectID)
	case *db.Session:
		d.choose("status", &r.Status, "active", "completed")
	case *db.Observation:
		r.SessionID = cmp.Or(r.SessionID, d.Place, "unknown")
		d.choose("type", &r.Type, "manual_note", "user_prompt", "assistant_plan", "tool_use", "tool_result",
			"tool_failure", "file_read",
			"file_edit", "command_run", "command_failure", "test_failure", "guard_block", "permission_prompt",
			"session_summary")
	case *db.Agent:
		d.choose("trustLevel", &r.TrustLevel, "read-only", "capture-only", "propose-only", "trusted-local")
	case *db.Project:
		r.Name = cmp.Or(r.Name, r.ID)
	}
	return nil
}

func (d decoder) settleStatement(s *db.Statement) error {
	for _, key := range []string{"content", "summary", "title"} {
		if s.Text == "" {
			other, _ := member(d.Value, key)
			s.Text = other.Text
		}
	}

	if text, _ := member(d.Value, "text"); s.Text == "" && text.Kind != jsonfile.String {
		return errors.New(`a memory or proposal needs a "text"`)
	}

	if strings.TrimSpace(s.Text) == "" {
		d.warn("an empty text was kept")
	} else if len(s.Text) > longText && utf8.RuneCountInString(s.Text) > longText {
		d.warn("a text of more than %d characters was kept", longText)
	}

	s.Type = cmp.Or(s.Type, d.Type)
	d.choose("type", &s.Type, db.TypeRule, db.TypePolicy, db.TypePreference, db.TypeWorkflow, db.TypeProjectNote,
		db.TypeSkillTrigger)
	d.choose("scope", &s.Scope, db.ScopeGlobal, db.ScopeProject)
	d.choose("level", &s.Level, db.LevelStandard, db.LevelCritical, db.LevelNote)
	if s.Targets == nil {
		s.Targets = []string{"all"}
	}

	s.UpdatedAt = cmp.Or(s.UpdatedAt, s.CreatedAt)
	s.Version = cmp.Or(s.Version, 1)
	d.bind(&s.ProjectID)
	return nil
}

func (d decoder) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := member(d.Value, key)
		return ok
	})
}

// choose gives value the spelling of the known one that it means; the first is the default.
func (d decoder) choose(name string, value *string, known ...string) bool {
	if slices.Contains(known, *value) {
		return true
	}

	folded := FoldKey(strings.TrimRight(strings.TrimSpace(*value), "."))
	for _, candidate := range known {
		if folded == "" || folded == FoldKey(candidate) {
			*value = candidate
			return true
		}
	}

	if name == "scope" {
		d.warn("unknown scope %s was kept, and counts as global", quote(*value))
	} else {
		d.warn("unknown %s %s was kept", name, quote(*value))
	}
	return false
}

func (d decoder) bind(projectID *string) {
	if named := *projectID; named != "" {
		*projectID = d.options.Projects[named]
		if *projectID == "" {
			d.warn("project %s is not known here, so the record is bound to none", quote(named))
		}
	}
}

// Detect tells a record's kind from its own fields. It returns "" if they do not say.
func Detect(v jsonfile.Value) db.Kind {
	fields := make(map[string]string, len(v.Items))
	for _, m := range v.Items {
		fields[FoldKey(m.Key)] = m.Text
	}

	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool {
			_, ok := fields[key]
			return ok
		})
	}

	id := fields["id"]
	kind := FoldKey(fields["type"])
	status := FoldKey(fields["status"])
	statement := has("level", "targets", "enforcement") && has("text")

	switch {
	case has("errorsignature", "fixrecipe", "rootcause", "failuretype") && !statement,
		strings.HasPrefix(id, "failure_lesson_") && !statement:
		return db.KindLesson
	case kind == "episode" && !statement:
		return db.KindEpisode
	case statement:
	case has("sourcehash"), strings.HasPrefix(id, "episode_"),
		has("title") && has("text") && !has("type", "status", "scope"):
		return db.KindEpisode
	case has("sessionid") && has("timestamp", "metadata", "command"), strings.HasPrefix(id, "obs_"):
		return db.KindObservation
	case has("text", "content"):
	case has("startedat", "observationcount"):
		return db.KindSession
	case has("triggers"), has("path") && has("description"):
		return db.KindSkill
	case has("projectid") && has("root", "name", "reporemote"):
		return db.KindProject
	case has("agentid") && has("trustlevel", "displayname"):
		return db.KindAgent
	default:
		return ""
	}

	if has("decidedat") || status == db.StatusPending || status == db.StatusRejected {
		return db.KindProposal
	}
	return db.KindMemory
}
