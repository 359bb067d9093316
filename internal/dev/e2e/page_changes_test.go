//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// openUnlocked opens a page of a new `ui` with the right to make changes.
func (m *machine) openUnlocked(path string) *browser {
	m.t.Helper()
	b := openBrowser(m.t, m.servePage())
	b.until("document.body.matches('.unlocked')")
	b.visit(path)
	b.until("document.body.matches('.unlocked')")
	return b
}

// holdStore keeps every other writer waiting until release is called.
func (m *machine) holdStore() (release func()) {
	store := storetest.OpenAt(m.t, filepath.Join(m.home, ".agent-kernel"))
	held := make(chan error)
	released := make(chan struct{})
	go func() {
		held <- store.Update(m.t.Context(), func(*db.Tx) error {
			held <- nil
			<-released
			return nil
		})
	}()
	if err := <-held; err != nil {
		m.t.Fatal(err)
	}

	release = sync.OnceFunc(func() {
		close(released)
		if err := <-held; err != nil {
			m.t.Error(err)
		}
	})
	m.t.Cleanup(release)
	return release
}

// fill gives a field a value, as pasting or choosing does.
func (b *browser) fill(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q})
		.dispatchEvent(new Event("input", {bubbles: true}))`, selector, value))
}

func (b *browser) counts(selector string, n int) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelectorAll(%q).length == %d", selector, n))
}

func (b *browser) shootSettled(name string) {
	b.t.Helper()
	b.until("!document.body.matches('.settling')")
	b.shoot(name)
	b.do(chromedp.EmulateViewport(390, 900))
	b.shoot(name + "-narrow")
	b.do(chromedp.EmulateViewport(1240, 800))
}

func wantNotIn(t *testing.T, feature, text, sign string) {
	t.Helper()
	if strings.Contains(text, sign) {
		t.Errorf("%s: %q is in\n%s", feature, sign, text)
	}
}

func (m *machine) proposeFour() {
	for _, text := range []string{
		"Run migrations inside a transaction.", "Deploy on Fridays at noon.", "Name branches after tickets.",
		"Freeze the clock in cart tests.",
	} {
		m.kernel("propose", text, "--from", "claude", "--scope", "project")
	}
}

func TestPageKeysDoTheSameHoweverSlowTheStoreIs(t *testing.T) {
	for _, pace := range []string{"held", "racing", "done"} {
		t.Run(pace, func(t *testing.T) {
			m := newMachine(t)
			m.proposeFour()
			b := m.openUnlocked("/inbox")
			b.click(".proposal:nth-of-type(4) [name=scope]")
			b.press("e Always.")
			b.click(".proposal .statement")

			release := func() {}
			if pace == "held" {
				release = m.holdStore()
			}
			b.press("aa")
			if pace == "done" {
				b.sees("#toast", "Approved")
			}
			b.press("jrBad ")
			if pace == "held" {
				b.counts(".proposal[aria-busy]", 1)
				b.shoot("busy")
			}

			release()
			b.sees("#toast", "Approved “Run migrations")
			b.press("and rare.\r")
			b.sees("#toast", "Rejected “Deploy on Fridays")
			wantIn(t, "the reason", m.kernel("inbox", "--status", "rejected"), "Bad and rare.")
			b.counts(".proposal", 2)

			b.press("u")
			b.counts(".proposal", 3)
			b.click(".proposal:nth-of-type(3) textarea")
			b.press("\r")
			b.sees("#toast", "cart tests. Always.” for every project")
			wantNotIn(t, "the memories", m.kernel("memory", "list"), "Fridays")
		})
	}
}

func TestPageTakesADoubleClickForOneDecision(t *testing.T) {
	m := newMachine(t)
	m.proposeFour()
	b := m.openUnlocked("/inbox")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](
		"(({x, y}) => [x + 9, y + 9])(document.querySelector('.proposal .primary').getBoundingClientRect())"))
	if err != nil {
		t.Fatal(err)
	}

	click := func(count int64) {
		for _, step := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			event := input.DispatchMouseEventParams{Type: step, X: at[0], Y: at[1], Button: "left", ClickCount: count}
			if _, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event); err != nil {
				t.Fatal(err)
			}
		}
	}
	click(1)
	b.sees("#toast", "Approved")
	b.until("!document.body.matches('.settling')")
	click(2) // by now the next card's button is there

	b.click("[data-change=undo]")
	b.sees("#toast", "Undone: Approved “Run migrations")
	b.counts(".proposal", 4)
}

func TestPageKeepsAnEditWhoseProposalWasDecidedElsewhere(t *testing.T) {
	m := newMachine(t)
	m.proposeFour()
	b := m.openUnlocked("/inbox")
	b.press("je Always.")
	m.kernel("reject", "--all")

	b.press("\r")
	b.sees("#toast .failed", "rejected already")
	b.until("document.querySelector('.proposal textarea').value.endsWith('Always.')")
	b.press(kb.Escape)
	b.counts(".proposal", 0)
}

func TestPageOverridesAGlobalRuleInOneProject(t *testing.T) {
	m := newMachine(t)
	m.kernel("remember", "Install packages with pnpm, never with npm.", "--level", "critical",
		"--block-pattern", "run:npm install")
	m.kernel("remember", "Always install packages with pnpm, never with npm, here.", "--scope", "project")
	m.kernel("propose", "Install packages with npm, never with pnpm.", "--from", "codex", "--scope", "project")
	b := m.openUnlocked("/inbox")
	for _, label := range []string{"critical", "every project", "blocks"} {
		b.sees(".similar .meta", label)
	}

	b.click("[value=override]")
	b.click(".fates:not(:has([value=override])) [value=retire]")
	b.shootSettled("override")
	b.press("a")
	b.sees("#toast", "It overrides 1 memory there. It retired 1 memory.")
	wantNotIn(t, "this project", m.kernel("context", "--query", "install packages"), "here.")
	wantIn(t, "the global rule", m.kernel("memory", "list", "--scope", "global"), "with pnpm, never")

	b.visit("/memories")
	b.click("#toast .close")
	b.sees(".row", "overridden in")
	b.sees(".row", "overrides here")
	b.click("[data-open=edit]")
	b.shootSettled("memories")

	b.visit("/memories?status=superseded")
	b.click("[data-change=restore-memory]")
	b.sees("#toast", "Restored “Always install")
	wantIn(t, "the restored rule", m.kernel("memory", "list"), "npm, here.")
}

func TestPageChangesAMemoryWhereverItIsShown(t *testing.T) {
	m := newMachine(t)
	m.kernel("remember", "Freeze the clock in cart tests.", "--scope", "project")
	m.kernel("propose", "Never freeze the clock in cart tests.", "--scope", "project")
	m.kernel("link", "--host", "codex")
	b := m.openUnlocked("/inbox")

	b.click(".similar [data-open=edit]")
	b.press(" And in tax tests.\r")
	b.sees("#toast", "Saved “Freeze the clock in cart tests. And in tax tests.”")
	b.counts(".proposal", 1)
	b.sees(".stale", "out of date")
	b.shootSettled("stale")

	b.click(".stale")
	b.sees(".place", "AGENTS.md")
	b.shootSettled("guidance")
	b.click("[data-change=publish]")
	b.sees(".empty", "No guidance file is out of date")
	b.counts(".stale", 0)
	wantIn(t, "the guidance", m.run("cat", "AGENTS.md"), "And in tax tests.")
	if _, err := os.Stat(filepath.Join(m.home, ".gemini", "GEMINI.md")); err == nil {
		t.Error("publishing started guidance where there was none")
	}

	b.visit("/search?q=tax")
	b.click("[data-open=edit]")
	b.fill("[name=place]", "global")
	b.click("[data-change=edit-memory]")
	b.sees("#toast", "for every project")
	b.click("[data-change=forget-memory]")
	b.sees(".empty", "Nothing matches")

	b.visit("/memories")
	b.fill("[name=status]", "forgotten")
	b.click("[data-change=restore-memory]")
	b.sees(".empty", "No memory fits")
	wantIn(t, "the memory", m.kernel("memory", "list", "--scope", "global"), "tax tests")
}

func TestPageDecidesAnImportedFileAtOnce(t *testing.T) {
	m := newMachine(t)
	var rules strings.Builder
	for i := range 26 {
		fmt.Fprintf(&rules, "- Always keep queue q%d apart from cache c%d.\n", i, i)
	}
	m.write(m.path("RULES.md"), rules.String())
	m.kernel("import", "RULES.md")

	b := m.openUnlocked("/inbox?page=2")
	b.counts(".proposal", 1)
	b.press("ja")
	b.counts(".proposal", 25)

	m.proposeFour()
	b.visit("/inbox")
	b.click(".batches summary")
	b.sees(".batch", "RULES.md")
	b.click(".batch [data-open=approve]")
	b.shootSettled("batches")
	b.click(".batch [data-change=approve]")
	b.sees("#toast", "Approved 25 proposals")

	b.fill("[name=source]", "claude")
	b.until("location.search.includes('source=claude')")
	m.kernel("propose", "This one came later.", "--from", "claude")
	b.click(".batch [data-open=reject]")
	b.press("Not ours.\r")
	b.sees("#toast", "Rejected 4 proposals")
	b.sees(".statement", "came later")

	b.visit("/memories")
	b.click("[data-change=undo]")
	b.sees(".waiting", "5")
}

func TestPageChangesALessonAndDeletesAnEpisode(t *testing.T) {
	m := newMachine(t)
	m.write(filepath.Join(m.home, "records.jsonl"),
		`{"id":"failure_lesson_1","errorSignature":"Error: no redis","fixRecipe":["Reboot."]}`+"\n"+
			`{"id":"episode_1","type":"episode","title":"A talk","text":"About redis."}`+"\n")
	m.kernel("migrate", "json", filepath.Join(m.home, "records.jsonl"))

	b := m.openUnlocked("/lesson?id=failure_lesson_1")
	b.click("[data-open=correct]")
	b.fill("[name=fix]", "Start redis first.")
	b.shootSettled("correct")
	b.click("[data-change=correct-lesson]")
	b.sees(".facts", "Start redis first.")
	b.click("[data-change=mute-lesson]")
	b.sees(".notice", "is muted")
	b.click("[data-change=unmute-lesson]")
	b.sees("#toast", "Unmuted")
	b.click("[data-open=promote]")
	b.click("[data-change=promote-lesson]")
	b.sees("#toast", "now waits in the inbox")
	wantIn(t, "the proposal", m.kernel("inbox"), "Start redis first.")

	b.visit("/episode?id=episode_1")
	b.click("[data-open=delete]")
	b.shoot("delete")
	b.click("[data-change=delete-episode]")
	b.sees("#toast", "Deleted the episode “A talk”")
	b.sees(".empty", "No episodes")
}

func TestPageSearchesALongLogAndStaysWhole(t *testing.T) {
	m := newMachine(t)
	m.kernel("remember", "Start redis before the cart tests.")
	b := m.openUnlocked("/search")
	log := strings.Repeat("Error: redis refused [127.0.0.1:6379] ", 1500)
	b.fill("[name=q]", log)
	b.sees("mark", "redis")

	b.until(`(document.querySelector("[name=q]").value = "x".repeat(1 << 21), true)`)
	b.click(".ask .primary")
	b.counts("#toast .failed", 1)
	b.sees("mark", "redis")
	b.sees("#nav", "Memories")

	b.visit("/context")
	b.fill("[name=q]", log)
	b.sees("pre", "Start redis")
}
