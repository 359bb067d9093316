package kernel

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// The trust levels of an agent.
const (
	TrustReadOnly    = "read-only"
	TrustCaptureOnly = "capture-only"
	TrustProposeOnly = "propose-only"
	TrustLocal       = "trusted-local"
)

// The names under which a record is saved if no registered agent made it.
const (
	Person       = "user"
	UnknownAgent = "unknown-agent"
)

// TrustLevels lists the levels from the lowest. Each may do what the ones before it may.
func TrustLevels() []string {
	return []string{TrustReadOnly, TrustCaptureOnly, TrustProposeOnly, TrustLocal}
}

// HasTrust reports whether an agent's trust is at least level.
func HasTrust(agent *db.Agent, level string) bool {
	return slices.Index(TrustLevels(), agent.TrustLevel) >= slices.Index(TrustLevels(), level)
}

func allowedActions(level string) []string {
	added := [][]string{{"search", "context"}, {"observe", "capture"}, {"propose", "guard"}, {"extended-local"}}
	return lists.Distinct(added[:slices.Index(TrustLevels(), level)+1]...)
}

// builtInAgents are in every registry. One gets a row only when it is changed.
func builtInAgents() []*db.Agent {
	agent := func(id, name, surface, trust string, aliases ...string) *db.Agent {
		return &db.Agent{
			ID:             id,
			DisplayName:    name,
			Aliases:        lists.Distinct(aliases),
			Surface:        surface,
			TrustLevel:     trust,
			AllowedActions: allowedActions(trust),
			BuiltIn:        true,
		}
	}
	return []*db.Agent{
		agent("agent-kernel", "Agent Kernel", "local-runtime", TrustLocal, Person),
		agent("antigravity", "Antigravity", "ide", TrustProposeOnly),
		agent("claude-code", "Claude Code", "cli", TrustProposeOnly, "claude"),
		agent("codex", "Codex", "cli", TrustProposeOnly, "openai-codex"),
		agent("cursor", "Cursor", "ide", TrustProposeOnly),
		agent("failure-patterns", "Failure Pattern Workflow", "local-runtime", TrustLocal),
		agent("gemini", "Gemini CLI", "cli", TrustProposeOnly, "gemini-cli"),
		agent("mcp", "MCP Client", "mcp", TrustProposeOnly),
		agent("opencode", "OpenCode", "cli", TrustProposeOnly, "open-code"),
	}
}

// AgentID spells a name as the registry does: in lower case, with dashes for anything unusual.
func AgentID(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
	})
	return strings.Trim(strings.Join(words, "-"), "-")
}

func readAgents(r *db.Reader) ([]*db.Agent, error) {
	agents, err := db.List[*db.Agent](r, db.Filter{})
	for _, builtIn := range builtInAgents() {
		if !slices.ContainsFunc(agents, func(a *db.Agent) bool { return a.ID == builtIn.ID }) {
			agents = append(agents, builtIn)
		}
	}
	slices.SortFunc(agents, func(a, b *db.Agent) int { return cmp.Compare(a.ID, b.ID) })
	return agents, err
}

// LookUpAgent returns the agent with this id or alias, or nil.
func LookUpAgent(r *db.Reader, name string) (*db.Agent, error) {
	agents, err := readAgents(r)
	id := AgentID(name)

	var aliased *db.Agent
	for _, agent := range agents {
		if agent.ID == id {
			return agent, err
		}
		if slices.Contains(agent.Aliases, id) {
			aliased = agent
		}
	}

	return aliased, err
}

func findAgent(r *db.Reader, name string) (*db.Agent, error) {
	agent, err := LookUpAgent(r, name)
	if err == nil && agent == nil {
		err = WithListHint(db.KindAgent, fmt.Errorf("agent %q %w", name, db.ErrNotFound))
	}
	return agent, err
}

// Proposer returns the identity of an agent that may propose.
func Proposer(r *db.Reader, name string) (*db.AgentIdentity, error) {
	agent, err := LookUpAgent(r, name)
	switch {
	case err != nil:
		return nil, err
	case agent == nil:
		return nil, fault.Invalidf("the agent %q is not trusted to propose: "+
			"a person can allow it with `agent-kernel agent add %s --trust %s`",
			name, cmp.Or(AgentID(name), "NAME"), TrustProposeOnly)
	case !HasTrust(agent, TrustProposeOnly):
		return nil, notTrusted(agent, "propose", TrustProposeOnly)
	}

	return &db.AgentIdentity{
		AgentID:     agent.ID,
		DisplayName: agent.DisplayName,
		Surface:     agent.Surface,
		TrustLevel:  agent.TrustLevel,
	}, nil
}

// MayCapture checks that an agent may save evidence. Only one that is registered as read-only may not: an unknown one
// may.
func MayCapture(r *db.Reader, name string) error {
	agent, err := LookUpAgent(r, name)
	if err == nil && agent != nil && !HasTrust(agent, TrustCaptureOnly) {
		return notTrusted(agent, "save evidence", TrustCaptureOnly)
	}
	return err
}

func notTrusted(agent *db.Agent, action, needed string) error {
	return fault.Invalidf("the agent %q is %s, so it is not trusted to %s: "+
		"a person can allow it with `agent-kernel agent set %s --trust %s`",
		agent.ID, agent.TrustLevel, action, agent.ID, needed)
}

// Agents returns the trust registry, by id.
func (k *Kernel) Agents(ctx context.Context) ([]*db.Agent, error) { return View(ctx, k, readAgents) }

// Agent returns the agent with this id or alias.
func (k *Kernel) Agent(ctx context.Context, name string) (*db.Agent, error) {
	return View(ctx, k, func(r *db.Reader) (*db.Agent, error) { return findAgent(r, name) })
}

// AgentChange describes an agent. Empty fields, and nil Aliases, are left as they are.
type AgentChange struct {
	ID, DisplayName, Surface, Trust string
	Aliases                         []string
}

// AddAgent registers an agent, by default as read-only.
func (k *Kernel) AddAgent(ctx context.Context, change AgentChange) (*db.Agent, error) {
	return k.changeAgent(ctx, "add", change, func(tx *db.Tx) (*db.Agent, error) {
		if err := CheckID("agent's id", cmp.Or(AgentID(change.ID), change.ID)); err != nil {
			return nil, err
		}

		known, err := LookUpAgent(&tx.Reader, change.ID)
		if err != nil {
			return nil, err
		}
		if known != nil {
			return nil, fault.Invalidf("the agent %q exists already: change it with `agent-kernel agent set %s`",
				known.ID, known.ID)
		}

		return &db.Agent{
			ID:          AgentID(change.ID),
			DisplayName: change.ID,
			Surface:     "custom",
			TrustLevel:  TrustReadOnly,
		}, nil
	})
}

// SetAgent changes a registered or built-in agent.
func (k *Kernel) SetAgent(ctx context.Context, change AgentChange) (*db.Agent, error) {
	return k.changeAgent(ctx, "set", change, func(tx *db.Tx) (*db.Agent, error) {
		return findAgent(&tx.Reader, change.ID)
	})
}

// changeAgent applies a change to the agent that start finds or makes, and saves it.
func (k *Kernel) changeAgent(
	ctx context.Context,
	action string,
	change AgentChange,
	start func(*db.Tx) (*db.Agent, error),
) (agent *db.Agent, err error) {
	if _, secrets := redact.Storable(change.ID); len(secrets) > 0 {
		return nil, CheckID("agent's id", change.ID)
	}

	k.Redact(lists.Pointers(change.Aliases)...)
	err = k.Write(ctx, func(tx *db.Tx) error {
		if agent, err = start(tx); err != nil {
			return err
		}

		agent.DisplayName = cmp.Or(change.DisplayName, agent.DisplayName)
		agent.Surface = cmp.Or(change.Surface, agent.Surface)
		agent.TrustLevel = cmp.Or(change.Trust, agent.TrustLevel)
		if err := OneOf("trust level", agent.TrustLevel, TrustLevels()); err != nil {
			return err
		}
		names := append([]string{agent.DisplayName, agent.Surface}, change.Aliases...)
		if err := AtMost("name", 200, names...); err != nil {
			return err
		}

		if change.Aliases != nil {
			if err := setAliases(&tx.Reader, agent, change.Aliases); err != nil {
				return err
			}
		}

		agent.AllowedActions = allowedActions(agent.TrustLevel)
		agent.CreatedAt = cmp.Or(agent.CreatedAt, tx.Now())
		agent.UpdatedAt = tx.Now()
		return Revise(tx, action, agent, agent.TrustLevel)
	})

	return agent, err
}

// setAliases replaces an agent's aliases. It refuses one that names another agent.
func setAliases(r *db.Reader, agent *db.Agent, aliases []string) error {
	agent.Aliases = nil
	for _, alias := range aliases {
		owner, err := LookUpAgent(r, alias)
		if err != nil {
			return err
		}
		if owner != nil && owner.ID != agent.ID {
			return fault.Invalidf("%q already names the agent %q: choose another alias", alias, owner.ID)
		}
		agent.Aliases = lists.Distinct(agent.Aliases, []string{AgentID(alias)})
	}
	return nil
}

// RemoveAgent takes an agent out of the registry. What it saved stays.
func (k *Kernel) RemoveAgent(ctx context.Context, name string) (*db.Agent, error) {
	agent, err := k.Agent(ctx, name)
	if err != nil {
		return nil, err
	}
	if agent.BuiltIn {
		return nil, fault.Invalidf("the agent %q is built in: limit it with `agent-kernel agent set %s --trust %s`",
			agent.ID, agent.ID, TrustReadOnly)
	}
	return Forget[*db.Agent](ctx, k, agent.ID)
}
