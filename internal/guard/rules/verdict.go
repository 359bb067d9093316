package rules

import (
	"fmt"
	"slices"
	"strings"
)

// Level says what should happen to a command. A higher level is stricter.
type Level int

// The levels.
const (
	Allow Level = iota // ordinary work
	Warn               // runs, with a remark
	Ask                // hard to undo: a person decides
	Deny               // almost never meant
)

var levelNames = [...]string{"allow", "warn", "ask", "deny"}

func (l Level) String() string {
	if l < Allow || l > Deny {
		return fmt.Sprintf("level(%d)", int(l))
	}
	return levelNames[l]
}

// Stops reports whether a command at this level must wait for a person.
func (l Level) Stops() bool { return l >= Ask }

// MarshalText writes the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a level's name, in any case.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames[:], strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("unknown level %q: use allow, warn, ask or deny", text)
	}
	*l = Level(i)
	return nil
}

// A Verdict is the judgement of one command line, or of one write.
type Verdict struct {
	Level    Level     `json:"level"`              // the highest among the findings
	Findings []Finding `json:"findings,omitempty"` // the strictest first
	// Commands holds each simple command that would run, its words unquoted and joined by spaces.
	// A wrapped command appears with and without each wrapper: "sudo npm i" and "npm i".
	Commands []string `json:"commands,omitempty"`
	// Runs holds the same commands as words, each time that one would run.
	Runs []Run `json:"-"`
	// Writes holds the absolute paths on this machine that would be written or deleted.
	Writes []string `json:"writes,omitempty"`
	// Made holds the absolute paths that would be created, such as folders.
	Made []string `json:"-"`
	// Moves holds the renamings and copies.
	Moves []Move `json:"-"`
	// Discards holds the project's files whose uncommitted content would be lost.
	Discards []string `json:"-"`
	// DiscardsOwn is set if a loss has passed because the work is the session's own.
	DiscardsOwn bool `json:"-"`
	// Texts holds what the line itself spells out for those paths.
	Texts map[string]string `json:"-"`
	// Appended holds those of the paths whose text comes after what the file has now.
	Appended []string `json:"-"`
	// Folders holds the folders on this machine that commands would run in.
	Folders []string `json:"-"`
	// Messages holds the arguments that are prose, such as a commit's message.
	Messages []string `json:"-"`
}

// A Move is a renaming or a copy. Where its source has a wildcard or is unknown, To is the folder that it goes to.
type Move struct {
	From, To string
	IsCopy   bool
}

// A Run is one simple command.
type Run struct {
	Words []string
	// Dir is its folder, or "" if that is unknown or on another machine.
	Dir string
	// Launchers are the commands that it runs within, the outermost first.
	Launchers [][]string
}

// A Finding is one reason to stop or to warn.
type Finding struct {
	Level   Level    `json:"level"`
	Rule    string   `json:"rule"`    // a stable id, such as git.reset-hard
	Part    string   `json:"part"`    // the offending text
	Reason  string   `json:"reason"`  // a sentence
	Instead string   `json:"instead"` // a safer way; commands in it stand between backticks
	Effects []Effect `json:"effects,omitempty"`
}

// EffectKind names a kind of loss, and so which fields of an Effect are set.
type EffectKind string

// The kinds of loss.
const (
	Deletes    EffectKind = "delete"    // Paths, with all that is below them
	Overwrites EffectKind = "overwrite" // Paths
	// Uncommitted changes in Dir, within the pathspecs Paths if there are any.
	LosesChanges   EffectKind = "git-changes"
	LosesUntracked EffectKind = "git-untracked"   // the files that Argv, a dry run of git clean, lists when run in Dir
	LosesCommits   EffectKind = "git-commits"     // what `git rev-list Refs...` lists in Dir
	LosesStash     EffectKind = "git-stash"       // the stash entries Refs in Dir; all of them if there is no ref
	RsyncDeletes   EffectKind = "rsync-deletions" // what Argv, a dry run of rsync, lists when run in Dir
)

// An Effect is something on this machine that a command would destroy, in a form that can be counted.
// Its words come from the command, so pass them to a program as arguments, never to a shell.
type Effect struct {
	Kind  EffectKind `json:"kind"`
	Dir   string     `json:"dir,omitempty"`
	Paths []string   `json:"paths,omitempty"`
	Refs  []string   `json:"refs,omitempty"`
	Argv  []string   `json:"argv,omitempty"`
}

// Setting describes where a command would run.
type Setting struct {
	Dir       string                 // the working folder, absolute
	Home      string                 // the user's home folder
	StoreHome string                 // Agent Kernel's home folder
	Getenv    func(string) string    // the shell's environment; nil means an empty one
	Agent     bool                   // an agent is asking, so the self-protection rules apply
	Exempt    func(rule string) bool // rules to leave out; nil means none
	Sealed    func(dir string) bool  // whether a sealed manifest is active there; nil means that one may be

	// IsOwn says whether all that a file or folder holds beyond the last commit, or with keepsStaged beyond the index,
	// is the asking session's work. nil means that nothing is.
	IsOwn func(path string, keepsStaged bool) bool
}

// A Rule describes one built-in rule.
type Rule struct {
	ID          string `json:"id"`
	Level       Level  `json:"level"`
	Description string `json:"description"`
}
