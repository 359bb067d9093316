package cli

import (
	"bufio"
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/web"
	"agent-kernel/internal/web/peer"
)

func uiCommand() *command {
	return &command{
		name: "ui", summary: "Review, search and correct the memory in your browser",
		about: "It listens on 127.0.0.1 until you interrupt it, and other users of the machine cannot read it. " +
			"Only in a terminal does it print a link with which one browser can approve and reject; " +
			"Enter prints another. Otherwise the page is read-only.",
		examples: []string{"ui", "ui --port 4000 --no-open"}, skipsIndexUpkeep: true,
		flags: []urfave.Flag{numberFlag("port", "listen on port `N`, instead of any free one"),
			switchFlag("no-open", "do not start a browser"),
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
	page := web.NewUI(options)
	address := "http://" + listener.Addr().String() + "/"
	// Some hosts run an agent's commands in a terminal, and show it all that is printed there.
	person := c.hasPerson() && kernel.WhoCalls("").Name == ""
	writable := person && !c.flags.Bool("read-only")
	knowsOwner := peer.KnowsOwner(listener)
	readLink := address
	if !knowsOwner {
		readLink += page.ReadKey()
	}
	if c.wantsJSON() {
		err = c.printJSON(struct {
			URL      string `json:"url"`
			ReadOnly bool   `json:"readOnly"`
		}{readLink, !writable})
	} else if !writable {
		c.printf("%s\n", readLink)
	}
	if err != nil {
		return err
	}
	if writable {
		c.notify("Each link lets one browser approve and reject. Enter prints another, and Ctrl-C ends the page.")
		go func() {
			for keys := bufio.NewScanner(c.options.Stdin); ; {
				c.notify(address + page.NewKey(time.Hour))
				if !keys.Scan() {
					return
				}
			}
		}()
	} else {
		c.notify("The page is read-only. To approve and reject there, run `" + program +
			" ui` in a terminal that no agent has started.")
	}
	if person && !writable && knowsOwner {
		c.notify("A browser that does not run as you, such as Windows' beside WSL, needs " + address + page.ReadKey())
	}

	switch {
	case !person || c.flags.Bool("no-open"):
	case knowsOwner && writable:
		openBrowser(address + page.NewLaunchKey())
	case knowsOwner:
		openBrowser(address)
	case writable:
		remove := openBrowserPrivately(options.Home, address+page.NewKey(time.Minute))
		defer remove()
	default:
		remove := openBrowserPrivately(options.Home, readLink)
		defer remove()
	}
	return web.Serve(ctx, listener, page)
}
