package manifest

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// checker holds a manifest to the rules that its types cannot state.
type checker struct {
	*decoder
	repo Repo
}

func (c checker) manifest(m *Manifest) {
	if m.Retrospective != nil {
		c.created(m.Retrospective.Identity.Created)
	}
	if !m.Resumable() {
		return
	}

	c.created(m.Identity().Created)
	c.context(m.Context())
	if m.Handoff != nil {
		c.handoff(m.Handoff)
	} else if p := m.Checkpoint.Provenance; p.Dirty && p.DirtyTree == "" {
		c.fault("provenance.dirty_tree_sha256",
			"is needed when dirty is true: give the SHA-256 of `git diff --binary HEAD`")
	}
}

func (c checker) created(text string) {
	if _, err := time.Parse(time.RFC3339, text); err != nil {
		c.fault("identity.created", "%.40q is not an RFC 3339 time: write it as in 2026-03-01T09:30:00Z", text)
	}
}

func (c checker) path(field, name string) {
	if _, err := c.repo.Resolve(name); err != nil {
		c.fault(field, "%v", err)
	}
}

func (c checker) glob(field, pattern string) {
	if err := checkRelative(pattern); err != nil {
		c.fault(field, "%v", err)
	} else if _, err := path.Match(slashed(pattern), ""); err != nil {
		c.fault(field, "%.80q is not a glob: close its bracket", pattern)
	}
}

func (c checker) context(context HandoffContext) {
	switch b := context.Budget; {
	case b.Maximum == 0 && context.Policy.Mode != Advisory:
		c.fault("context.budget.max_tokens", "is needed in %s mode", context.Policy.Mode)
	case b.Maximum != 0 && b.Target > b.Maximum:
		c.fault("context.budget.target_tokens", "must not be more than max_tokens, which is %d", b.Maximum)
	}

	for i, s := range context.Required {
		c.selector(item("context.required", i), s)
	}
	for i, s := range context.Optional {
		c.selector(item("context.optional", i), s)
	}
	for i, pattern := range context.Forbidden {
		c.glob(item("context.forbidden", i), pattern)
	}
}

func (c checker) selector(field string, s Selector) {
	parts := len(slices.DeleteFunc([]string{s.Lines, s.Heading, s.Grep}, func(part string) bool { return part == "" }))
	switch {
	case (s.Path == "") == (s.GitDiff == ""):
		c.fault(field, `give one of "path" and "git_diff"`)
	case parts > 1 || (parts == 1 && s.Path == ""):
		c.fault(field, `give at most one of "lines", "heading" and "grep", and only with "path"`)
	case s.Path != "":
		c.path(field+".path", s.Path)
	case !isRevisionRange(s.GitDiff):
		c.fault(field+".git_diff", "%.80q is not a revision or a range, such as HEAD or main...HEAD", s.GitDiff)
	}

	if _, _, ok := lineRange(s.Lines); s.Lines != "" && !ok {
		c.fault(field+".lines", "%.40q is not a range of lines, such as 10-40", s.Lines)
	}
}

func lineRange(text string) (first, last int, ok bool) {
	from, to, ranged := strings.Cut(text, "-")
	if !ranged {
		to = from
	}
	first, _ = strconv.Atoi(from)
	last, _ = strconv.Atoi(to)
	return first, last, first >= 1 && last >= first
}

// isRevisionRange lets nothing pass that git could take for an option or a path.
func isRevisionRange(text string) bool {
	from, to, ranged := strings.Cut(text, "..")
	return isRevision(from) && (!ranged || isRevision(strings.TrimPrefix(to, ".")))
}

func isRevision(text string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && strings.Contains(plain, text[:1]) && strings.Trim(text, plain+"._/@{}^~+-") == "" &&
		!strings.Contains(text, "..")
}

func (c checker) handoff(h *Handoff) {
	for i, artifact := range h.Provenance.Artifacts {
		c.path(item("provenance.artifacts", i)+".path", artifact.Path)
	}

	for i, check := range h.Runtime.Preflight {
		switch field := item("runtime.preflight", i); {
		case check.Check == "path_exists":
			c.path(field+".path", check.Path)
		case check.Check == "argv" && !mayRun(check.Argv):
			c.fault(field+".argv", "a manifest may only run `git status --short` or `git diff --check`")
		}
	}

	for i, rule := range h.Workflow.Rules {
		field := item("workflow.invalidation_rules", i)
		if events := strings.Fields(eventNames); !slices.Contains(events, rule.When.Event) {
			c.fault(field+".when.event", "unknown event %.60q: use %s", rule.When.Event, strings.Join(events, ", "))
		}
		if rule.When.PathGlob != "" {
			c.glob(field+".when.path_glob", rule.When.PathGlob)
		}

		for j, name := range rule.Phases {
			if !slices.ContainsFunc(h.Workflow.Phases, func(p Phase) bool { return p.Name == name }) {
				c.fault(item(field+".invalidates", j), "workflow.phases has no phase named %.60q", name)
			}
		}
	}
}
