package kernel

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/gate/statefile"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/host"
	"agent-kernel/internal/textfile"
	"agent-kernel/internal/worktree"
)

// The gate's guards that depend on what the session has done. They stop through the guard's verdict, so a person can allow a call.

const tryAnotherWay = "Step back: read the error again, look it up with `agent-kernel failure search`, try another way, or tell the user that you are stuck."

const ruleReadFirst, ruleNoProgress, ruleState, ruleDispatcher = "gate.read-first", "gate.no-progress", "gate.state", "gate.dispatcher"

// GuardRules lists the built-in rules, and then those that a gate adds.
func GuardRules() []guard.Rule {
	return append(guard.Rules(),
		guard.Rule{ID: ruleReadFirst, Level: guard.Deny, Description: "Changes the project before its required reading, or from solo-strict a file that was not read."},
		guard.Rule{ID: ruleNoProgress, Level: guard.Deny, Description: "Repeats an edit or a call that has led nowhere. Under the profile solo it only warns."},
		guard.Rule{ID: ruleState, Level: guard.Deny, Description: "Calls work verified or accepted in a state file, without evidence."},
		guard.Rule{ID: ruleDispatcher, Level: guard.Deny, Description: "Calls another agent directly, in a project that has a dispatcher."})
}

func readTopic(path string) string { return "read " + digest(realPath(path))[:10] }

func (h *hookRun) markRead(paths []string) {
	var topics []string
	for _, path := range lastOf(paths, 200) {
		topics = append(topics, readTopic(path))
	}
	h.markShown(topics...)
}

func (h *hookRun) loops() *gate.Loops {
	s := h.gateState()
	if s.Loops == nil || len(s.Loops) > maxModels {
		s.Loops = map[string]*gate.Loops{}
	}
	if s.Loops[h.event.Subagent] == nil {
		s.Loops[h.event.Subagent] = new(gate.Loops)
	}
	return s.Loops[h.event.Subagent]
}

func (h *hookRun) callText() string {
	if t := h.event.Tool; t.Action == host.Edit {
		return digest(fmt.Sprintf("%#v", t.Files))
	}
	return h.event.Tool.Command
}

// Objection is what one of these rules has against a tool's call. The guard adds it to its verdict.
type Objection struct {
	Rule, Part, Reason, Instead string
	OnlyWarns                   bool
}

// judgeHabits returns the gate's objections to a tool that would run some commands and write some files. k may be nil.
func (h *hookRun) judgeHabits(k *Kernel, commands, writes []string) (objections []Objection) {
	g := h.gate()
	if g == nil || len(g.Faults) > 0 {
		return nil
	}

	profile := g.Profile
	if k != nil {
		standing, err := view(h.ctx, k, g.standing)
		if h.ok(err) {
			profile = standing.Profile
		}
		for _, claim := range h.claimsOfEdit(k, g) {
			objections = append(objections, Objection{
				Rule:    ruleState,
				Reason:  claim.Message,
				Instead: "Run `agent-kernel gate check` and give its receipt as the evidence, or leave the status as it is.",
			})
		}
	}

	if direct := g.DirectCall(commands); direct != "" {
		objections = append(objections, Objection{
			Rule:    ruleDispatcher,
			Part:    direct,
			Reason:  "This project calls other agents only through its dispatcher.",
			Instead: "Use `" + flat(g.Dispatch.Command, 100) + "`.",
		})
	}

	written := h.namesInProject(g, slices.Concat(writes, h.editedPaths()))
	h.inSession(func() {
		if h.journal != nil { // where nothing is remembered, nothing could ever count as read
			objections = append(objections, h.judgeByPast(g, profile, written)...)
		}
	})
	return objections
}

// judgeByPast applies the rules that depend on what the session has read and tried.
func (h *hookRun) judgeByPast(g *projectGate, profile gate.Profile, written []string) (objections []Objection) {
	h.state.EvidenceLog.On = profile.Strict()

	if unread := h.unread(g, profile, written); len(unread) > 0 {
		objections = append(objections, Objection{
			Rule:    ruleReadFirst,
			Part:    someOf(unread, 10),
			Reason:  "This has not been read in this session.",
			Instead: "Read it, and then make the change.",
		})
	}

	reasons := []string{h.loops().StopsCall(h.callText(), g.NoProgress)}
	if profile.Strict() {
		for _, name := range written {
			reasons = append(reasons, h.loops().StopsEdit(name, g.NoProgress))
		}
	}
	if reason := cmp.Or(reasons...); reason != "" {
		objections = append(objections, Objection{
			Rule:      ruleNoProgress,
			Part:      flat(h.event.Tool.Command, 200),
			Reason:    reason,
			Instead:   tryAnotherWay,
			OnlyWarns: !profile.Strict(),
		})
	}
	return objections
}

func (h *hookRun) editedPaths() (paths []string) {
	if h.event.Tool.Action == host.Edit {
		for _, file := range h.event.Tool.Files {
			paths = append(paths, h.absolute(file.Path))
		}
	}
	return paths
}

// rewrittenPaths leaves out the files that an edit only deletes, which may be images or too long to read.
func (h *hookRun) rewrittenPaths() []string {
	return slices.DeleteFunc(h.editedPaths(), func(path string) bool {
		return !slices.ContainsFunc(h.event.Tool.Files, func(file host.File) bool { return !file.Wiped && h.absolute(file.Path) == path })
	})
}

func (h *hookRun) namesInProject(g *projectGate, paths []string) (names []string) {
	for _, path := range paths {
		if name, inside := g.Name(realPath(path)); inside && name != "." && !strings.HasPrefix(name, ".git/") {
			names = append(names, name)
		}
	}
	return union(names)
}

// unread returns what must be read before these files may be written.
func (h *hookRun) unread(g *projectGate, profile gate.Profile, written []string) []string {
	if len(written) == 0 {
		return nil
	}
	due := slices.Clone(g.RequiredReading)
	if profile.Strict() {
		due = append(due, h.namesInProject(g, h.rewrittenPaths())...)
	}
	due = slices.DeleteFunc(union(due), func(name string) bool {
		info, err := os.Stat(g.Path(name))
		return err != nil || !info.Mode().IsRegular() || info.Size() == 0 || slices.Contains(h.shown(), readTopic(g.Path(name)))
	})
	// A command that only writes what git ignores is a build, not an edit.
	if len(due) > 0 && h.event.Tool.Action == host.Shell && len(worktree.Ignored(h.ctx, g.Root, written)) == len(written) {
		return nil
	}
	return due
}

// claimsOfEdit judges what an edit would make of a state file. One whose outcome cannot be told is left to the gate's next run.
func (h *hookRun) claimsOfEdit(k *Kernel, g *projectGate) (unproven []gate.Shortfall) {
	if h.event.Tool.Action != host.Edit {
		return nil
	}
	for _, file := range h.event.Tool.Files {
		name, inside := g.Name(realPath(h.absolute(file.Path)))
		if !inside || file.Wiped || !g.IsStateFile(name) {
			continue
		}
		before, _ := textfile.Read(g.Path(name), maxStateFileBytes) // it may be new
		before, after := strings.ReplaceAll(before, "\r\n", "\n"), file.New
		if file.Old != "" {
			if strings.Count(before, file.Old) != 1 {
				continue
			}
			after = strings.Replace(before, file.Old, file.New, 1)
		}
		if _, err := statefile.Read(after); err == nil {
			unproven = append(unproven, k.unprovenClaims(h.ctx, g, name, before, after)...)
		}
	}
	return unproven
}

// noteHabits remembers a tool's call for judgeHabits, and gives the gate's advice on it.
func (h *hookRun) noteHabits() {
	g, t := h.gate(), h.event.Tool
	if g == nil || len(g.Faults) > 0 {
		return
	}
	if g.AdviseTruncation && (t.Extent != host.AsGiven || gate.WasTruncated(t.Output)) {
		h.tell("truncated", "That output was cut short. Before you conclude anything from it, narrow the command or read the rest.")
	}
	warn := func(warning string) {
		if warning != "" {
			h.tell("no progress", flat(warning, 400)+" "+tryAnotherWay)
		}
	}
	switch {
	case t.Action == host.Shell && t.Ending != host.Unfinished:
		warn(h.noteCommand(g))
	case t.Ending != host.Exited:
	case t.Action == host.Read || t.Action == host.Search:
		h.markRead(h.reading().Files)
	case t.Action == host.Edit:
		h.markRead(h.editedPaths())
		for _, file := range t.Files {
			if name, inside := g.Name(realPath(h.absolute(file.Path))); inside {
				h.gateState().Edited = lastOf(union(h.gateState().Edited, []string{name}), maxScope)
				warn(h.loops().Edited(name, file.Old, file.New, g.NoProgress))
				for _, advice := range g.untestedExports(h.ctx, "HEAD", name) {
					h.adviseOnce(advice)
				}
			}
		}
	}
	h.loops().Called(cmp.Or(h.unmaskedCall, h.callText()), t.Output)
}

func (h *hookRun) noteCommand(g *projectGate) (warning string) {
	t, dir := h.event.Tool, h.commandStart().Dir
	h.markRead(cmdline.Reads(t.Command, dir))
	line := h.commandLine(dir)
	onlyLooks := !slices.ContainsFunc(line.Steps, func(s cmdline.Step) bool { return !s.Viewer })
	switch result := h.commandOutcome(); {
	case onlyLooks && !runsGate(line) || result.Outcome == cmdline.Unclear:
		return ""
	case result.Outcome == cmdline.Failed:
		return h.loops().Ran(cmdline.Identity(line.Core), "failed "+h.failureLog().Report.Signature(), g.NoProgress)
	}
	return h.loops().Ran(cmdline.Identity(line.Core), "", g.NoProgress)
}

// logTool puts a tool's call into the evidence log of the checkout that it works in.
func logTool(tx *db.Tx, here Workspace, state *hookSession, o *db.Observation) error {
	if !state.EvidenceLog.On || o.Command == "" && len(o.Files) == 0 {
		return nil
	}
	_, err := appendLog(tx, cmp.Or(state.EvidenceLog.Root, here.Root), db.LogEntry{At: o.Timestamp, Kind: logCall, Actor: o.AgentID, Subject: o.SessionID}, struct {
		Type     string   `json:"type"`
		Command  string   `json:"command,omitempty"`
		Files    []string `json:"files,omitempty"`
		ExitCode *int     `json:"exitCode,omitempty"`
	}{o.Type, o.Command, o.Files, o.ExitCode})
	return err
}
