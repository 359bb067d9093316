package guard

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
)

// SetPolicyPack replaces the policy pack with the one in a file. One with a broken rule is refused.
func SetPolicyPack(ctx context.Context, k *kernel.Kernel, path string) (json.RawMessage, error) {
	file, err := jsonfile.Open(k.Options.Absolute(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()

	value, err := file.Value()
	if err != nil {
		return nil, err
	}

	pack := &db.Config{ID: db.ConfigPolicies, Body: value.AppendCompact(nil)}
	if faults := PolicyFaults(pack.Body); len(faults) > 0 {
		return nil, fault.Invalidf("%s was not taken: %s", path, strings.Join(faults, "; "))
	}
	err = k.Write(ctx, func(tx *db.Tx) error { return kernel.Revise(tx, "set-policy", pack, path) })
	return pack.Body, err
}

// PolicyFaults returns what is wrong with a policy pack: its shape, or if that is sound, its rules.
func PolicyFaults(body json.RawMessage) (faults []string) {
	var pack map[string]json.RawMessage
	if json.Unmarshal(body, &pack) != nil {
		return []string{"the policy pack is not a JSON object"}
	}

	var patterns []string
	err := json.Unmarshal(pack["secretPatterns"], &patterns)
	if err != nil || patterns == nil {
		faults = append(faults, "secretPatterns must be a list of strings")
	}
	for _, key := range []string{"denyCommands", "forbiddenContentPatterns"} {
		if !isRuleList(pack[key]) {
			faults = append(faults, key+" must be a list of rules, each with an id and a pattern")
		}
	}
	if len(faults) > 0 {
		return faults
	}

	var trial policy.Policy
	trial.AddJSON(failure.PackName, body)
	return trial.Problems
}

func isRuleList(encoded json.RawMessage) bool {
	type rule struct{ ID, Pattern string }

	var list []rule
	if err := json.Unmarshal(encoded, &list); err != nil || list == nil {
		return false
	}
	return !slices.ContainsFunc(list, func(r rule) bool { return r.ID == "" || r.Pattern == "" })
}
