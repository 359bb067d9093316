package gate

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// The session rules depend on what the session has done. They stop a call through the guard's verdict, so a person
// can allow it.

const tryAnotherWay = "Step back: read the error again, look it up with `agent-kernel failure search`, " +
	"try another way, or tell the user that you are stuck."

// The ids under which the guard reports these rules.
const (
	RuleReadFirst  = "gate.read-first"
	RuleNoProgress = "gate.no-progress"
	RuleState      = "gate.state"
	RuleDispatcher = "gate.dispatcher"
)

// readTopic is the mark by which a session remembers that a file has been read.
func readTopic(path string) string { return "read " + kernel.Digest(fspath.Real(path))[:10] }

func markRead(call *session.Call, paths []string) {
	var topics []string
	for _, path := range lists.Last(paths, 200) {
		topics = append(topics, readTopic(path))
	}
	call.MarkShown(topics...)
}

// loopsOf returns what the model behind this event, the main one or a subagent, has been repeating.
func loopsOf(call *session.Call) *checks.Loops {
	s := stateOf(call)
	if s.Loops == nil || len(s.Loops) > session.MaxModels {
		s.Loops = map[string]*checks.Loops{}
	}
	if s.Loops[call.Event.Subagent] == nil {
		s.Loops[call.Event.Subagent] = new(checks.Loops)
	}
	return s.Loops[call.Event.Subagent]
}

// Objection is what one of these rules has against a tool's call. The guard adds it to its verdict.
type Objection struct {
	Rule, Part, Reason, Instead string
	OnlyWarns                   bool
}

// SessionRuleObjections returns the gate's objections to a tool that would run some commands and write some files. k
// may be nil.
func SessionRuleObjections(call *session.Call, k *kernel.Kernel, commands, writes []string) (objections []Objection) {
	g := gateOf(call)
	if g == nil || len(g.Faults) > 0 {
		return nil
	}

	profile := g.Profile
	if k != nil {
		standing, err := kernel.View(call.Ctx, k, g.standing)
		if call.OK(err) {
			profile = standing.Profile
		}

		for _, claim := range claimsOfEdit(call, k, g) {
			objections = append(objections, Objection{
				Rule:   RuleState,
				Reason: claim.Message,
				Instead: "Run `agent-kernel gate check` and give its receipt as the evidence, " +
					"or leave the status as it is.",
			})
		}
	}

	if direct := g.DirectCall(commands); direct != "" {
		objections = append(objections, Objection{
			Rule:    RuleDispatcher,
			Part:    direct,
			Reason:  "This project calls other agents only through its dispatcher.",
			Instead: "Use `" + visible.OneLine(g.Dispatch.Command, 100) + "`.",
		})
	}

	written := namesInProject(call, g, slices.Concat(writes, call.EditedPaths()))
	call.InSession(func() {
		if call.Journal != nil { // where nothing is remembered, nothing could ever count as read
			objections = append(objections, judgeByHistory(call, g, profile, written)...)
		}
	})
	return objections
}

// judgeByHistory applies the rules that depend on what the session has read and tried.
func judgeByHistory(call *session.Call, g *Gate, profile checks.Profile, written []string) (objections []Objection) {
	call.State.EvidenceLog.On = profile.Strict()

	if unread := unreadFiles(call, g, profile, written); len(unread) > 0 {
		objections = append(objections, Objection{
			Rule:    RuleReadFirst,
			Part:    visible.SomeOf(unread, 10),
			Reason:  "This has not been read in this session.",
			Instead: "Read it, and then make the change.",
		})
	}

	reasons := []string{loopsOf(call).StopsCall(call.CallText(), g.NoProgress)}
	if profile.Strict() {
		for _, name := range written {
			reasons = append(reasons, loopsOf(call).StopsEdit(name, g.NoProgress))
		}
	}
	if reason := cmp.Or(reasons...); reason != "" {
		objections = append(objections, Objection{
			Rule:      RuleNoProgress,
			Part:      visible.OneLine(call.Event.Tool.Command, 200),
			Reason:    reason,
			Instead:   tryAnotherWay,
			OnlyWarns: !profile.Strict(),
		})
	}
	return objections
}

// rewrittenPaths leaves out the files that an edit only deletes, which may be images or too long to read.
func rewrittenPaths(call *session.Call) []string {
	return slices.DeleteFunc(call.EditedPaths(), func(path string) bool {
		return !slices.ContainsFunc(call.Event.Tool.Files, func(file host.File) bool {
			return !file.Wiped && call.Absolute(file.Path) == path
		})
	})
}

func namesInProject(call *session.Call, g *Gate, paths []string) (names []string) {
	for _, path := range paths {
		if name, inside := g.Name(fspath.Real(path)); inside && name != "." && !strings.HasPrefix(name, ".git/") {
			names = append(names, name)
		}
	}
	return lists.Distinct(names)
}

// unreadFiles returns what must be read before these files may be written.
func unreadFiles(call *session.Call, g *Gate, profile checks.Profile, written []string) []string {
	if len(written) == 0 {
		return nil
	}

	due := slices.Clone(g.RequiredReading)
	if profile.Strict() {
		due = append(due, namesInProject(call, g, rewrittenPaths(call))...)
	}

	due = slices.DeleteFunc(lists.Distinct(due), func(name string) bool {
		info, err := os.Stat(g.Path(name))
		return err != nil || !info.Mode().IsRegular() || info.Size() == 0 ||
			slices.Contains(call.Shown(), readTopic(g.Path(name)))
	})
	// A command that only writes what git ignores is a build, not an edit.
	if len(due) > 0 && call.Event.Tool.Action == host.Shell &&
		len(worktree.Ignored(call.Ctx, g.Root, written)) == len(written) {
		return nil
	}

	return due
}

// claimsOfEdit judges what an edit would make of a state file. One whose outcome cannot be told is left to the gate's
// next run.
func claimsOfEdit(call *session.Call, k *kernel.Kernel, g *Gate) (unproven []checks.Shortfall) {
	if call.Event.Tool.Action != host.Edit {
		return nil
	}

	for _, file := range call.Event.Tool.Files {
		name, inside := g.Name(fspath.Real(call.Absolute(file.Path)))
		if !inside || file.Wiped || !g.IsStateFile(name) {
			continue
		}

		before, _ := textfile.Read(g.Path(name), maxStateFileBytes) // it may be new
		before = strings.ReplaceAll(before, "\r\n", "\n")
		after := file.New

		if file.Old != "" {
			if strings.Count(before, file.Old) != 1 {
				continue
			}
			after = strings.Replace(before, file.Old, file.New, 1)
		}

		if _, err := checks.ReadStateFile(after); err == nil {
			unproven = append(unproven, unprovenClaims(call.Ctx, k, g, name, before, after)...)
		}
	}

	return unproven
}

// AfterTool remembers a tool's call for SessionRuleObjections, and gives the gate's advice on it.
func AfterTool(call *session.Call) {
	g := gateOf(call)
	tool := call.Event.Tool
	if g == nil || len(g.Faults) > 0 {
		return
	}
	if g.AdviseTruncation && (tool.Extent != host.AsGiven || host.WasTruncated(tool.Output)) {
		call.Tell("truncated", "That output was cut short. Before you conclude anything from it, "+
			"narrow the command or read the rest.")
	}

	warn := func(warning string) {
		if warning != "" {
			call.Tell("no progress", visible.OneLine(warning, 400)+" "+tryAnotherWay)
		}
	}

	switch {
	case tool.Action == host.Shell && tool.Ending != host.Unfinished:
		warn(noteCommand(call, g))
	case tool.Ending != host.Exited: // a tool that failed has read and changed nothing
	case tool.Action == host.Read || tool.Action == host.Search:
		markRead(call, call.Reading().Files)
	case tool.Action == host.Edit:
		markRead(call, call.EditedPaths())
		for _, file := range tool.Files {
			if name, inside := g.Name(fspath.Real(call.Absolute(file.Path))); inside {
				stateOf(call).Edited = lists.Last(lists.Distinct(stateOf(call).Edited, []string{name}), maxScope)
				warn(loopsOf(call).Edited(name, file.Old, file.New, g.NoProgress))
				for _, advice := range g.untestedExports(call.Ctx, "HEAD", name) {
					adviseOnce(call, advice)
				}
			}
		}
	}

	loopsOf(call).Called(cmp.Or(call.UnmaskedCall, call.CallText()), tool.Output)
}

// noteCommand remembers what a command read and how it ended. It returns a warning if it keeps failing alike.
func noteCommand(call *session.Call, g *Gate) (warning string) {
	tool := call.Event.Tool
	dir := call.CommandStart().Dir
	markRead(call, cmdline.Reads(tool.Command, dir))
	line := call.CommandLine(dir)
	onlyLooks := !slices.ContainsFunc(line.Steps, func(s cmdline.Step) bool { return !s.Viewer })

	outcome := call.CommandOutcome().Outcome
	if (onlyLooks && !failure.RunsGate(line)) || outcome == cmdline.Unclear {
		return ""
	}

	signature := ""
	if outcome == cmdline.Failed {
		signature = "failed " + call.FailureLog().Report.Signature()
	}
	return loopsOf(call).Ran(cmdline.Identity(line.Core), signature, g.NoProgress)
}
