package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/knowledge"
)

// ConnectRepoServers is Connect for a project, with the MCP servers that its repository lists. They are programs,
// so they need a trusted checkout, count only as committed, and never reach the user's own settings.
func (k *Kernel) ConnectRepoServers(ctx context.Context, s Setup) (SetupReport, error) {
	root, err := projectTop(k.options, cmp.Or(s.Project, "."))
	if err != nil {
		return SetupReport{}, err
	}
	var wanted map[string]knowledge.Server
	if s.Project = root; !s.Undo {
		if wanted, err = k.trustedServers(ctx, siteOf(root)); err != nil {
			return SetupReport{}, err
		}
	}
	setting, copied := "servers:"+root, map[host.Name]map[string]knowledge.Server{}
	if stored, err := view(ctx, k, func(r *db.Reader) (string, error) { return r.Setting(setting) }); err != nil {
		return SetupReport{}, err
	} else if err := json.Unmarshal([]byte(cmp.Or(stored, "{}")), &copied); err != nil {
		return SetupReport{}, err
	}
	report, err := runSetup(k.options, s, func(r *setupRun) (err error) {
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
			r.Note("Agents will start %s with: %s", name, strings.Join(append([]string{wanted[name].Command}, wanted[name].Args...), " "))
		}
		if len(wanted) == 0 && !s.Undo {
			r.Note("The last commit lists no servers in %s.", knowledge.ServersFile)
		}
		return nil
	})
	if err != nil || s.DryRun {
		return report, err
	}
	encoded, _ := json.Marshal(copied) // strings always encode
	return report, k.write(ctx, func(tx *db.Tx) error { return tx.SetSetting(setting, string(encoded)) })
}

func (k *Kernel) trustedServers(ctx context.Context, s *site) (map[string]knowledge.Server, error) {
	trusted, err := view(ctx, k, func(r *db.Reader) (bool, error) { return trustsKnowledge(r, s) })
	switch {
	case err != nil:
		return nil, err
	case !s.git:
		return nil, errors.New("only committed servers are copied, and this is no git checkout: run `git init` and commit them")
	case !trusted:
		return nil, fmt.Errorf("this checkout is not trusted: read %s, and then run `agent-kernel project trust`", knowledge.ServersFile)
	}
	servers, err := knowledge.CommittedServers(ctx, s.checkout.Root)
	for name, server := range servers {
		settings, _ := json.Marshal(server) // strings always encode
		if _, secrets := clean(string(settings)); len(secrets) > 0 {
			return nil, fmt.Errorf("the server %s in %s holds a secret (%s): write ${NAME} for it, and commit that", name, knowledge.ServersFile, secrets[0])
		}
	}
	return servers, err
}
