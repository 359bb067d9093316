package db

import "strings"

// Filter selects records. The zero value selects all of the user's own, and each field that is
// set must hold. A record whose kind has no such property does not pass.
type Filter struct {
	// Project selects one project's records by id, or by the name that an unbound
	// record has. Global memories and proposals apply to every project, so they pass.
	Project string
	// InScope selects the records of ScopeProject and those of no project, less the memories that it overrides.
	InScope      bool
	ScopeProject string
	// Checkout is the top folder of the checkout whose repository knowledge passes. Without it, none does.
	Checkout string
	// Assigned leaves out the statements that belong to an unknown project. Other kinds pass.
	Assigned bool

	Statuses []string
	// Live leaves out memories that are not approved and proposals that are not pending. Other kinds pass.
	Live bool
	// Type is a statement's or an observation's type, or a lesson's failure type.
	Type  string
	Level string
	Scope string
	// WithoutNotes leaves out the statements whose type or level says that they are only notes.
	WithoutNotes bool
	// Overriding selects the memories that set a global one aside in their project.
	Overriding bool
	// Agents selects records made by any of these names, in any letter case.
	Agents []string
	// Tags must all be present, in any letter case.
	Tags []string
	// Files selects records that name any of these paths, by path, folder or glob.
	Files []string
	// Since is inclusive and Until exclusive. A lesson's date is when it was last seen.
	Since, Until Time

	// SameText selects statements with this text, ignoring case, accents, spacing and a final full stop.
	SameText string
	// Signature, ErrorSignature (in any letter case) and Fingerprint select lessons.
	Signature, ErrorSignature, Fingerprint string
	// Session selects the observations of one session.
	Session string
	// Except leaves out the records with these ids.
	Except []string

	// Newest lists the latest records first.
	Newest bool
	// Limit is the most records to list; 0 means all.
	Limit int
	// Offset is how many records a list skips first.
	Offset int
	// WithoutText leaves out the text of episodes.
	WithoutText bool
}

// byKind holds one SQL condition for each kind that has the property. ?1 stands for the value.
type byKind struct{ statement, lesson, episode, session, observation string }

func (b byKind) of(kind Kind) string {
	switch kind {
	case KindMemory, KindProposal:
		return b.statement
	case KindLesson:
		return b.lesson
	case KindEpisode:
		return b.episode
	case KindSession:
		return b.session
	case KindObservation:
		return b.observation
	}
	return ""
}

func everyKind(condition string) byKind {
	return byKind{condition, condition, condition, condition, condition}
}

func dateColumn(kind Kind) string {
	columns := byKind{
		statement:   "r.created_at",
		lesson:      "r.last_seen_at",
		episode:     "r.created_at",
		session:     "r.started_at",
		observation: "r.at",
	}
	if column := columns.of(kind); column != "" {
		return column
	}
	return "r.pk"
}

// conditions renders a filter as SQL over a table called r.
func (r *Reader) conditions(kind Kind, f Filter) (string, []any, error) {
	where := []string{"TRUE"}
	var args []any
	add := func(set bool, value any, conditions byKind) {
		if !set {
			return
		}

		condition := conditions.of(kind)
		if condition == "" {
			condition = "FALSE"
		}
		for range strings.Count(condition, "?1") {
			args = append(args, value)
		}
		where = append(where, "("+strings.ReplaceAll(condition, "?1", "?")+")")
	}

	const (
		inProject = "r.project_id = ?1"
		named     = inProject + " OR r.project_id IS NULL AND r.project_name = ?1 COLLATE NOCASE"
		listed    = " IN (SELECT value FROM json_each(?1))"
		anyCase   = " IN (SELECT lower(value) FROM json_each(?1))"
		tagged    = "EXISTS (SELECT 1 FROM json_each(r.tags) WHERE value = ?1 COLLATE NOCASE)"
	)

	add(f.Project != "", f.Project, byKind{inProject + " OR r.project_id IS NULL", named, named, inProject, inProject})
	add(f.InScope, f.ScopeProject, everyKind("coalesce(r.project_id, '') IN ('', ?1)"))
	add(f.InScope && f.ScopeProject != "" && kind == KindMemory, f.ScopeProject, byKind{statement: notOverridden})
	add(kind == KindMemory, mirrorSetting+f.Checkout, byKind{statement: visibleInCheckout})
	add(f.Assigned && (kind == KindMemory || kind == KindProposal), ScopeProject,
		byKind{statement: "r.scope <> ?1 OR r.project_id IS NOT NULL"})
	// This follows from the others, but only so can SQLite use its index, and spare a look at every global memory.
	add(f.InScope && f.Assigned && f.Scope == ScopeProject, f.ScopeProject, byKind{statement: inProject})
	status := "r.status" + listed
	add(len(f.Statuses) > 0, jsonList(f.Statuses), byKind{statement: status, lesson: status, session: status})
	add(f.Live && kind == KindMemory, StatusApproved, byKind{statement: "r.status = ?1"})
	add(f.Live && kind == KindProposal, StatusPending, byKind{statement: "r.status = ?1"})
	add(f.Type != "", f.Type, byKind{
		statement:   "r.type = ?1",
		lesson:      "r.failure_type = ?1",
		observation: "r.type = ?1",
	})

	add(f.Level != "", f.Level, byKind{statement: "r.level = ?1"})
	add(f.WithoutNotes, TypeProjectNote, byKind{statement: "r.type <> ?1"})
	add(f.WithoutNotes, LevelNote, byKind{statement: "r.level <> ?1"})
	add(f.Overriding && kind == KindMemory, true, byKind{statement: "r.overrides <> '[]'"})
	add(f.Scope != "", f.Scope, byKind{statement: "iif(r.scope = 'project', 'project', 'global') = ?1"})
	add(len(f.Agents) > 0, jsonList(f.Agents), byKind{
		statement:   "lower(r.proposed_by)" + anyCase + " OR lower(r.created_by)" + anyCase,
		lesson:      "lower(r.agent)" + anyCase,
		episode:     "lower(r.agent)" + anyCase,
		session:     "lower(r.agent_id)" + anyCase,
		observation: "lower(r.agent_id)" + anyCase,
	})
	for _, tag := range f.Tags {
		add(true, tag, byKind{statement: tagged, lesson: tagged, episode: tagged})
	}

	add(f.Since != 0, f.Since, everyKind(dateColumn(kind)+" >= ?1"))
	add(f.Until != 0, f.Until, everyKind(dateColumn(kind)+" < ?1"))
	if f.SameText != "" {
		add(true, textKey(new(redactor).text(f.SameText)), byKind{statement: "r.text_key = ?1"})
	}

	add(f.Signature != "", f.Signature, byKind{lesson: "r.signature = ?1"})
	add(f.ErrorSignature != "", f.ErrorSignature, byKind{lesson: "r.error_signature = ?1 COLLATE NOCASE"})
	add(f.Fingerprint != "", f.Fingerprint, byKind{lesson: "r.fingerprint = ?1"})
	add(f.Session != "", f.Session, byKind{observation: "r.session_id = ?1"})
	add(len(f.Except) > 0, jsonList(f.Except), everyKind("r.id NOT"+listed))

	if len(f.Files) > 0 {
		naming, err := r.recordsNaming(kind, f.Files)
		if err != nil || len(naming) == 0 {
			return never, nil, err
		}
		add(true, jsonList(naming), everyKind("r.pk"+listed))
	}
	return strings.Join(where, " AND "), args, nil
}

// notOverridden holds for every memory but the global ones that a memory of the project ?1 takes the place of.
const notOverridden = `r.project_id IS NOT NULL OR r.id NOT IN (
	SELECT j.value FROM memories own INDEXED BY memories_that_override, json_each(own.overrides) j
	WHERE own.overrides <> '[]' AND own.project_id = ?1 AND own.status = 'approved' AND j.value IS NOT NULL)`

// never is the condition of a filter that is known to match nothing.
const never = "FALSE"
