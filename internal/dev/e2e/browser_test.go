//go:build e2e

package e2e

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// servePage starts `ui` as a person would, in a terminal, and returns the link that it prints.
func (m *machine) servePage() string {
	m.t.Helper()
	terminal := exec.Command("script", "-qec", m.program()+" ui --no-open", os.DevNull)
	terminal.Dir = m.project
	terminal.Env = m.env
	keys, _ := terminal.StdinPipe()
	out, _ := terminal.StdoutPipe()
	if err := terminal.Start(); err != nil {
		m.t.Fatal(err)
	}

	m.t.Cleanup(func() {
		_, _ = io.WriteString(keys, "\x03")
		if err := terminal.Wait(); err != nil {
			m.t.Errorf("ui after Ctrl-C: %v", err)
		}
	})

	for screen := bufio.NewScanner(out); screen.Scan(); {
		if link := regexp.MustCompile(`http://\S+#key=\w+`).FindString(screen.Text()); link != "" {
			return link
		}
	}
	m.t.Fatal("ui printed no link")
	return ""
}

// browser is a headless Chromium that can reach nothing but 127.0.0.1.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site string
}

func openBrowser(t *testing.T, link string) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(cmp.Or(os.Getenv("E2E_CHROMIUM"), "chromium")), chromedp.UserDataDir(t.TempDir()),
		chromedp.Env("HOME="+t.TempDir()), chromedp.DisableGPU, chromedp.WindowSize(1240, 860),
		chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update",
			true), chromedp.Flag("host-resolver-rules",
			"MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx)
		quit()
		cancel()
	})

	site, _, _ := strings.Cut(link, "/#")
	b := &browser{t, ctx, site}
	b.do(chromedp.EmulateViewport(1240, 800), chromedp.Navigate(link))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site + path))
}

// press sends each key with its text, as a keyboard does. chromedp.KeyEvent would type the text even if the page took
// the key.
func (b *browser) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		events[0].Text = kb.Keys[key].Text
		for _, event := range []*input.DispatchKeyEventParams{events[0], events[len(events)-1]} {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

// click waits, as a person does, until the page has stopped moving.
func (b *browser) click(selector string) {
	b.t.Helper()
	quoted, _ := json.Marshal(selector)
	b.until("!document.body.matches('.settling') && document.querySelector(" + string(quoted) + ")?.checkVisibility()")
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// until waits for a JavaScript expression to hold, also across a navigation.
func (b *browser) until(expression string) {
	b.t.Helper()
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx,
			chromedp.Evaluate[bool]("document.readyState == 'complete' && Boolean("+expression+")")); holds {
			return
		}
	}
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("never held: %s\n%.3000s", expression, text)
}

// sees waits until an element shows a text.
func (b *browser) sees(selector, text string) {
	b.t.Helper()
	arguments, _ := json.Marshal([]string{selector, text})
	b.until("(([selector, text]) => [...document.querySelectorAll(selector)].some((e) => e.innerText.includes(text)))(" +
		string(arguments) + ")")
}

// shoot checks that the page fits its window, and saves it in light and dark if E2E_SHOTS names a folder.
func (b *browser) shoot(name string) {
	b.t.Helper()
	b.until("document.documentElement.scrollWidth <= innerWidth && !document.querySelector('.problem')")
	for _, scheme := range []string{"dark", "light"} {
		if dir := os.Getenv("E2E_SHOTS"); dir != "" {
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
				emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			image, shotErr := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			if err := cmp.Or(err, shotErr,
				os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), image, 0o600)); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}
