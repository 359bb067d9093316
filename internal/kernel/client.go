package kernel

import (
	"cmp"
	"context"
	"strings"

	"agent-kernel/db"
)

// anyClient is the agent that stands for a program which the registry does not know.
const anyClient = "mcp"

// AgentBehind returns the name under which a connected program saves records.
// client is what the program calls itself, such as "codex-mcp-client", and given
// is a name that its model asked for. That name is not used to pass for the user,
// nor to escape a limit that was set on the client.
func (k *Kernel) AgentBehind(ctx context.Context, client, given string) (string, error) {
	return View(ctx, k, func(r *db.Reader) (string, error) {
		own, err := agentOfClient(r, client)
		if err != nil {
			return "", err
		}
		named, err := LookUpAgent(r, given)
		if !HasTrust(own, TrustProposeOnly) || (named != nil && isLocal(named)) {
			return own.ID, err
		}
		return cmp.Or(strings.TrimSpace(given), own.ID), err
	})
}

// isLocal reports whether an agent is this program, or the person who runs it.
func isLocal(agent *db.Agent) bool { return agent.Surface == "local-runtime" }

// agentOfClient returns the agent with the longest name that starts the client's.
func agentOfClient(r *db.Reader, client string) (*db.Agent, error) {
	for words := strings.Split(AgentID(client), "-"); len(words) > 0; words = words[:len(words)-1] {
		agent, err := LookUpAgent(r, strings.Join(words, "-"))
		if err != nil || (agent != nil && !isLocal(agent)) {
			return agent, err
		}
	}
	return findAgent(r, anyClient)
}
