//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestPageOnAnEmptyStore(t *testing.T) {
	b := openBrowser(t, newMachine(t).servePage())
	for path, text := range map[string]string{
		"/inbox":          "Nothing waits",
		"/search?q=redis": "Nothing matches",
		"/context":        "Nothing that is stored",
		"/memories":       "No memories",
		"/lessons":        "No lessons",
		"/episodes":       "No episodes",
		"/guard":          "objected to nothing",
	} {
		b.visit(path)
		b.sees(".empty", text)
		b.shoot("empty-" + strings.Trim(strings.TrimSuffix(path, "?q=redis"), "/"))
	}
}

func TestPageReviewsTheInboxByKeyboard(t *testing.T) {
	m := newMachine(t)
	store, _ := filepath.Abs("../../../fixtures/store")
	m.kernel("migrate", "json", store)
	m.kernel("reject", "--all")
	m.kernel("remember", "Install packages with pnpm, never with npm.", "--tags", "tooling")
	m.kernel("remember", "Freeze the clock in cart tests.")
	m.kernel("propose", "Install packages with npm, never with pnpm.", "--from", "codex", "--reason",
		"The deploy image has no pnpm, and the build failed twice.")
	m.kernel("propose", "Run migrations inside a transaction.", "--from", "claude", "--level", "critical", "--file",
		"db/migrations", "--reason", "A half-applied migration locked the orders table.")
	m.kernel("propose", "Always freeze the clock in the cart tests.", "--from", "gemini", "--reason",
		"They failed at midnight.")
	link := m.servePage()
	b := openBrowser(t, link)
	b.until("document.body.classList.contains('unlocked') && !location.hash")
	b.sees(".similar", "contradicts")
	b.press("j")
	b.shoot("inbox")

	b.press("je And test the way back.\r")
	b.sees("#toast", "Approved")
	b.press("jrKnown already.\r")
	b.sees("#toast", "Rejected")
	b.click("[value=retire]")
	b.press("a")
	b.sees(".empty", "Nothing waits")
	wantIn(t, "the edit", m.kernel("memory", "list"), "inside a transaction. And test the way back.")
	wantIn(t, "the reason", m.kernel("inbox", "--status", "rejected"), "Known already.")
	wantIn(t, "the retired rule", m.kernel("memory", "list", "--status", "superseded"), "pnpm, never with npm")

	b.press("/")
	b.until("location.pathname == '/search' && document.activeElement.name == 'q'")
	b.press("transfers deadlock")
	b.sees("mark", "deadlock")
	b.shoot("search")
	b.visit("/context?q=transfers+deadlock+under+load&project=ledgerd&budget=600")
	b.sees(".scores summary", "deadlock")
	b.shoot("context")
	b.do(chromedp.Focus(chromedp.CSS("[type=range]")))
	b.press(kb.Home)
	b.sees("#used", "of 50 tokens")
	b.visit("/lessons")
	b.shoot("lessons")
	b.click(".chart a")
	b.sees(".facts", "Fix")
	b.shoot("lesson")
	b.visit("/episodes")
	b.shoot("episodes")
	m.run("sh", "-c", `echo '{"tool_name":"Bash","tool_input":{"command":"git push --force origin main"}}' | agent-kernel-hook PreToolUse --host codex`)
	b.visit("/guard")
	b.sees(".row", "git push --force")
	b.shoot("guard")

	// A second browser gets nothing from the used link, and stored markup stays text.
	const markup = `<img src=x onerror="document.title='run'"></textarea><script>alert(1)</script>`
	m.kernel("propose", markup)
	other := openBrowser(t, link)
	other.sees("#toast", "has been used")
	other.sees(".statement", markup)
	other.press("ja")
	other.sees("#toast", "that `agent-kernel ui` prints")
	other.until("!document.querySelector('main img, main script')")
	other.until("![...document.querySelectorAll('main button')].some((button) => button.checkVisibility())")
	wantIn(t, "the undecided proposal", m.kernel("inbox"), "onerror")
	other.do(chromedp.EmulateViewport(390, 800))
	other.shoot("narrow")
}

func TestPageOnAHundredThousandRecords(t *testing.T) {
	m := newMachine(t)
	var records strings.Builder
	for i := range 100_000 {
		text := fmt.Sprintf("Service %d keeps queue %d apart from cache %d.", i, i%977, i%131)
		switch i % 100 {
		case 0:
			fmt.Fprintf(&records, `{"id":"proposal_%d","type":"rule","status":"pending","text":%q}`+"\n", i, text)
		case 1, 2, 3, 4, 5, 6, 7, 8, 9:
			fmt.Fprintf(&records, `{"id":"rule_%d","type":"rule","text":%q}`+"\n", i, text)
		default:
			if i%3 == 0 {
				fmt.Fprintf(&records, `{"id":"failure_lesson_%d","errorSignature":"Error: no module named m%[1]d","occurrences":%d,"fixRecipe":[%q]}`+
					"\n", i, 1+i%53, text)
			} else {
				fmt.Fprintf(&records, `{"id":"episode_%d","type":"episode","title":"Talk %[1]d","text":%q}`+"\n", i,
					text)
			}
		}
	}

	m.write(filepath.Join(m.home, "records.jsonl"), records.String())
	m.kernel("migrate", "json", filepath.Join(m.home, "records.jsonl"))
	b := openBrowser(t, m.servePage())
	b.until("document.body.classList.contains('unlocked') && document.querySelectorAll('.proposal').length == 25")
	b.sees(".waiting", "1,000")
	b.press("ja")
	b.sees(".waiting", "999")

	for path, want := range map[string][2]string{
		"/?page=40":                    {".statement", "Service 99900 "},
		"/search?q=service+77777":      {"mark", "77777"},
		"/context?q=queue+500+cache+7": {"pre", "queue 500"},
		"/memories?page=300":           {".row", "Service"},
		"/lessons":                     {".chart", "52"},
		"/episodes?page=2000":          {".title", "Talk"},
	} {
		b.visit(path)
		b.sees(want[0], want[1])
		took, _ := chromedp.Run(b.ctx, chromedp.Evaluate[float64]("performance.getEntriesByType('navigation')[0].responseEnd"))
		t.Logf("%s: %.0f ms", path, took)
	}

	b.visit("/lessons")
	b.shoot("large")
}
