package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/text/redact"
)

// ConnectRepoServers is Connect for a project, with the MCP servers that its repository lists. They are programs,
// so they need a trusted checkout, count only as committed, and never reach the user's own settings.
func ConnectRepoServers(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	root, err := kernel.ProjectTop(k.Options, cmp.Or(request.Project, "."))
	if err != nil {
		return Report{}, err
	}

	var wanted map[string]agentsdir.Server
	request.Project = root
	if !request.Undo {
		if wanted, err = trustedServers(ctx, k, kernel.CheckoutAt(root)); err != nil {
			return Report{}, err
		}
	}

	setting := "servers:" + root
	copied := map[host.Name]map[string]agentsdir.Server{}
	stored, err := kernel.View(ctx, k, func(r *db.Reader) (string, error) { return r.Setting(setting) })
	if err != nil {
		return Report{}, err
	}
	if err := json.Unmarshal([]byte(cmp.Or(stored, "{}")), &copied); err != nil {
		return Report{}, err
	}

	report, err := RunWith(k.Options, request, func(r *Run) (err error) {
		hosts := r.chooseHosts()
		if err := r.connect(hosts); err != nil {
			return err
		}

		for _, h := range hosts {
			if copied[h], err = r.CopyServers(h, wanted, copied[h]); err != nil {
				return err
			}
		}

		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			r.Note("Agents will start %s with: %s", name,
				strings.Join(append([]string{wanted[name].Command}, wanted[name].Args...), " "))
		}

		if len(wanted) == 0 && !request.Undo {
			r.Note("The last commit lists no servers in %s.", agentsdir.ServersFile)
		}
		return nil
	})
	if err != nil || request.DryRun {
		return report, err
	}

	encoded, _ := json.Marshal(copied) // strings always encode
	return report, k.Write(ctx, func(tx *db.Tx) error { return tx.SetSetting(setting, string(encoded)) })
}

func trustedServers(
	ctx context.Context,
	k *kernel.Kernel,
	checkout *kernel.Checkout,
) (map[string]agentsdir.Server, error) {
	trusted, err := kernel.View(ctx, k, func(r *db.Reader) (bool, error) { return knowledge.IsTrusted(r, checkout) })
	switch {
	case err != nil:
		return nil, err
	case !checkout.HasGit:
		return nil, fault.Invalid("only committed servers are copied, and this is no git checkout: " +
			"run `git init` and commit them")
	case !trusted:
		return nil, fault.Invalidf("this checkout is not trusted: read %s, and then run `agent-kernel project trust`",
			agentsdir.ServersFile)
	}

	servers, err := agentsdir.CommittedServers(ctx, checkout.Repository.Root)
	for name, server := range servers {
		settings, _ := json.Marshal(server) // strings always encode
		if _, secrets := redact.Storable(string(settings)); len(secrets) > 0 {
			return nil, fault.Invalidf("the server %s in %s holds a secret (%s): write ${NAME} for it, and commit that",
				name, agentsdir.ServersFile, secrets[0])
		}
	}
	return servers, err
}
