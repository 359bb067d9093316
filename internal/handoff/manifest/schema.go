package manifest

// These types are the schemas. A key is required unless its tag says omitempty or omitzero, and no other key is
// allowed. `oneof` lists a string's values, and `range` gives a number's least and, perhaps, greatest.

// Checkpoint is the state of a task that is under way.
type Checkpoint struct {
	Schema     string   `json:"schema"`
	Identity   Identity `json:"identity"`
	Provenance struct {
		Revision
		// DirtyTree is the SHA-256 of `git diff --binary HEAD`.
		DirtyTree string `json:"dirty_tree_sha256,omitempty"`
	} `json:"provenance"`
	Task struct {
		Goal        string `json:"goal"`
		HandoffRef  string `json:"handoff_ref,omitempty"`
		ContractRef string `json:"contract_ref,omitempty"`
	} `json:"task"`
	Completed []Step   `json:"steps_completed"`
	Outputs   []string `json:"current_outputs,omitempty"`
	Pending   []string `json:"pending_steps"`
	Resume    struct {
		Position      string `json:"position"`
		Entrypoint    string `json:"entrypoint,omitempty"`
		NextOperation string `json:"next_operation"`
	} `json:"resume"`
	Context struct {
		Policy Policy `json:"policy,omitzero"`
		Bounds
	} `json:"context,omitzero"`
}

// Identity names a checkpoint or a handoff.
type Identity struct {
	Name    string `json:"name"`
	Created string `json:"created"`
	Session string `json:"session,omitempty"`
}

// Revision is the state of a checkout. Branch is empty on a detached head, and Commit before the first commit.
type Revision struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	Dirty  bool   `json:"dirty"`
}

// Step is a piece of finished work.
type Step struct {
	Step     string `json:"step"`
	Evidence string `json:"evidence"`
}

// Mode is how strictly an active manifest holds an agent to its context.
type Mode string

// The modes.
const (
	// Sealed stops forbidden reads, and notes the others that the manifest does not name.
	Sealed Mode = "sealed"
	// Bounded only notes them.
	Bounded  Mode = "bounded"
	Advisory Mode = "advisory"
)

// Policy holds the mode.
type Policy struct {
	Mode Mode `json:"mode" oneof:"sealed bounded advisory"`
}

// Bounds is what the contexts of checkpoints and handoffs share.
type Bounds struct {
	Required  []Selector `json:"required,omitempty"`
	Forbidden []string   `json:"forbidden,omitempty"`
	Budget    Budget     `json:"budget,omitzero"`
}

// Budget is in tokens. Zero is no limit.
type Budget struct {
	Target  int `json:"target_tokens,omitempty" range:"1"`
	Maximum int `json:"max_tokens,omitempty" range:"1"`
}

// HandoffContext adds what is read only if there is room.
type HandoffContext struct {
	Policy Policy `json:"policy"`
	Bounds
	Optional []Selector `json:"optional,omitempty"`
}

// Selector names a file, a part of one, or a diff.
type Selector struct {
	Path    string `json:"path,omitempty"`
	Lines   string `json:"lines,omitempty"`
	Heading string `json:"heading,omitempty"`
	Grep    string `json:"grep,omitempty"`
	// Context is the number of lines around each match of Grep.
	Context *int   `json:"context,omitempty" range:"0"`
	GitDiff string `json:"git_diff,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Handoff gives a task to another agent.
type Handoff struct {
	Schema   string `json:"schema"`
	Identity struct {
		Identity
		Tier int `json:"tier,omitempty" range:"1 3"`
	} `json:"identity"`
	Provenance struct {
		Revision
		Artifacts      []Artifact `json:"artifacts,omitempty"`
		Retrospectives []string   `json:"retrospective_refs,omitempty"`
	} `json:"provenance"`
	Objective struct {
		Goal     string   `json:"goal"`
		Success  []string `json:"success_conditions"`
		NonGoals []string `json:"non_goals,omitempty"`
	} `json:"objective"`
	Contract struct {
		Ref         string     `json:"ref,omitempty"`
		Invariants  []string   `json:"invariants,omitempty"`
		Assumptions []string   `json:"assumptions,omitempty"`
		Decisions   []Decision `json:"decisions_accepted,omitempty"`
		Rejected    []struct {
			Alternative string `json:"alternative"`
			Reason      string `json:"reason,omitempty"`
		} `json:"alternatives_rejected,omitempty"`
	} `json:"contract,omitzero"`
	Workflow struct {
		Phases []Phase        `json:"phases"`
		Rules  []Invalidation `json:"invalidation_rules,omitempty"`
	} `json:"workflow"`
	Runtime struct {
		RequiredSkills []struct {
			Name    string `json:"name"`
			Version int    `json:"version,omitempty"`
			SHA256  string `json:"sha256,omitempty"`
		} `json:"required_skills,omitempty"`
		OptionalSkills []string `json:"optional_skills,omitempty"`
		Preflight      []Check  `json:"preflight,omitempty"`
	} `json:"runtime,omitzero"`
	Context   HandoffContext `json:"context"`
	Execution struct {
		EntryPhase     string   `json:"entry_phase"`
		Entrypoint     string   `json:"entrypoint,omitempty"`
		StopConditions []string `json:"stop_conditions,omitempty"`
		Checkpoints    []string `json:"checkpoints,omitempty"`
	} `json:"execution"`
	OpenThreads []string `json:"open_threads,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	Outputs     struct {
		Required   []string `json:"required,omitempty"`
		Completion string   `json:"completion,omitempty"`
	} `json:"outputs,omitzero"`
	Resume struct {
		Prompt string `json:"prompt"`
	} `json:"resume"`
}

// Artifact is a file that a handoff relies on.
type Artifact struct {
	Path    string `json:"path"`
	SHA256  string `json:"sha256"`
	Purpose string `json:"purpose,omitempty"`
}

// Decision is a choice that stands.
type Decision struct {
	Decision  string `json:"decision"`
	Rationale string `json:"rationale,omitempty"`
}

// Phase is a part of the work.
type Phase struct {
	Name     string `json:"name"`
	Status   string `json:"status" oneof:"inherited required invalidated"`
	Evidence string `json:"evidence,omitempty"`
}

// The states of a phase: done, to do, and to do again.
const (
	phaseInherited   = "inherited"
	phaseRequired    = "required"
	phaseInvalidated = "invalidated"
)

// Invalidation names the phases that an event of divergence undoes.
type Invalidation struct {
	When   Trigger  `json:"when"`
	Phases []string `json:"invalidates"`
}

// Trigger is an event, perhaps only for some paths.
type Trigger struct {
	Event    string `json:"event"`
	PathGlob string `json:"path_glob,omitempty"`
}

// Check must hold before work resumes.
type Check struct {
	Check    string   `json:"check" oneof:"current_branch path_exists argv"`
	Expected string   `json:"expected,omitempty"`
	Path     string   `json:"path,omitempty"`
	Argv     []string `json:"argv,omitempty"`
}

// Retrospective records what was learned, and what was changed for it.
type Retrospective struct {
	Schema   string `json:"schema"`
	Identity struct {
		Created string `json:"created"`
		Session string `json:"session,omitempty"`
		Scope   string `json:"scope,omitempty"`
	} `json:"identity"`
	Analyzed struct {
		Learnings      int `json:"learnings"`
		Clusters       int `json:"clusters,omitempty"`
		Merged         int `json:"merged,omitempty"`
		Archived       int `json:"archived,omitempty"`
		Contradictions int `json:"contradictions_resolved,omitempty"`
	} `json:"analyzed"`
	Mutations  []Mutation `json:"mutations"`
	ProjectFit struct {
		Missing []string `json:"missing,omitempty"`
		Dormant []string `json:"dormant,omitempty"`
	} `json:"project_fit,omitzero"`
}

// Mutation is a change to what agents are told or given.
type Mutation struct {
	Op         string `json:"op" oneof:"create modify remove promote"`
	Type       string `json:"artifact_type" oneof:"hook agent skill prose learning"`
	Path       string `json:"path"`
	Reason     string `json:"reason"`
	Evidence   string `json:"evidence,omitempty"`
	Reinforced int    `json:"reinforced,omitempty"`
	Status     string `json:"status,omitempty" oneof:"applied scaffolded proposed rejected"`
}

// Receipt says what a compiled context holds.
type Receipt struct {
	Schema         string      `json:"schema"`
	Manifest       string      `json:"manifest"`
	ManifestSHA256 string      `json:"manifest_sha256"`
	BundleSHA256   string      `json:"bundle_sha256"`
	Created        string      `json:"created,omitempty"`
	ManifestTokens int         `json:"manifest_tokens,omitempty"`
	SelectedTokens int         `json:"selected_artifacts_tokens,omitempty"`
	TotalTokens    int         `json:"total_estimated_tokens"`
	TargetTokens   int         `json:"target_budget_tokens,omitempty"`
	MaximumTokens  int         `json:"maximum_budget_tokens,omitempty"`
	Status         string      `json:"status" oneof:"within_budget target_exceeded maximum_exceeded"`
	Method         string      `json:"estimation_method"`
	Selections     []Selection `json:"selections,omitzero"`
	Loads          []Load      `json:"loads_beyond_manifest,omitzero"`
	carried
}

// carried is what only KERNEL writes in a receipt.
type carried struct {
	RequestedModel     string   `json:"requested_model,omitempty"`
	ObservedModel      string   `json:"observed_model,omitempty"`
	RequestedEffort    string   `json:"requested_effort,omitempty"`
	ObservedEffort     string   `json:"observed_effort,omitempty"`
	FallbackAuthorized *bool    `json:"fallback_authorized,omitempty"`
	FallbackReason     string   `json:"fallback_reason,omitempty"`
	Safety             string   `json:"safety,omitempty"`
	Builder            string   `json:"builder_identity,omitempty"`
	Verifier           string   `json:"verifier_identity,omitempty"`
	InstructionTokens  *int     `json:"project_instructions_tokens,omitempty"`
	AlwaysSkills       *int     `json:"always_skills_tokens,omitempty"`
	WorkflowSkills     *int     `json:"workflow_skills_tokens,omitempty"`
	DomainSkills       *int     `json:"domain_skills_tokens,omitempty"`
	AgentDB            *int     `json:"agentdb_tokens,omitempty"`
	Migrated           []string `json:"migrated_fields,omitempty"`
}

// Selection is what became of a selector. Resolved says that its text is in the bundle.
type Selection struct {
	Selector string `json:"selector"`
	Resolved bool   `json:"resolved"`
	Outcome  string `json:"outcome" oneof:"resolved empty invalid missing omitted"`
	Tokens   int    `json:"estimated_tokens"`
	SHA256   string `json:"resolved_sha256,omitempty"`
	Note     string `json:"note,omitempty"`
}

// Load is a read that the manifest did not name.
type Load struct {
	Path   string `json:"path"`
	Reason string `json:"reason,omitempty"`
	Tokens int    `json:"estimated_tokens,omitempty"`
	At     string `json:"ts,omitempty"`
}
