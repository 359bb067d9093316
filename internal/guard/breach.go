package guard

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/ban"
)

// A breach is a deed that an approved rule forbids.
type breach struct {
	rule *db.Memory
	ban  ban.Ban
}

// breaches has each rule once: among those that block, or else among those that remind.
type breaches struct{ blocking, reminding []breach }

// maxRulesOfABan is how many rules speak when many forbid the same thing. More would only repeat them.
const maxRulesOfABan = 2

// findBreaches holds the deeds of an agent that works in dir to the rules. It needs no write, and costs one indexed
// look-up unless some rule names one of the deeds. Without a store, k is nil and it finds none.
func findBreaches(ctx context.Context, k *kernel.Kernel, dir string, deeds []deed) (found breaches, err error) {
	if k == nil || len(deeds) == 0 {
		return found, nil
	}

	keys := map[string]bool{}
	for _, d := range deeds {
		d.action.AddKeys(keys)
	}
	bans, err := kernel.View(ctx, k, func(r *db.Reader) ([]db.IndexedBan, error) {
		return r.BansByKey(slices.Collect(maps.Keys(keys)))
	})
	if err != nil {
		return found, err
	}

	books := rulebooks{k: k, agentsDir: dir, byFolder: map[string][]rulebook{}}
	for _, b := range bans {
		for _, d := range deeds {
			if !b.MayMatch(d.action) {
				continue
			}

			broken, err := books.brokenBy(ctx, d, b)
			if err != nil {
				return found, err
			}
			for _, rule := range broken {
				found.add(breach{rule, b.Ban}, b.Blocks)
			}
		}
	}
	return found, nil
}

func (found *breaches) add(one breach, blocks bool) {
	list := &found.reminding
	if blocks {
		list = &found.blocking
	}
	if !slices.ContainsFunc(*list, func(known breach) bool { return known.rule.ID == one.rule.ID }) {
		*list = append(*list, one)
	}
}

// A rulebook is the rules of one workspace, or only those of one level.
type rulebook struct {
	kernel.Workspace
	level string
}

// rulebooks finds the rules that hold where a deed is done, once for each folder.
type rulebooks struct {
	k         *kernel.Kernel
	agentsDir string
	byFolder  map[string][]rulebook
}

// brokenBy returns the rules that hold a ban against a deed.
func (books rulebooks) brokenBy(ctx context.Context, d deed, b db.IndexedBan) (broken []*db.Memory, err error) {
	inForce, err := books.at(ctx, cmp.Or(d.dir, books.agentsDir))
	if err == nil && inForce[0].Root == "" && d.file == "" {
		inForce, err = books.at(ctx, books.agentsDir) // a command in a scratch folder is still the project's work
	}
	if err != nil {
		return nil, err
	}

	for _, book := range inForce {
		filter := db.Filter{Live: true, InScope: true, ScopeProject: book.ProjectID(), Checkout: book.Root}
		if book.level != "" {
			filter.Scope = db.ScopeProject // the submodule's own book says which global rules hold in it
		}

		err := books.k.Store.View(ctx, func(r *db.Reader) error {
			return r.EachBanning(b, filter, func(m *db.Memory) bool {
				if book.level != "" && m.Level != book.level {
					return false // the critical ones come first
				}

				shown, isAllowed := book.Audience(audience.Unasked).View(m).(*db.Memory)
				if isAllowed && book.holds(m, b.Ban, d) {
					broken = append(broken, shown)
				}
				return len(broken) < maxRulesOfABan
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return broken, nil
}

// at returns the rulebook of a folder, and then the critical rules of each project that it is a submodule of.
func (books rulebooks) at(ctx context.Context, dir string) ([]rulebook, error) {
	if known, found := books.byFolder[dir]; found {
		return known, nil
	}

	here, err := books.k.WorkspaceAt(ctx, fspath.NearestFolder(dir))
	if err != nil {
		return nil, err
	}
	parents, err := books.k.ParentWorkspaces(ctx, here)
	if err != nil {
		return nil, err
	}

	inForce := []rulebook{{Workspace: here}}
	for _, parent := range parents {
		inForce = append(inForce, rulebook{parent, db.LevelCritical})
	}
	books.byFolder[dir] = inForce
	return inForce, nil
}

// holds reports whether a rule's ban is about a deed. One that is tied to files is about a command that names one of
// them or runs among them.
func (book rulebook) holds(m *db.Memory, b ban.Ban, d deed) bool {
	var file string
	var paths []string
	if d.file != "" {
		file = book.Path(d.file)
		paths = []string{file}
	} else if d.dir != "" && len(m.Files) > 0 {
		for _, word := range append([]string{"."}, d.words[1:]...) {
			if !filepath.IsAbs(word) {
				word = filepath.Join(d.dir, word)
			}
			if path := book.Path(word); path != "." && !strings.HasPrefix(filepath.Base(word), "-") {
				paths = append(paths, path)
			}
		}
	}

	if len(m.Files) > 0 && !filepattern.MatchAny(m.Files, paths) {
		return false
	}

	// A pattern that a person gave is taken at its word, and one that was read keeps the rule's own limits.
	rule := ban.Read(m.Text)
	if !slices.Contains(rule.Bans, b) {
		rule = ban.Rule{}
	}
	return rule.Forbids(b, d.action, file)
}
