package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
)

// BeforeTool judges a tool before it runs. The built-in rules decide whatever has become of the store.
func BeforeTool(call *session.Call) (verdict host.Verdict) {
	t := call.Event.Tool
	if t.Action != host.Shell && t.Action != host.Edit {
		return verdict
	}

	s := call.CheckoutAt(call.Absolute(t.Dir))
	setting := guardSetting(call.Options.Options, s.Dir, true)
	builtIn := BuiltInVerdict(call)

	var k *kernel.Kernel
	call.OK(fault.RecoverPanic(func() error {
		k = call.Kernel()
		return nil
	}))
	p := LoadPolicy(call.Ctx, k, s)
	if k != nil && len(p.Problems) == 0 {
		call.PackSecrets = session.PackSecrets{Known: true, Patterns: p.PackSecrets}
	}
	j := judgeTool(call, p, builtIn, setting)
	for _, o := range gate.SessionRuleObjections(call, k, j.Commands, j.Writes) {
		finding := rules.Finding{Level: rules.Deny, Rule: o.Rule, Part: o.Part, Reason: o.Reason, Instead: o.Instead}
		if o.OnlyWarns {
			finding.Level = rules.Warn
		}
		policy.Merge(&j.Verdict, rules.Verdict{Level: finding.Level, Findings: []rules.Finding{finding}})
	}

	var remarks []string
	if len(j.Problems) > 0 {
		call.OK(errors.New(strings.Join(j.Problems, "; ")))
		remarks = append(remarks, "Tell the user that the guard's policy is broken, and partly not in force: "+
			visible.OneLine(j.Problems[0], 400))
	}
	if j.Level == rules.Allow {
		return host.Verdict{Context: strings.Join(remarks, "\n")}
	}
	id, allowed := request(call, k, s, p, j)
	switch {
	case allowed:
		return verdict
	case j.Level == rules.Warn:
		return host.Verdict{Context: strings.Join(append(remarks, "A warning from the guard. "+j.Message()), "\n")}
	case id == "":
		remarks = append(remarks, "Do not try another way to the same effect. If it is needed, the user can do it themselves.")
	default:
		remarks = append(remarks, fmt.Sprintf("Do not try another way to the same effect. If it is needed, ask the user to run `agent-kernel guard allow %s` in their own terminal, then repeat it unchanged.", id))
	}
	verdict = host.Verdict{
		Decision: host.Deny,
		Reason:   "Stopped by the guard. " + j.Message() + "\n" + strings.Join(remarks, "\n"),
	}
	if j.Level == rules.Ask {
		verdict.Decision = host.Ask
	}
	return verdict
}

// BuiltInVerdict judges the event's command by the rules that need no store.
func BuiltInVerdict(call *session.Call) rules.Verdict {
	return session.Once(call, "built-in verdict", func() rules.Verdict {
		t := call.Event.Tool
		dir := call.CheckoutAt(call.Absolute(t.Dir)).Dir
		if t.Action != host.Shell {
			return rules.Verdict{}
		}
		return rules.Command(call.Ctx, t.Command, guardSetting(call.Options.Options, dir, true))
	})
}

func judgeTool(call *session.Call, p *policy.Policy, builtIn rules.Verdict, setting rules.Setting) (j Judgement) {
	t := call.Event.Tool
	if t.Action == host.Shell {
		j.Verdict = p.Apply(call.Ctx, builtIn, t.Command, setting)
	}

	for _, file := range t.Files {
		given := call.Absolute(file.Path)
		// A patch may delete a file and add it again, which is an edit.
		rewritten := slices.ContainsFunc(t.Files, func(other host.File) bool {
			return other.Path == file.Path && !other.Wiped
		})
		text := addedLines(inWholeLines(given, file))

		// A link is protected by its own name and by its target's.
		for _, path := range slices.Compact([]string{
			filepath.Join(fspath.Real(filepath.Dir(given)), filepath.Base(given)),
			fspath.Real(given),
		}) {
			if rewritten {
				policy.Merge(&j.Verdict, p.Of(path).Write(call.Ctx, path, text, setting))
			} else {
				policy.Merge(&j.Verdict, p.Of(path).Remove(call.Ctx, path, setting))
			}
		}
	}

	judgeContracts(call, p, &j.Verdict)
	j.Problems = p.Problems
	return j
}

// inWholeLines widens an edit to the lines that it falls in, since a fault may be made by changing one word.
func inWholeLines(path string, file host.File) host.File {
	const largest = 1 << 20

	if info, err := os.Stat(path); file.Old == "" || err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return file
	}

	content, _ := os.ReadFile(path) // unread, the edit is judged as it is
	before, after, found := strings.Cut(string(content), file.Old)
	if !found || strings.HasSuffix(file.Old, "\n") {
		return file
	}

	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	file.Old = before + file.Old + after
	file.New = before + file.New + after
	return file
}

// addedLines leaves out what an edit only carries along, so that an old fault does not stop a change beside it.
func addedLines(file host.File) string {
	if file.Old == "" {
		return file.New
	}

	before := map[string]bool{}
	for line := range strings.Lines(file.Old) {
		before[strings.TrimSpace(line)] = true
	}

	var added strings.Builder
	for line := range strings.Lines(file.New) {
		if !before[strings.TrimSpace(line)] {
			added.WriteString(line)
		}
	}
	return added.String()
}

// request uses a person's permission for this exact call, or else logs it and returns the id that a person can allow.
func request(
	call *session.Call,
	k *kernel.Kernel,
	s *kernel.Checkout,
	p *policy.Policy,
	j Judgement,
) (id string, allowed bool) {
	if k == nil {
		return "", false
	}

	t := call.Event.Tool
	request := db.GuardRequest{
		Host:   string(call.Event.Host),
		Folder: s.Dir,
		Action: p.Mask(t.Command),
		Level:  j.Level.String(),
		Digest: kernel.Digest(fmt.Sprintf("%q %q %#v", s.Dir, t.Command, t.Files)),
	}

	if t.Action == host.Edit {
		request.Action = ""
		for _, file := range t.Files {
			request.Action += fmt.Sprintf("change %s\n%s\n", file.Path,
				p.Of(call.Absolute(file.Path)).Mask(worktree.DiffOf(file.Path, file.Old, file.New)))
		}
	}

	caller := ""
	if t.CallID != "" {
		caller = call.Event.Session + " " + t.CallID
	}

	save := func(tx *db.Tx) (err error) {
		id, err = tx.UseGuardPermission(request.Digest, caller)
		if err != nil || id != "" {
			allowed = true
			return err
		}

		request.Findings, err = json.Marshal(j.Findings)
		if err == nil {
			err = tx.AddGuardRequest(&request)
		}
		id = request.ID
		return err
	}

	// The store was opened with little patience, and a permission is worth a second.
	err := db.ErrBusy
	for try := 0; errors.Is(err, db.ErrBusy) && try < int(session.LongTimeout/session.BusyTimeout) &&
		(try == 0 || j.Level.Stops()); try++ {
		err = k.Store.Update(call.Ctx, save)
	}

	if !call.OK(err) {
		return "", false
	}
	return id, allowed
}
