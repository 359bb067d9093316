package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/session"
	"agent-kernel/internal/web/daemon"
	"agent-kernel/internal/web/peer"
)

const howToAuthorize = "send `Authorization: Bearer TOKEN`, with the token in runtime/daemon.token in the " +
	"store's folder"

// API returns the daemon's routes. A request must bear the address's token, unless the address is loopback
// and the system tells that the request is from this user.
func API(options kernel.Options, version string, address daemon.Address) Handler {
	options.Channel = "daemon"
	s := &store{options: options}
	routes := http.NewServeMux()
	health := route(s, http.StatusOK, func(k *kernel.Kernel, r *http.Request) (healthReply, error) {
		status, err := ReadRuntime(r.Context(), k)
		return healthReply{true, "agent-kernel-daemon", version, status}, err
	})
	routes.Handle("GET /ak/health", health)
	routes.Handle("GET /ak/status", health)
	routes.Handle("GET /ak/sessions", route(s, http.StatusOK, listSessions))
	routes.Handle("GET /ak/sessions/{id}", route(s, http.StatusOK, showSession))
	routes.Handle("POST /ak/observe", route(s, http.StatusCreated, observe))
	routes.Handle("POST /ak/context", route(s, http.StatusOK, packContext))
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusNotFound, "not found")
	})

	admit := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setCommonHeaders(w)

		isLocal := daemon.IsLoopback(address.Host)
		if why := foreign(r); isLocal && why != "" {
			writeError(w, http.StatusForbidden, why)
			return
		}

		admitted := bears(r, address.Token) || (isLocal && standingOf(r) == peer.Owner)
		if !admitted {
			w.Header().Set("WWW-Authenticate", `Bearer realm="agent-kernel-daemon"`)
			writeJSON(w, http.StatusUnauthorized, map[string]string{"error": "unauthorized", "hint": howToAuthorize})
			return
		}
		routes.ServeHTTP(w, r)
	})
	return daemonRoutes{admit, s}
}

type daemonRoutes struct {
	http.Handler
	store *store
}

func (d daemonRoutes) Close() { d.store.close() }

func route[T any](s *store, status int, answer func(*kernel.Kernel, *http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var reply T
		if _, err := s.use(r.Context(), func(k *kernel.Kernel) (err error) {
			reply, err = answer(k, r)
			return err
		}); err != nil {
			writeError(w, statusOf(err), err.Error())
		} else {
			writeJSON(w, status, reply)
		}
	}
}

type healthReply struct {
	OK      bool    `json:"ok"`
	Service string  `json:"service"`
	Version string  `json:"version"`
	Status  Runtime `json:"status"`
}

func listSessions(k *kernel.Kernel, r *http.Request) (map[string][]*db.Session, error) {
	sessions, err := session.List(r.Context(), k, kernel.Selection{})
	return map[string][]*db.Session{"sessions": append([]*db.Session{}, sessions...)}, err
}

func showSession(k *kernel.Kernel, r *http.Request) (session.Story, error) {
	story, err := session.StoryOf(r.Context(), k, r.PathValue("id"), session.ObservationFilter{})
	// A program that chooses its own ids must not get another session whose id merely holds this one.
	if (err == nil && story.Session.ID != r.PathValue("id")) ||
		(err != nil && statusOf(err) != http.StatusServiceUnavailable) {
		err = fmt.Errorf("session %w", db.ErrNotFound)
	}
	return story, err
}

type observeReply struct {
	OK bool `json:"ok"`
	session.Observed
}

func observe(k *kernel.Kernel, r *http.Request) (observeReply, error) {
	body, err := readJSON[struct {
		db.Observation
		Timestamp string `json:"timestamp"`
	}](r)
	if err != nil {
		return observeReply{}, err
	}

	o := body.Observation
	o.Timestamp, _ = recordjson.ParseTime(body.Timestamp)
	if o.Timestamp == 0 && body.Timestamp != "" {
		return observeReply{}, fault.Invalid("the timestamp is no time: " +
			"write it as in 2026-01-31T09:30:00Z, or leave it out")
	}

	for _, field := range []*string{&o.SessionID, &o.AgentID, &o.Type, &o.ProjectID, &o.Cwd, &o.Text} {
		*field = strings.TrimSpace(*field)
		if *field == "" {
			return observeReply{}, fault.Invalid("each of sessionId, agentId, type, projectId, " +
				"cwd and text needs a text")
		}
	}

	if !strings.HasPrefix(string(o.Metadata), "{") {
		o.Metadata = json.RawMessage("{}")
	}
	observed, err := session.ReportObservation(r.Context(), k, o)
	return observeReply{true, observed}, err
}

type contextReply struct {
	Context    string                  `json:"context"`
	Sections   map[string][]recall.Hit `json:"sections"`
	BudgetUsed int                     `json:"budgetUsed"`
	Omitted    int                     `json:"omitted"`
}

func packContext(k *kernel.Kernel, r *http.Request) (contextReply, error) {
	asked, err := readJSON[struct {
		Query, ProjectID, Cwd string
		Files                 []string
		Budget                int
	}](r)
	if err != nil {
		return contextReply{}, err
	}

	b, err := recall.Context(r.Context(), k, recall.ContextRequest{
		Text:    asked.Query,
		Files:   asked.Files,
		Budget:  asked.Budget,
		Project: cmp.Or(asked.Cwd, asked.ProjectID),
	})

	return contextReply{b.Text, map[string][]recall.Hit{
		"approvedRules":    b.Rules,
		"failureLessons":   b.Lessons,
		"episodes":         b.Episodes,
		"pendingProposals": b.Pending,
		"guardWarnings":    {},
	}, b.Tokens, b.Omitted}, err
}
