package web

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/kernel"
)

// formOn returns the first hidden field of each name on a page.
func formOn(t *testing.T, page *UI, path string, names ...string) url.Values {
	t.Helper()
	body := ask(page, "GET "+path, "").Body.String()
	form := url.Values{}
	for _, name := range names {
		field := regexp.MustCompile(`type="hidden" name="` + name + `" value="([^"]*)"`).FindStringSubmatch(body)
		if field == nil {
			t.Fatalf("%s has no field %s: %.3000s", path, name, body)
		}
		form.Set(name, html.UnescapeString(field[1]))
	}
	return form
}

// post sends a change with the token, and with further fields as names and values in turn.
func post(page *UI, change string, form url.Values, more ...string) *httptest.ResponseRecorder {
	fields, _ := url.ParseQuery(form.Encode())
	for i := 0; i < len(more); i += 2 {
		fields.Set(more[i], more[i+1])
	}
	return ask(page, "POST /change/"+change, fields.Encode(), "Authorization", "Bearer "+page.token)
}

func undoOf(t *testing.T, page *UI, done *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	t.Helper()
	var r receipt
	if err := json.Unmarshal(done.Body.Bytes(), &r); err != nil || r.UndoKey == "" {
		t.Fatalf("no way back in %s", done.Body)
	}
	return post(page, "undo", nil, "key", r.UndoKey)
}

func pageWith(t *testing.T, records ...db.Record) (*UI, *db.Store) {
	store := storetest.Open(t)
	storetest.Put(t, store, records...)
	return closedAfter(t, NewUI(kernel.Options{Home: store.Home(), Dir: t.TempDir()})), store
}

func pending(id, text string) *db.Proposal {
	proposal := &db.Proposal{Statement: storetest.Memory(id, text).Statement}
	proposal.Status = db.StatusPending
	return proposal
}

func TestEveryChangeNeedsTheTokenAndOurOwnPage(t *testing.T) {
	page := closedAfter(t, NewUI(filledStore(t)))
	for name := range page.changeTable() {
		line := "POST /change/" + name
		want(t, ask(page, line, ""), http.StatusUnauthorized, "read-only")
		want(t, ask(page, line, "", "Authorization", "Bearer "+page.readToken), http.StatusUnauthorized, "read-only")
		want(t, ask(page, line, "", "Authorization", "Bearer "+page.token, "Origin", "http://127.0.0.1:3000"),
			http.StatusForbidden, "other web pages")
		want(t, ask(page, "GET /change/"+name, "", "Authorization", "Bearer "+page.token),
			http.StatusMethodNotAllowed, "")

		if w := post(page, name, nil); w.Code != http.StatusBadRequest && w.Code != http.StatusNotFound {
			t.Errorf("%s with an empty form: %d %s", name, w.Code, w.Body)
		}
	}
}

func TestADecisionIsRefusedIfWhatWasReadHasChanged(t *testing.T) {
	page, store := pageWith(t, storetest.Memory("rule_1", "Use redis for queues."),
		pending("proposal_1", "Never use redis for queues."))
	card := formOn(t, page, "/inbox", "proposals", "memories")

	storetest.Put(t, store, storetest.Memory("rule_1", "Use redis for queues and locks."))
	want(t, post(page, "approve", card, "fate:rule_1", "retire"), http.StatusBadRequest, "memory rule_1 has changed")
	want(t, post(page, "approve", card, "fate:rule_1", "override", "scope", "global"), http.StatusBadRequest,
		"cannot override")

	storetest.Put(t, store, pending("proposal_1", "Never use queues."))
	want(t, post(page, "approve", card), http.StatusBadRequest, "proposal proposal_1 has changed")
	want(t, post(page, "reject", card), http.StatusBadRequest, "proposal proposal_1 has changed")

	// The id of one that has gone must not stand for a longer one.
	storetest.Update(t, store, func(tx *db.Tx) error { return tx.Forget(db.KindProposal, "proposal_1") })
	storetest.Put(t, store, pending("proposal_10", "Deploy on Fridays."))
	want(t, post(page, "approve", card), http.StatusBadRequest, "nothing was decided")
}

func TestAnApprovalEndsEachMemoryThatIsMarked(t *testing.T) {
	proposal := pending("proposal_1", "Never use redis for queues.")
	proposal.Supersedes = "rule_1"
	page, _ := pageWith(t, storetest.Memory("rule_1", "Keep jobs in a table."),
		storetest.Memory("rule_2", "Use redis for queues."), proposal)
	want(t, ask(page, "GET /inbox", ""), http.StatusOK, `data-name="fate:rule_1" value="retire" checked`)
	card := formOn(t, page, "/inbox", "proposals", "memories")

	done := post(page, "approve", card, "fate:rule_1", "retire", "fate:rule_2", "retire")
	want(t, done, http.StatusOK, "It retired 2 memories.")
	want(t, undoOf(t, page, done), http.StatusOK, "Undone")

	want(t, post(page, "approve", card, "fate:rule_1", "keep", "fate:rule_2", "keep"), http.StatusOK, "Approved")
	want(t, ask(page, "GET /memories?status=superseded", ""), http.StatusOK, "No memory fits")
}

func TestABatchHoldsOnlyWhatWasThereAndEndsNoMemory(t *testing.T) {
	replacing := pending("proposal_r", "Deploy on Mondays.")
	replacing.Supersedes = "rule_1"
	records := []db.Record{storetest.Memory("rule_1", "Deploy on Fridays."), replacing}
	for i := range 2 * pageSize {
		records = append(records, pending(fmt.Sprintf("proposal_%d", i), fmt.Sprintf("Service %d has a queue.", i)))
	}

	page, store := pageWith(t, records...)
	batch := formOn(t, page, "/inbox", "proposals")
	storetest.Put(t, store, pending("proposal_late", "It came later."))

	done := post(page, "approve", batch)
	want(t, done, http.StatusOK, "Approved 50 proposals")
	want(t, ask(page, "GET /inbox?page=3", ""), http.StatusOK, "It came later.")
	want(t, ask(page, "GET /inbox", ""), http.StatusOK, "Deploy on Mondays.")

	want(t, undoOf(t, page, done), http.StatusOK, "Undone: Approved 50")
	want(t, undoOf(t, page, done), http.StatusBadRequest, "undone already")
	want(t, ask(page, "GET /inbox", ""), http.StatusOK, "Approve these 51")
}

func TestAMemoryIsEditedForgottenAndRestoredAsItWasRead(t *testing.T) {
	page, _ := pageWith(t, storetest.Memory("rule_1", "Use redis."))
	first := formOn(t, page, "/memories", "id", "seen")

	want(t, post(page, "edit-memory", first, "text", " "), http.StatusBadRequest, "empty")
	want(t, post(page, "restore-memory", first), http.StatusBadRequest, "neither forgotten nor retired")
	edited := post(page, "edit-memory", first, "text", "Use valkey.", "level", "note")
	want(t, edited, http.StatusOK, "Saved “Use valkey.”")
	want(t, post(page, "forget-memory", first), http.StatusBadRequest, "has changed since")

	forgotten := post(page, "forget-memory", formOn(t, page, "/memories", "id", "seen"))
	want(t, ask(page, "GET /memories?status=forgotten&level=note", ""), http.StatusOK, "Use valkey.")
	want(t, ask(page, "GET /memories?status=forgotten&level=critical", ""), http.StatusOK, "No memory fits")
	want(t, undoOf(t, page, edited), http.StatusBadRequest, "changed again")

	restored := post(page, "restore-memory", formOn(t, page, "/memories?status=forgotten", "id", "seen"))
	for _, done := range []*httptest.ResponseRecorder{restored, forgotten, edited} {
		want(t, undoOf(t, page, done), http.StatusOK, "Undone")
	}
	want(t, ask(page, "GET /memories?level=standard", ""), http.StatusOK, "Use redis.")
}

func TestALessonAndAnEpisodeAreChangedByTheirWholeIDs(t *testing.T) {
	page, _ := pageWith(t, storetest.Lesson("failure_lesson_10", "Error: no redis", "Start redis."),
		&db.Episode{ID: "episode_10", Title: "A talk", Text: "About redis"})
	want(t, post(page, "delete-episode", nil, "id", "episode_1"), http.StatusNotFound, "episode_1")
	want(t, post(page, "mute-lesson", nil, "id", "failure_lesson_1"), http.StatusNotFound, "failure_lesson_1")

	const address = "/lesson?id=failure_lesson_10"
	lesson := formOn(t, page, address, "id", "seen")
	corrected := post(page, "correct-lesson", lesson, "fix", "Start valkey.\r\n\r\nWait for it.")
	want(t, ask(page, "GET "+address, ""), http.StatusOK, "Start valkey.\nWait for it.")
	want(t, post(page, "correct-lesson", lesson, "fix", "Reboot."), http.StatusBadRequest, "has changed since")
	want(t, undoOf(t, page, corrected), http.StatusOK, "Undone")
	want(t, ask(page, "GET "+address, ""), http.StatusOK, "Start redis.")
}

func TestUnmutingGivesALessonTheStatusThatItHad(t *testing.T) {
	for decisions, status := range map[string]string{
		"mute":                        db.StatusCaptured,
		"promote mute":                db.StatusProposed,
		"promote approve mute":        db.StatusApproved,
		"promote mute reject":         db.StatusCaptured,
		"promote mute unmute reject":  db.StatusCaptured,
		"promote mute unmute mute":    db.StatusProposed,
		"promote mute approve mute":   db.StatusApproved,
		"promote approve mute unmute": db.StatusApproved,
	} {
		lesson := storetest.Lesson("failure_lesson_1", "Error: no redis", "Start redis.")
		page, store := pageWith(t, lesson)
		for _, decision := range append(strings.Fields(decisions), "unmute") {
			if decision == "approve" || decision == "reject" {
				want(t, post(page, decision, formOn(t, page, "/inbox", "proposals")), http.StatusOK, "undoKey")
			} else {
				want(t, post(page, decision+"-lesson", nil, "id", lesson.ID), http.StatusOK, "lesson")
			}
		}

		got := storetest.Read(t, store, func(r *db.Reader) (*db.Lesson, error) { return db.Get[*db.Lesson](r, lesson.ID) })
		if got.Status != status {
			t.Errorf("after %s and unmute it is %s, want %s", decisions, got.Status, status)
		}
	}
}

func TestALongQueryComesByPost(t *testing.T) {
	page := closedAfter(t, NewUI(filledStore(t)))
	log := url.Values{"q": {strings.Repeat("Error: redis refused the connection ", 1600)}}.Encode()
	want(t, ask(page, "POST /search", log), http.StatusOK, "<mark>redis</mark>")
	want(t, ask(page, "POST /context", log), http.StatusOK, "Use redis")
	want(t, ask(http.MaxBytesHandler(page, 100), "POST /search", log), http.StatusRequestEntityTooLarge, "1 MiB")
}

func TestStrikingOutAnObservedFixEndsItsRemedy(t *testing.T) {
	lesson := storetest.Lesson("failure_lesson_1", "Error: no redis", "Ran reboot.")
	lesson.Repair = &db.Repair{Summary: "Ran reboot."}
	page, store := pageWith(t, lesson)
	hasRemedy := func() bool {
		return storetest.Read(t, store, func(r *db.Reader) (*db.Lesson, error) {
			return db.Get[*db.Lesson](r, lesson.ID)
		}).Repair != nil
	}

	corrected := post(page, "correct-lesson", formOn(t, page, "/lesson?id="+lesson.ID, "id", "seen"), "fix", "Start it.")
	if hasRemedy() {
		t.Error("agents would still be told the remedy")
	}
	want(t, undoOf(t, page, corrected), http.StatusOK, "Undone")
	if !hasRemedy() {
		t.Error("the undo did not bring the remedy back")
	}
}
