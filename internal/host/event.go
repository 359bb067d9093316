package host

// Kind is the moment at which a hook runs.
type Kind int

// The kinds of event.
const (
	// Ignored is an event that needs no answer, or one that another host sent to this host's registration.
	Ignored Kind = iota
	// Start is a session or subagent that begins, resumes or has just been compacted: its model knows nothing of ours.
	Start
	// BeforeModel stands in for Start on a host that has no such event.
	BeforeModel
	Prompt
	BeforeTool
	AfterTool
	TurnEnd
	SessionEnd
	// Compact comes before a compaction, on a host that sends a Start after it or tells nothing more.
	Compact
)

// Compaction says whether the conversation is being replaced by a summary.
type Compaction int

// The answers.
const (
	NotCompacting Compaction = iota
	Compacting
	// MayCompact is Gemini's word before every request to the model.
	MayCompact
)

// Event is a payload of any host.
type Event struct {
	Host Name
	// Name is the host's own name for the event.
	Name string
	// VSCodeName is set for Copilot in VS Code, which has other names for Copilot CLI's events.
	VSCodeName string
	Kind       Kind
	// Session is the host's id. Subagent is set inside one, which shares the session but not its context.
	Session, Subagent string
	// Dir is the folder that the agent works in. It can be empty.
	Dir        string
	Transcript string
	// Text is the user's prompt, or at the end of a turn the agent's last message.
	Text string
	// Continued says that the turn which ends was itself started by a hook.
	Continued bool
	// Aborted says that the user broke the turn off.
	Aborted bool
	// Compaction is set for Compact, and for a Start that is a host's only word of one.
	Compaction Compaction
	Tool       Tool
	// JobResults is what the payload tells of commands that were left running, by their ids: see ResultOf.
	JobResults map[string]Result
}

// Action is what a tool does.
type Action int

// The actions. Edit covers writing, patching and deleting.
const (
	Other Action = iota
	Shell
	Read
	Edit
	// Search looks through the content of the files in Tool.Within.
	Search
)

// Tool is a call of a tool, and after it ran, its result.
type Tool struct {
	Action Action
	// Name is the host's own. CallID is empty on hosts that give none.
	Name, CallID string
	Command      string
	// Dir is where the command starts, if that is not the event's folder.
	Dir string
	// Files have their paths as the host gave them: absolute, or from the event's folder.
	Files []File
	// Within has the files and folders of a Search, and Globs narrow it: one that starts with "!" leaves files out.
	Within []string
	Globs  []string
	// AlsoIgnored says that a Search looks at the files that git ignores too.
	AlsoIgnored bool

	Result
	// Job is set for a command that goes on after the call has returned.
	Job Job
}

// Result is how a call of a tool ended, and what it printed.
type Result struct {
	Ending Ending
	// ExitCode counts only if Ending is Exited. A tool that is no command exits with 0 when it works.
	ExitCode int
	Output   string
	// Extent says whether the host cut Output. If so, Saved may name a file with all of it.
	Extent Extent
	Saved  SavedOutput
}

// File is a file that a tool reads or edits, with the text that the edit takes out and puts in, where known.
type File struct {
	Path, Old, New string
	// Wiped is set if the tool deletes the file, or writes nothing over it.
	Wiped bool
	// MovedFrom is the path that the file had, if the tool moves it.
	MovedFrom string
}

// Ending is how a call of a tool ended.
type Ending int

// The endings.
const (
	// Unfinished is a call that was interrupted, denied, timed out or sent to the background, or an edit that did not
	// apply.
	Unfinished Ending = iota
	Exited
	// Unreported is a command that ran, but whose exit code the host did not tell.
	Unreported
)

func (r *Result) exit(code int, output string) { r.Ending, r.ExitCode, r.Output = Exited, code, output }
