//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// besideIt returns the machine as it is seen from a new repository, beside its first.
func (m *machine) besideIt(name string) *machine {
	other := *m
	other.project = filepath.Join(filepath.Dir(m.project), name)
	other.write(other.path("README.md"), "The "+name+" project.\n")
	other.run("git", "init", "-q")
	other.commit()
	return &other
}

// hookEvent sends the hook one of Claude Code's events, and returns its answer.
func (m *machine) hookEvent(session, event string, fields map[string]any) string {
	m.t.Helper()
	fields["session_id"] = session
	fields["hook_event_name"] = event
	fields["cwd"] = m.project
	payload, _ := json.Marshal(fields) // strings and maps always encode
	return m.run("sh", "-c", `printf %s "$1" | agent-kernel-hook "$2" --host claude`, "sh", string(payload), event)
}

// failingSession is a session whose one command fails. It returns the answer to that.
func (m *machine) failingSession(id, prompt, command, output string) string {
	m.t.Helper()
	m.hookEvent(id, "SessionStart", map[string]any{"source": "startup"})
	m.hookEvent(id, "UserPromptSubmit", map[string]any{"prompt": prompt})
	answer := m.hookEvent(id, "PostToolUseFailure", map[string]any{
		"tool_name":  "Bash",
		"tool_input": map[string]any{"command": command},
		"error":      "Exit code 1\n" + output,
	})
	m.hookEvent(id, "Stop", map[string]any{})
	return answer
}

// shootTallAndNarrow is shoot in a tall window, and then in a telephone's.
func (b *browser) shootTallAndNarrow(name string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(1240, 1150))
	b.shoot(name)
	b.do(chromedp.EmulateViewport(390, 1150))
	b.shoot(name + "-narrow")
	b.do(chromedp.EmulateViewport(1240, 800))
}

func TestPageReadsAnotherProjectAsItIsThere(t *testing.T) {
	m := newMachine(t)
	shop := m.besideIt("shop")
	shop.write(shop.path("legacy/orders.go"), "package legacy\n")
	shop.kernel("knowledge", "init")
	shop.kernel("project", "trust")
	shop.kernel("knowledge", "add", "Keep the totals of orders in cents.")
	shop.kernel("remember", "Lock the old orders table before a write.", "--file", "legacy/orders.go")
	shop.kernel("remember", "Name each metric after its unit.")
	shop.commit()
	shop.run("git", "rm", "-rq", "legacy")
	shop.commit()
	m.kernel("remember", "Write the changelog in the present tense.")

	b := openBrowser(t, m.servePage())
	b.visit("/context?q=orders+totals&project=shop")
	b.sees("pre", "in cents")
	shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.querySelector('pre').textContent"))
	if printed := shop.kernel("context", "--query", "orders totals"); strings.TrimSpace(printed) != strings.TrimSpace(shown) {
		t.Errorf("the command prints\n%s\nand the page shows\n%s", printed, shown)
	}
	b.sees(".scores summary", "mentions")
	b.visit("/context?q=orders+totals&project=shop&budget=50")
	b.sees(".left-out", "no room")
	b.shootTallAndNarrow("context")

	b.visit("/search?q=orders&project=shop")
	b.sees(".row", "in cents")
	b.sees(".row", "its files are gone")
	b.until("!document.querySelector('.away')")
	b.shootTallAndNarrow("search")

	if err := os.RemoveAll(shop.project); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/search", "/context"} {
		b.visit(path + "?q=orders&project=shop")
		b.sees("#results .away", "not on this disk")
	}
	b.shootTallAndNarrow("away")
}

func TestPageOpensAHitAtItsPassage(t *testing.T) {
	m := newMachine(t)
	var talk strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&talk, "user: Go on with step %d.\ntool: Bash make step-%[1]d\nassistant: Step %[1]d is done.\nNothing else has changed, and all the checks still pass.\n", i)
		if i == 1300 {
			talk.WriteString("user: Why is the export slow?\nassistant: The quartz scheduler holds a lock while it sleeps.\n")
		}
	}
	m.write(m.path("talk.txt"), talk.String())
	m.run("sh", "-c", "agent-kernel episode add --title 'A long migration' < talk.txt")
	m.kernel("remember", "Round half to even.", "--file", "billing/invoices.go")

	b := openBrowser(t, m.servePage())
	b.visit("/search?q=quartz+scheduler")
	b.click(".row .title")
	b.sees(".turn.assistant #passage", "quartz scheduler")
	b.until("(({top, bottom}) => top >= 0 && bottom <= innerHeight)(document.getElementById('passage').getBoundingClientRect())")
	b.until("document.querySelector('[rel=prev]')")
	b.shootTallAndNarrow("episode")

	b.visit("/search?q=invoices.go")
	b.sees(".row .strong", "Round half to even.")
	b.visit("/episodes")
	b.shootTallAndNarrow("episodes")
}

func TestPageLeadsToTheFixThatWasGiven(t *testing.T) {
	const (
		prompt  = "Add a currency column to the orders table"
		command = "python manage.py migrate"
		output  = "ModuleNotFoundError: No module named 'psycopg2'"
		fix     = "Install psycopg2-binary into the virtual environment."
	)
	m := newMachine(t)
	b := openBrowser(t, m.servePage())
	b.sees("h1", "Overview")
	b.shootTallAndNarrow("overview-empty")

	m.kernel("remember", "Never run `npm install`; use pnpm.", "--level", "critical")
	m.kernel("remember", "Give every chart a caption.", "--file", "reports/charts.py")
	m.failingSession("first", prompt, command, output)
	m.kernel("failure", "resolve", "ModuleNotFoundError: No module named 'psycopg2'", "--fix", fix)
	m.failingSession("second", prompt, command, output)
	m.failingSession("third", prompt, command, output)

	// The twin is met more often, and has no fix of its own.
	shop := m.besideIt("shop")
	for i := range 4 {
		wantIn(t, "the answer", shop.failingSession(fmt.Sprint("shop-", i), "Run the migrations", command, output), fix)
	}
	m.hookEvent("third", "PreToolUse", map[string]any{
		"tool_name":  "Bash",
		"tool_input": map[string]any{"command": strings.Repeat("echo building one more part && ", 200) + "git push --force origin main"},
	})
	m.hookEvent("third", "Stop", map[string]any{})

	b.visit("/lessons")
	b.shootTallAndNarrow("lessons")
	b.click(".chart a")
	b.sees(".facts", fix)
	b.sees("#answer", "Fix: "+fix)
	b.sees("#twins + .card", "shop")
	b.shootTallAndNarrow("lesson")

	b.visit("/")
	b.sees(".figures", "1 made anyway")
	b.shootTallAndNarrow("overview")
	b.visit("/guard")
	b.sees("mark", "git push --force")
	b.shootTallAndNarrow("guard")
	b.visit("/sessions?project=my-project")
	b.shootTallAndNarrow("sessions")
	b.click(".row .title")
	b.sees(".told", fix)
	b.shootTallAndNarrow("session")
}
