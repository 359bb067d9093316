package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/text/tokens"
)

// The kinds of query in a set of rules. An idle one needs no rule.
const kindTask, kindIdle = "task", "idle"

// ruleBudgets are the budgets at which contexts are scored.
var ruleBudgets = []int{500, 1200}

// ruleTrial is one project with its rules saved.
type ruleTrial struct {
	kernel  *kernel.Kernel
	project checkout
	rules   []document
	plain   *plainSearch
	counter *tokens.Counter
}

// scoreRules measures which of the rules that each task needs are given by a context, and by the hooks of a session.
func scoreRules(ctx context.Context, set dataSet, scratch string, with *indexes) (figures, error) {
	var groups []string
	for _, q := range set.queries {
		groups = append(groups, q.Group)
	}

	var each []figures
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		own := dataSet{
			documents: slices.DeleteFunc(slices.Clone(set.documents), func(d document) bool { return d.Group != group }),
			queries:   slices.DeleteFunc(slices.Clone(set.queries), func(q question) bool { return q.Group != group }),
		}
		scored, err := scoreProject(ctx, own, scratch, with)
		if err != nil {
			return nil, fmt.Errorf("group %s: %w", group, err)
		}
		each = append(each, scored...)
	}
	return mean(each), nil
}

func scoreProject(ctx context.Context, set dataSet, scratch string, with *indexes) (each []figures, err error) {
	home, options, leave, err := enterScratchHome(scratch, with)
	if err != nil {
		return nil, err
	}
	defer leave()

	t := ruleTrial{rules: set.documents, counter: tokens.Open(filepath.Join(scratch, "cache"))}
	defer t.counter.Close()

	if t.project, err = newCheckout(ctx, filepath.Join(home, "project"), nil); err != nil {
		return nil, err
	}
	options.Dir = t.project.dir
	if t.kernel, err = kernel.Open(ctx, options); err != nil {
		return nil, err
	}
	defer t.kernel.Close()

	if t.plain, err = newPlainSearch(ctx, t.rules); err != nil {
		return nil, err
	}
	defer t.plain.close()

	if err := t.save(ctx); err != nil {
		return nil, err
	}
	if _, err := with.indexMeanings(ctx, t.kernel.Store); err != nil {
		return nil, err
	}

	for i, q := range set.queries {
		scored, err := t.ask(ctx, fmt.Sprintf("task-%d", i+1), q)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", q.Query, err)
		}
		each = append(each, scored)
	}
	return each, nil
}

func (t *ruleTrial) save(ctx context.Context) error {
	for _, rule := range t.rules {
		for _, folder := range rule.Files { // a rule whose files are gone would be stale
			if !filepath.IsLocal(folder) {
				return fmt.Errorf("rule %s names %s, which is outside its project", rule.ID, folder)
			}
			if err := os.MkdirAll(filepath.Join(t.project.dir, folder), 0o700); err != nil {
				return err
			}
		}

		draft := memory.Draft{Text: rule.Text, Scope: db.ScopeProject, Files: rule.Files}
		if _, err := memory.Remember(ctx, t.kernel, draft); err != nil {
			return fmt.Errorf("rule %s: %w", rule.ID, err)
		}
	}
	return nil
}

// ask returns a figure for each pair of a way to get rules and a rule that the task needs.
func (t *ruleTrial) ask(ctx context.Context, session string, q question) (all figures, err error) {
	atStart, afterwards, err := t.play(ctx, session, q)
	if err != nil {
		return nil, err
	}
	if q.Kind == kindIdle {
		return figures{{"idle tokens", float64(t.counter.Count(afterwards))}}, nil
	}

	score := func(way, text string) {
		shown := letters(text)
		for _, rule := range t.rules {
			if slices.Contains(q.Relevant, rule.ID) {
				all = append(all, figure{way, oneIf(strings.Contains(shown, letters(rule.Text)))})
			}
		}
	}

	for _, budget := range ruleBudgets {
		plain, err := t.plain.fill(ctx, q.Query, budget, t.counter)
		if err != nil {
			return nil, err
		}
		score(fmt.Sprint("FTS5@", budget), plain)

		for _, way := range []struct {
			name  string
			files []string
		}{{"context@", nil}, {"files@", q.Files}} {
			b, err := recall.Context(ctx, t.kernel, recall.ContextRequest{Text: q.Query, Files: way.files, Budget: budget})
			if err != nil {
				return nil, err
			}
			score(fmt.Sprint(way.name, budget), b.Text)
		}
	}

	score("session", atStart+afterwards)
	return append(all, t.sessionFigures(atStart+afterwards)...), nil
}

// sessionFigures says what a session was given of all the rules, and at what cost.
func (t *ruleTrial) sessionFigures(told string) (all figures) {
	shown := letters(told)
	whole := ""
	for _, rule := range t.rules {
		whole += "- " + rule.Text + "\n"

		times := strings.Count(shown, letters(rule.Text))
		if rule.Always {
			all = append(all, figure{"standing", oneIf(times > 0)})
		}
		if times > 0 {
			all = append(all, figure{"twice", oneIf(times > 1)})
		}
	}
	return append(all, figure{"cost", float64(t.counter.Count(told)) / float64(t.counter.Count(whole))})
}

// play starts a session, sends the task as its prompt, and reads and edits each of its files.
func (t *ruleTrial) play(ctx context.Context, session string, q question) (atStart, afterwards string, err error) {
	p := player{options: t.kernel.Options, checkout: t.project, session: session}
	if err := p.send(ctx, beforeSteps, "SessionStart", payload{"source": "startup"}); err != nil {
		return "", "", err
	}
	if err := p.send(ctx, 0, "UserPromptSubmit", payload{"prompt": q.Query}); err != nil {
		return "", "", err
	}

	for i, file := range q.Files {
		for _, tool := range []string{"Read", "Edit"} {
			call := payload{"tool_name": tool, "tool_input": payload{"file_path": filepath.Join(t.project.dir, file)}}
			if err := p.send(ctx, i+1, "PreToolUse", call); err != nil {
				return "", "", err
			}
		}
	}

	for _, r := range p.replies {
		if r.step == beforeSteps {
			atStart += r.text + "\n"
		} else {
			afterwards += r.text + "\n"
		}
	}
	return atStart, afterwards, nil
}

// letters drops what rendering may change: case, spacing and punctuation.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
