//go:build e2e

package e2e

import (
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/web"
)

// A plain test server does not say who calls, which is how the page runs on macOS and Windows.
func TestPageWhereTheSystemDoesNotTellWhoCalls(t *testing.T) {
	m := newMachine(t)
	t.Setenv("HOME", m.home) // the page compares the guidance files there
	m.kernel("remember", "Freeze the clock in cart tests.")
	m.kernel("propose", "Run migrations inside a transaction.", "--from", "claude")
	page := web.NewUI(kernel.Options{Home: filepath.Join(m.home, ".agent-kernel"), Dir: m.project})
	t.Cleanup(page.Close)
	server := httptest.NewServer(page)
	t.Cleanup(server.Close)

	b := openBrowser(t, server.URL+"/#")
	b.until("document.querySelector('.problem')?.hidden === false")

	b.visit("/memories" + page.ReadKey())
	b.sees("main", "Freeze the clock")

	b.visit("/" + page.NewKey(time.Minute))
	b.until("document.body.classList.contains('unlocked') && !location.hash")
	b.press("ja")
	b.sees(".empty", "Nothing waits")

	b.visit("/search?q=migrations")
	b.sees("mark", "migrations")
}
