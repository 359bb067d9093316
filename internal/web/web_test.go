package web

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/web/daemon"
	"agent-kernel/internal/web/peer"
)

// hostile would run, or turn the words around, if a page took it for anything but text.
const hostile = "<script>alert('pwned')</script>\"'\u202e"

func filledStore(t *testing.T) kernel.Options {
	store := storetest.Open(t)
	memory := storetest.Memory("rule_1", "Use redis "+hostile)
	lesson := storetest.Lesson("failure_lesson_1", "Error: redis "+hostile, hostile)
	memory.Tags = []string{hostile}
	lesson.Occurrences = 3
	proposal := &db.Proposal{Statement: storetest.Memory("proposal_1", "Never use redis "+hostile).Statement}
	proposal.Status = db.StatusPending
	storetest.Put(t, store, memory, lesson, proposal, &db.Episode{
		ID:    "episode_1",
		Title: hostile,
		Text:  "About redis " + hostile,
	})

	storetest.Update(t, store, func(tx *db.Tx) error {
		return tx.AddGuardRequest(&db.GuardRequest{Action: hostile, Level: "ask", Findings: []byte("[]")})
	})
	return kernel.Options{Home: store.Home(), Dir: t.TempDir()}
}

// closedAfter keeps a handler's upkeep from writing while the test's folder is removed.
func closedAfter[H Handler](t *testing.T, handler H) H {
	t.Cleanup(handler.Close)
	return handler
}

// ask sends "METHOD /path" as the owner, with a body, and headers as names and values in turn.
func ask(handler http.Handler, line, body string, headers ...string) *httptest.ResponseRecorder {
	return askAs(peer.Owner, handler, line, body, headers...)
}

func askAs(
	caller peer.Standing,
	handler http.Handler,
	line, body string,
	headers ...string,
) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, "http://127.0.0.1:4000"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	w := httptest.NewRecorder()

	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}

	handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), standingKey{}, func() peer.Standing {
		return caller
	})))
	return w
}

func want(t *testing.T, w *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		t.Errorf("want %d with %q, got %d: %.2000s", status, text, w.Code, w.Body)
	}
}

func TestPagesShowStoredTextAsTextAndNeverTheToken(t *testing.T) {
	page := closedAfter(t, NewUI(filledStore(t)))
	key := strings.TrimPrefix(page.NewKey(time.Hour), "#key=")
	for _, path := range []string{"/", "/inbox", "/search?q=redis", "/search?q=%22%3E%3Cscript%3Ealert%E2%80%AE",
		"/context?q=redis", "/memories", "/lessons",
		"/lesson?id=failure_lesson_1", "/episodes", "/episode?id=episode_1", "/guard"} {
		w := ask(page, "GET "+path, "")
		want(t, w, http.StatusOK, "&lt;script&gt;alert")
		for _, secret := range []string{"<script>", "\u202e", page.token, page.readToken, key} {
			if strings.Contains(w.Body.String(), secret) {
				t.Errorf("%s holds %q", path, secret)
			}
		}
	}

	want(t, ask(page, "GET /episode?id=missing", ""), http.StatusNotFound, "missing")
	want(t, ask(page, "GET /episode?id=episode_1&page=999999999999", ""), http.StatusOK, "Previous")
}

// Back refills fields by their order, which would give one record the text and the ticks of another.
func TestNoFieldIsRefilledByTheBrowser(t *testing.T) {
	names, err := fs.Glob(assets, "pages/*.html")
	if err != nil || len(names) == 0 {
		t.Fatalf("no pages: %v", err)
	}

	fields := regexp.MustCompile(`<(input|textarea|select)\b[^>]*>`)
	for _, name := range names {
		page, err := assets.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, field := range fields.FindAllString(string(page), -1) {
			if !strings.Contains(field, `autocomplete="off"`) && !strings.Contains(field, `type="hidden"`) {
				t.Errorf("%s: %s may be refilled", name, field)
			}
		}
	}
}

func TestAChangeNeedsTheTokenAndAKeyWorksOnce(t *testing.T) {
	page := closedAfter(t, NewUI(filledStore(t)))
	unlock := func(key string) *httptest.ResponseRecorder {
		return ask(page, "POST /unlock", `{"key":"`+strings.TrimPrefix(key, "#key=")+`"}`)
	}
	want(t, unlock(""), http.StatusForbidden, "read-only")
	want(t, unlock(page.NewKey(-time.Second)), http.StatusForbidden, "too old")
	key := page.NewKey(time.Hour)
	var granted struct{ Token string }
	if err := json.Unmarshal(unlock(key).Body.Bytes(), &granted); err != nil {
		t.Fatal(err)
	}
	want(t, unlock(key), http.StatusForbidden, "has been used")

	approval := formOn(t, page, "/inbox", "proposals").Encode()
	bearer := "Bearer " + granted.Token
	want(t, ask(page, "POST /change/approve", approval), http.StatusUnauthorized, "read-only")
	want(t, ask(page, "POST /change/approve", approval, "Authorization", bearer, "Origin", "http://127.0.0.1:3000"),
		http.StatusForbidden, "other web pages")
	want(t, ask(page, "GET /", "", "Host", "example.com:4000"), http.StatusForbidden, "Host")
	want(t, ask(page, "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image"), http.StatusForbidden,
		"other web pages")
	want(t, ask(page, "POST /change/approve", approval, "Authorization", bearer, "Origin", "http://127.0.0.1:4000"),
		http.StatusOK, "Approved")
	want(t, ask(page, "POST /change/approve", approval, "Authorization", bearer), http.StatusBadRequest, "approved already")
}

func TestTheDaemonsRoutes(t *testing.T) {
	api := closedAfter(t, API(filledStore(t), "1.2.3", daemon.Address{Host: "127.0.0.1"}))
	const observation = `{"sessionId":"run-12","agentId":"ci","type":"deploy","projectId":"shop","cwd":"/work","timestamp":"2026-01-31 09:30:00Z","text":"Deployed postgres://app:hunter2hunter2@db/app"}`

	for _, c := range []struct {
		line, body string
		status     int
		text       string
	}{
		{"GET /ak/health", "", 200, `"service":"agent-kernel-daemon","version":"1.2.3"`},
		{"GET /ak/sessions", "", 200, `{"sessions":[]}`},
		{"POST /ak/observe", observation, 201, `"timestamp":"2026-01-31T09:30:00.000Z"`},
		{"POST /ak/observe", observation, 201, `"observationCount":2`},
		{"GET /ak/sessions/run-12", "", 200, "postgres://app:[REDACTED"},
		{"GET /ak/sessions/run-1", "", 404, "session not found"},
		{"GET /ak/status", "", 200, `"sessionCount":1`},
		{"POST /ak/observe", strings.Replace(observation, "run-12", "../up", 1), 400, "cannot be the session"},
		{"POST /ak/observe", `{"sessionId":"a"}`, 400, "agentId"},
		{"POST /ak/observe", `{"files":"a"}`, 400, "files cannot be a JSON string"},
		{"POST /ak/context", `{"query":"redis","budget":300}`, 200, `"episodes":[{"id":"episode_1"`},
		{"POST /ak/context", `{"query":`, 400, "not a valid JSON"},
		{"POST /ak/context", strings.Repeat(" ", maxBodyBytes+1), 413, "1 MiB"},
		{"POST /ak/approve", "{}", 404, "not found"},
	} {
		want(t, ask(http.MaxBytesHandler(api, maxBodyBytes), c.line, c.body), c.status, c.text)
	}

	want(t, ask(api, "POST /ak/observe", observation, "Origin", "https://example.com"), http.StatusForbidden,
		"other web pages")
	want(t, ask(api, "GET /ak/sessions", "", "Host", "example.com"), http.StatusForbidden, "Host")
}

func TestARemoteDaemonNeedsItsToken(t *testing.T) {
	api := closedAfter(t, API(filledStore(t), "dev", daemon.Address{Host: "0.0.0.0", Token: "the-token"}))
	want(t, ask(api, "GET /ak/health", "", "Authorization", "Bearer the-toke"), http.StatusUnauthorized, "unauthorized")
	want(t, ask(api, "GET /ak/health", "", "Authorization", "Bearer the-token", "Host", "example.com"), http.StatusOK,
		`"ok":true`)
}

func TestWhoeverIsNotKnownAsTheOwnerNeedsASecret(t *testing.T) {
	options := filledStore(t)
	page := closedAfter(t, NewUI(options))
	api := closedAfter(t, API(options, "dev", daemon.Address{Host: "127.0.0.1", Token: "the-token"}))
	readOnly := "Bearer " + strings.TrimPrefix(page.ReadKey(), "#read=")

	for _, caller := range []peer.Standing{peer.Unknown, peer.OtherUser} {
		for _, line := range []string{
			"GET /",
			"HEAD /memories",
			"GET /search?q=redis",
			"GET /static/../memories",
			"GET /guard",
		} {
			want(t, askAs(caller, page, line, "", "Authorization", "Bearer "), http.StatusUnauthorized,
				"This page is private")
		}
		want(t, askAs(caller, page, "GET /static/locked.js", ""), http.StatusOK, "/unlock")
		want(t, askAs(caller, page, "GET /memories", "", "Authorization", readOnly), http.StatusOK, "Use redis")
		want(t, askAs(caller, page, "POST /search?q=redis", ""), http.StatusUnauthorized, "This page is private")
		want(t, askAs(caller, page, "POST /context", ""), http.StatusUnauthorized, "This page is private")
		want(t, askAs(caller, page, "GET /guidance", ""), http.StatusUnauthorized, "This page is private")

		for _, line := range []string{"GET /ak/health", "GET /ak/sessions", "POST /ak/observe", "POST /ak/context"} {
			want(t, askAs(caller, api, line, "{}"), http.StatusUnauthorized, "daemon.token")
		}
		want(t, askAs(caller, api, "GET /ak/sessions", "", "Authorization", "Bearer the-token"), http.StatusOK,
			"sessions")
	}
}

func TestAnotherUserCannotTakeTheKeyInTheBrowsersArguments(t *testing.T) {
	page := closedAfter(t, NewUI(filledStore(t)))
	body := `{"key":"` + strings.TrimPrefix(page.NewLaunchKey(), "#key=") + `"}`

	want(t, askAs(peer.OtherUser, page, "POST /unlock", body), http.StatusForbidden, "read-only")
	want(t, ask(page, "POST /unlock", body), http.StatusOK, page.readToken)
}
