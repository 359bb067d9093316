package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// CompileOptions is what Compile needs besides the manifest.
type CompileOptions struct {
	// Count returns a text's tokens.
	Count func(string) int
	// Maximum, if set, lowers the manifest's own.
	Maximum int
	// Forbidden adds to the manifest's globs.
	Forbidden []string
	Now       time.Time
}

// Compiled is a manifest's context.
type Compiled struct {
	Receipt Receipt
	// Bundle is the briefing and the selected texts. It is empty if there are Refusals, so it is never past the
	// maximum.
	Bundle   string
	Refusals []string
}

// Compile gathers all that is required, and then each optional selector that still fits within the target.
func (r Repo) Compile(ctx context.Context, m *Manifest, o CompileOptions) (c Compiled) {
	wanted := m.Context()
	budget := wanted.Budget
	forbidden := slices.Concat(wanted.Forbidden, o.Forbidden)
	if o.Maximum > 0 && (budget.Maximum == 0 || o.Maximum < budget.Maximum) {
		budget = Budget{min(budget.Target, o.Maximum), o.Maximum}
	}

	var bundle strings.Builder
	bundle.WriteString(m.Briefing(nil))
	c.Receipt = Receipt{
		Schema:         ReceiptSchema,
		Manifest:       m.Path,
		ManifestSHA256: m.SHA256,
		Created:        Stamp(o.Now),
		ManifestTokens: o.Count(bundle.String()),
		TargetTokens:   budget.Target,
		MaximumTokens:  budget.Maximum,
		Method:         "o200k_base, counted exactly",
		Selections:     []Selection{},
		Loads:          []Load{},
	}

	room := cmp.Or(budget.Target, budget.Maximum)
	// Each part ends with a line break and starts with "=", where no token spans two parts, so their counts add up.
	used := c.Receipt.ManifestTokens
	for i, s := range slices.Concat(wanted.Required, wanted.Optional) {
		required := i < len(wanted.Required)
		selection, part := r.part(ctx, s, required, forbidden)
		selection.Tokens = o.Count(part)

		switch {
		case !selection.Resolved && required:
			c.Refusals = append(c.Refusals,
				fmt.Sprintf("%s: %s: %s: %s", m.Path, item("context.required", i), s, selection.Note))
		case selection.Resolved && !required && room > 0 && used+selection.Tokens > room:
			selection.Resolved = false
			selection.Outcome = "omitted"
			selection.Note = "it does not fit in the budget"
		default:
			bundle.WriteString(part)
			used += selection.Tokens
		}

		c.Receipt.Selections = append(c.Receipt.Selections, selection)
	}

	total := o.Count(bundle.String())
	c.Receipt.TotalTokens = total
	c.Receipt.SelectedTokens = total - c.Receipt.ManifestTokens
	c.Receipt.Status = "within_budget"

	if budget.Maximum > 0 && total > budget.Maximum {
		c.Receipt.Status = "maximum_exceeded"
		c.Refusals = append(c.Refusals, fmt.Sprintf("%s: the required context has %d tokens, and the maximum is %d: "+
			"narrow its selectors, make some optional, or raise the budget", m.Path, total, budget.Maximum))
	} else if budget.Target > 0 && total > budget.Target {
		c.Receipt.Status = "target_exceeded"
	}

	if len(c.Refusals) == 0 {
		c.Bundle = bundle.String()
	}
	c.Receipt.BundleSHA256 = hashOf([]byte(c.Bundle))
	return c
}

// part returns a selector's text under its heading, or nothing if it has none.
func (r Repo) part(
	ctx context.Context,
	s Selector,
	required bool,
	forbidden []string,
) (selection Selection, part string) {
	group := "[optional] "
	if required {
		group = "[required] "
	}

	text, note, err := r.selected(ctx, s, forbidden)
	selection = Selection{Selector: group + withoutSecrets(strings.ReplaceAll(s.String(), "\n", " ")), Note: note}
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNoHeading):
		selection.Outcome = "missing"
		selection.Note = err.Error()
	case err != nil:
		selection.Outcome = "invalid"
		selection.Note = err.Error()
	case strings.TrimSpace(text) == "":
		selection.Outcome = "empty"
		selection.Note = cmp.Or(note, "it selects nothing")
	default:
		selection.Resolved = true
		selection.Outcome = "resolved"
		selection.SHA256 = hashOf([]byte(text))
		part = "===== " + selection.Selector + " =====\n" + text + "\n"
	}

	return selection, part
}

// Stamp spells a time as manifests do. The milliseconds keep two apart, and tell which files were written later.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
