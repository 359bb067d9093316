package setup

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/export/guidance"
	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/setup/install"
)

// Compiled is the folder of generated files in the store's home.
type Compiled struct {
	OK       bool     `json:"ok"`
	Dist     string   `json:"dist"`
	Memories int      `json:"memories"`
	Files    []string `json:"files"`
}

// Compile writes the working folder's guidance into the store's home, for tools that are not linked.
// If about names files, their context is written too.
func Compile(ctx context.Context, k *kernel.Kernel, about recall.ContextRequest) (Compiled, error) {
	source, _, err := guidanceSource(ctx, k, k.Options.Dir)
	if err != nil {
		return Compiled{}, err
	}

	files := install.Compiled(source)
	if files["policy.json"], err = compiledPolicy(ctx, k, source.Memories); err != nil {
		return Compiled{}, err
	}

	if len(about.Files) > 0 {
		briefing, err := recall.Context(ctx, k, about)
		if err != nil {
			return Compiled{}, err
		}
		files["file-context.md"] = briefing.Text
	}

	compiled := Compiled{
		OK:       true,
		Dist:     filepath.Join(k.Home(), "dist"),
		Memories: len(source.Memories),
		Files:    slices.Sorted(maps.Keys(files)),
	}
	if err := os.MkdirAll(compiled.Dist, 0o700); err != nil {
		return compiled, err
	}

	for _, name := range compiled.Files {
		if err := safefile.Write(filepath.Join(compiled.Dist, name), []byte(files[name]), 0o600); err != nil {
			return compiled, err
		}
	}
	return compiled, nil
}

// compiledPolicy is the stored policy pack, with the rules added.
func compiledPolicy(ctx context.Context, k *kernel.Kernel, memories []*db.Memory) (string, error) {
	type rule struct {
		ID          string          `json:"id"`
		Level       string          `json:"level"`
		Text        string          `json:"text"`
		Enforcement *db.Enforcement `json:"enforcement,omitempty"`
	}

	rules := []rule{}
	for _, m := range memories {
		if m.Type == db.TypeRule || m.Type == db.TypePolicy {
			rules = append(rules, rule{m.ID, m.Level, m.Text, m.Enforcement})
		}
	}

	policy := map[string]json.RawMessage{"version": json.RawMessage("1")}
	pack, err := kernel.View(ctx, k, func(r *db.Reader) (*db.Config, error) {
		return db.Get[*db.Config](r, db.ConfigPolicies)
	})
	if err == nil && strings.HasPrefix(string(pack.Body), "{") {
		err = json.Unmarshal(pack.Body, &policy)
	}
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return "", err
	}
	if policy["rules"], err = json.Marshal(rules); err != nil {
		return "", err
	}

	encoded, err := json.MarshalIndent(policy, "", "  ")
	return string(encoded) + "\n", err
}

// Constitution returns the working folder's guidance as Compile would write it, in at most limit bytes.
func Constitution(ctx context.Context, k *kernel.Kernel, limit int) (string, error) {
	source, _, err := guidanceSource(ctx, k, k.Options.Dir)
	return source.Render(guidance.Page{Limit: limit}).Text, err
}

// CompiledPolicy returns the working folder's policy.json as Compile would write it.
func CompiledPolicy(ctx context.Context, k *kernel.Kernel) (string, error) {
	source, _, err := guidanceSource(ctx, k, k.Options.Dir)
	if err != nil {
		return "", err
	}
	return compiledPolicy(ctx, k, source.Memories)
}
