//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
)

// A browser refills the fields of a page that it goes back to, by their order.
func TestPageHoldsNoOldChoiceAfterBack(t *testing.T) {
	m := newMachine(t)
	m.proposeFour()
	b := m.openUnlocked("/inbox")
	b.click(".proposal [name=scope]")
	b.press("e Always.")
	b.click("#nav [href='/memories']")
	b.sees("h1", "Memories")
	m.kernel("approve", m.firstProposal())

	b.until("(history.back(), true)")
	b.sees("h1", "Inbox")
	b.until("document.body.matches('.unlocked')")
	b.counts(".proposal", 3)
	b.press("ja")
	b.sees("#toast", "Approved")
	memories := m.kernel("memory", "list")
	wantIn(t, "the proposal that was read", memories, "Deploy on Fridays at noon.")
	wantNotIn(t, "the edit of another", memories, "Always.")
	wantNotIn(t, "the tick of another", m.kernel("memory", "list", "--scope", "global"), "Fridays")
}

func (m *machine) firstProposal() string {
	return regexp.MustCompile(`proposal_\w+`).FindString(m.kernel("inbox", "--json"))
}

func TestPageDecidesNoBatchWhileOneOfItIsAmended(t *testing.T) {
	m := newMachine(t)
	m.proposeFour()
	b := m.openUnlocked("/inbox?source=claude")
	b.click(".proposal [data-open=edit]")
	b.press(" Always.")
	for _, change := range []string{"approve", "reject"} {
		b.click(".batch [data-open=" + change + "]")
		b.click(".batch [data-change=" + change + "]")
		b.sees("#toast", "begun to amend")
		b.click("#toast .close")
		b.click(".batch [data-panel=" + change + "] [data-close]")
	}

	b.click(".proposal textarea")
	b.press("\r")
	b.sees("#toast", "transaction. Always.")
	b.click(".batch [data-open=approve]")
	b.click(".batch [data-change=approve]")
	b.sees("#toast", "Approved 3 proposals")
}

func TestPageChangesAMemoryOnThePagesThatReport(t *testing.T) {
	m := newMachine(t)
	m.kernel("remember", "Keep the totals of orders in cents.", "--level", "critical")
	m.failingSession("first", "Add up the totals of orders", "make", "Error: no rule")
	b := m.openUnlocked("/sessions")
	b.click(".row .title")
	b.sees(".told", "in cents")
	session, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.pathname + location.search"))

	for _, path := range []string{session, "/overview", "/context?q=orders", "/search?q=orders"} {
		b.visit(path)
		b.click("[data-open=edit]")
		b.press(" Always.\r")
		b.sees("#toast", "Saved")
		b.sees(".strong", "Always.")
		b.press("u")
		b.sees("#toast", "Undone: Saved")
		b.until("!document.querySelector('main').innerText.includes('Always.')")

		b.click("[data-change=forget-memory]")
		b.sees("#toast", "Forgot")
		b.counts("[data-change=forget-memory]", 0)
		b.click("[data-change=undo]")
		b.sees("#toast", "Undone: Forgot")
		b.sees(".strong", "in cents")
	}
}

func TestPagePublishesTheUsersGuidanceAndLeavesARepositorysMemory(t *testing.T) {
	m := newMachine(t)
	m.kernel("knowledge", "init")
	m.kernel("project", "trust")
	m.kernel("knowledge", "add", "Keep the totals of orders in cents.")
	m.commit()
	m.kernel("sync")
	m.kernel("propose", "Write the changelog in the present tense.", "--scope", "global")

	b := m.openUnlocked("/inbox")
	b.press("ja")
	b.click(".stale")
	b.sees(".place", "Your own guidance")
	b.click("[data-form=''] [data-change=publish]")
	b.sees("#toast", "Published")
	guidance, err := os.ReadFile(filepath.Join(m.home, ".claude", "CLAUDE.md"))
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, "the user's guidance", string(guidance), "present tense")
	wantNotIn(t, "the user's guidance", string(guidance), "in cents")

	b.visit("/search?q=cents")
	b.sees(".row", "From the repository")
	b.counts(".row button", 0)
}

func TestPageReplacesWhatACardSaysWhateverElseIsTicked(t *testing.T) {
	m := newMachine(t)
	old := regexp.MustCompile(`memory_\w+`).FindString(m.kernel("remember", "Deploy by hand.", "--scope", "project"))
	m.kernel("remember", "Install packages with pnpm, never with npm.", "--scope", "project")
	m.kernel("propose", "Install packages with npm, never with pnpm.", "--scope", "project", "--supersedes", old)

	b := m.openUnlocked("/inbox")
	b.sees(".similar", "replaces")
	b.click(".similar > div + div [value=retire]")
	b.press("a")
	b.sees("#toast", "It retired 2 memories.")
	wantNotIn(t, "the replaced memory", m.kernel("memory", "list"), "by hand")
}
