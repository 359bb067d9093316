package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/host"
	"agent-kernel/internal/policy"
	"agent-kernel/internal/worktree"
)

// guard judges a tool before it runs. The built-in rules decide whatever has become of the store.
func (h *hookRun) guard() (verdict host.Verdict) {
	t := h.event.Tool
	if t.Action != host.Shell && t.Action != host.Edit {
		return verdict
	}

	s := h.site(h.absolute(t.Dir))
	setting := guardSetting(h.options.Options, s.dir, true)
	builtIn := h.builtInVerdict()

	var k *Kernel
	h.ok(surviving(func() error {
		k = h.kernel()
		return nil
	}))
	p := loadPolicy(h.ctx, k, s)
	if k != nil && len(p.Problems) == 0 {
		h.packSecrets = packSecrets{Known: true, Patterns: p.PackSecrets}
	}
	j := h.judgeTool(p, builtIn, setting)
	for _, o := range h.judgeHabits(k, j.Commands, j.Writes) {
		finding := guard.Finding{Level: guard.Deny, Rule: o.Rule, Part: o.Part, Reason: o.Reason, Instead: o.Instead}
		if o.OnlyWarns {
			finding.Level = guard.Warn
		}
		policy.Merge(&j.Verdict, guard.Verdict{Level: finding.Level, Findings: []guard.Finding{finding}})
	}

	var remarks []string
	if len(j.Problems) > 0 {
		h.ok(errors.New(strings.Join(j.Problems, "; ")))
		remarks = append(remarks, "Tell the user that the guard's policy is broken, and partly not in force: "+flat(j.Problems[0], 400))
	}
	if j.Level == guard.Allow {
		return host.Verdict{Context: strings.Join(remarks, "\n")}
	}
	id, allowed := h.request(k, s, p, j)
	switch {
	case allowed:
		return verdict
	case j.Level == guard.Warn:
		return host.Verdict{Context: strings.Join(append(remarks, "A warning from the guard. "+j.Message()), "\n")}
	case id == "":
		remarks = append(remarks, "Do not try another way to the same effect. If it is needed, the user can do it themselves.")
	default:
		remarks = append(remarks, fmt.Sprintf("Do not try another way to the same effect. If it is needed, ask the user to run `agent-kernel guard allow %s` in their own terminal, then repeat it unchanged.", id))
	}
	verdict = host.Verdict{Decision: host.Deny, Reason: "Stopped by the guard. " + j.Message() + "\n" + strings.Join(remarks, "\n")}
	if j.Level == guard.Ask {
		verdict.Decision = host.Ask
	}
	return verdict
}

// builtInVerdict judges the event's command by the rules that need no store.
func (h *hookRun) builtInVerdict() guard.Verdict {
	return once(h, "built-in verdict", func() guard.Verdict {
		t := h.event.Tool
		dir := h.site(h.absolute(t.Dir)).dir
		if t.Action != host.Shell {
			return guard.Verdict{}
		}
		return guard.Command(h.ctx, t.Command, guardSetting(h.options.Options, dir, true))
	})
}

func (h *hookRun) judgeTool(p *policy.Policy, builtIn guard.Verdict, setting guard.Setting) (j Judgement) {
	t := h.event.Tool
	if t.Action == host.Shell {
		j.Verdict = p.Apply(h.ctx, builtIn, t.Command, setting)
	}
	for _, file := range t.Files {
		given := h.absolute(file.Path)
		// A patch may delete a file and add it again, which is an edit.
		rewritten := slices.ContainsFunc(t.Files, func(other host.File) bool { return other.Path == file.Path && !other.Wiped })
		text := addedLines(inWholeLines(given, file))
		// A link is protected by its own name and by its target's.
		for _, path := range slices.Compact([]string{filepath.Join(realPath(filepath.Dir(given)), filepath.Base(given)), realPath(given)}) {
			if rewritten {
				policy.Merge(&j.Verdict, p.Of(path).Write(h.ctx, path, text, setting))
			} else {
				policy.Merge(&j.Verdict, p.Of(path).Remove(h.ctx, path, setting))
			}
		}
	}
	h.judgeContracts(p, &j.Verdict)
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
	file.Old, file.New = before+file.Old+after, before+file.New+after
	return file
}

func nearestFolder(path string) string {
	for !isFolder(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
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
func (h *hookRun) request(k *Kernel, s *site, p *policy.Policy, j Judgement) (id string, allowed bool) {
	if k == nil {
		return "", false
	}
	t := h.event.Tool
	request := db.GuardRequest{Host: string(h.event.Host), Folder: s.dir, Action: p.Mask(t.Command), Level: j.Level.String(),
		Digest: digest(fmt.Sprintf("%q %q %#v", s.dir, t.Command, t.Files))}
	if t.Action == host.Edit {
		request.Action = ""
		for _, file := range t.Files {
			request.Action += fmt.Sprintf("change %s\n%s\n", file.Path, p.Of(h.absolute(file.Path)).Mask(worktree.DiffOf(file.Path, file.Old, file.New)))
		}
	}
	caller := ""
	if t.CallID != "" {
		caller = h.event.Session + " " + t.CallID
	}
	save := func(tx *db.Tx) (err error) {
		if id, err = tx.UseGuardPermission(request.Digest, caller); err != nil || id != "" {
			allowed = true
			return err
		}
		if request.Findings, err = json.Marshal(j.Findings); err == nil {
			err = tx.AddGuardRequest(&request)
		}
		id = request.ID
		return err
	}
	// The store was opened with little patience, and a permission is worth a second.
	err := db.ErrBusy
	for try := 0; errors.Is(err, db.ErrBusy) && try < int(hookPatientTimeout/hookBusyTimeout) && (try == 0 || j.Level.Stops()); try++ {
		err = k.store.Update(h.ctx, save)
	}
	if !h.ok(err) {
		return "", false
	}
	return id, allowed
}
