package cli

import (
	"bufio"
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/background"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/web"
)

func uiCommand() *command {
	return &command{
		name: "ui", summary: "Open a local page to review the inbox, search, and preview contexts",
		about: "It listens on 127.0.0.1 until you interrupt it. Only in a terminal does it print a link with which one browser can approve and reject; " +
			"Enter prints another. Otherwise the page is read-only.",
		examples: []string{"ui", "ui --port 4000 --no-open"}, skipsIndexUpkeep: true,
		flags: []urfave.Flag{numberFlag("port", "listen on port `N`, instead of any free one"), switchFlag("no-open", "do not start a browser"),
			switchFlag("read-only", "print no link that allows changes")},
		run: serveUI,
	}
}

// untilInterrupted returns a context that ends at Ctrl-C or a request to terminate.
func (c *call) untilInterrupted() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(c.ctx, os.Interrupt, syscall.SIGTERM)
}

func serveUI(c *call) error {
	if _, err := c.kernel(); err != nil { // it reports a store that does not open, and carries out a pending import
		return err
	}
	c.closeStore()
	options, err := c.kernelOptions()
	if err != nil {
		return err
	}
	listener, err := web.Listen("127.0.0.1", c.flags.Int("port"))
	if err != nil {
		return err
	}
	ctx, stop := c.untilInterrupted()
	defer stop()
	page, address := web.NewUI(options), "http://"+listener.Addr().String()+"/"
	// Some hosts run an agent's commands in a terminal, and show it all that is printed there.
	person := c.hasPerson() && kernel.WhoCalls("").Name == ""
	writable := person && !c.flags.Bool("read-only")
	if c.wantsJSON() {
		err = c.printJSON(struct {
			URL      string `json:"url"`
			ReadOnly bool   `json:"readOnly"`
		}{address, !writable})
	} else if !writable {
		c.printf("%s\n", address)
	}
	if err != nil {
		return err
	}
	link := address
	if writable {
		c.notify("Each link lets one browser approve and reject. Enter prints another, and Ctrl-C ends the page.")
		// A browser's arguments can be seen by other processes, so its key is good only for as long as a start takes.
		link += page.NewKey(30 * time.Second)
		go func() {
			for keys := bufio.NewScanner(c.options.Stdin); ; {
				if c.notify(address + page.NewKey(time.Hour)); !keys.Scan() {
					return
				}
			}
		}()
	} else {
		c.notify("The page is read-only. To approve and reject there, run `" + program + " ui` in a terminal that no agent has started.")
	}
	if person && !c.flags.Bool("no-open") {
		openBrowser(link)
	}
	return web.Serve(ctx, listener, page)
}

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
