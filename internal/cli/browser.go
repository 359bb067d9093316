package cli

import (
	"html"
	"os"
	"path/filepath"
	"runtime"

	"agent-kernel/internal/shell/background"
)

// openBrowser fails silently, since the link has been printed.
func openBrowser(link string) {
	opener := []string{"xdg-open"}
	if named := os.Getenv("AGENT_KERNEL_BROWSER_BIN"); named != "" {
		opener = []string{named}
	} else if runtime.GOOS == "darwin" {
		opener = []string{"open"}
	} else if runtime.GOOS == "windows" {
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	_ = background.Start(opener[0], "", nil, append(opener[1:], link)...)
}

// openBrowserPrivately leads the browser to a link through a file that only this user can read,
// because other users can see a program's arguments. It fails silently too. Call remove when the page ends.
func openBrowserPrivately(home, link string) (remove func()) {
	folder := filepath.Join(home, "runtime")
	_ = os.MkdirAll(folder, 0o700) // the next step tells if this failed
	file, err := os.CreateTemp(folder, "open-*.html")
	if err != nil {
		return func() {}
	}

	_, err = file.WriteString(`<!doctype html><meta http-equiv="refresh" content="0;url=` + html.EscapeString(link) +
		`">`)
	if closeErr := file.Close(); err == nil && closeErr == nil {
		openBrowser(file.Name())
	}
	return func() { _ = os.Remove(file.Name()) }
}
