package cli

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strconv"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/shell/background"
	"agent-kernel/internal/web"
	"agent-kernel/internal/web/daemon"
)

func daemonCommand() *command {
	addressFlags := func() []urfave.Flag {
		return []urfave.Flag{
			textFlag("host", "listen on `HOST`, by default 127.0.0.1"),
			textFlag("port", "listen on port `N`, by default 3999; 0 is any free one"),
		}
	}

	control := func(stop, start bool) func(*call) error {
		return func(c *call) error {
			return use(c, func(k *kernel.Kernel) (web.Runtime, error) {
				if err := c.controlDaemon(daemon.Files{Home: k.Home()}, stop, start); err != nil {
					return web.Runtime{}, err
				}
				return web.ReadRuntime(c.ctx, k)
			}, c.showRuntime)
		}
	}

	return &command{
		name: "daemon", summary: "Serve sessions and contexts over HTTP, for your own programs",
		about: "Nothing else needs it. On Linux it answers your own programs; " +
			"any other caller must send the token in runtime/daemon.token in the store's folder. " +
			"Another host than loopback needs " + daemon.RemoteVariable + "=1 and a " + daemon.TokenVariable +
			" of 32 bytes or more.",
		examples: []string{"daemon start"},
		subcommands: []*command{
			{
				name:     "start",
				summary:  "Start it in the background, unless it runs",
				examples: []string{"daemon start --port 4100"},
				flags:    addressFlags(),
				run:      control(false, true),
			},
			{name: "stop", summary: "Stop it", examples: []string{"daemon stop"}, run: control(true, false)},
			{
				name:     "restart",
				summary:  "Stop it and start it, by default where it was",
				examples: []string{"daemon restart"},
				flags:    addressFlags(),
				run:      control(true, true),
			},
			{
				name:     "status",
				summary:  "Say whether it runs",
				examples: []string{"daemon status --json"},
				run:      control(false, false),
			},
			{
				name:     "serve",
				summary:  "Run it in the foreground, as a service manager wants",
				examples: []string{"daemon serve"},
				flags:    addressFlags(),
				run:      serveDaemon,
			},
		},
	}
}

func (c *call) controlDaemon(files daemon.Files, stop, start bool) (err error) {
	running := files.Running()
	var address daemon.Address

	// The address is checked first, so that a restart with a wrong one stops nothing.
	if start {
		host := c.flags.String("host")
		port := c.flags.String("port")
		if running != nil && stop {
			host = cmp.Or(host, running.Host)
			port = cmp.Or(port, strconv.Itoa(running.Port))
		}
		if address, err = daemon.AddressFrom(host, port); err != nil {
			return err
		}
	}

	if stop {
		_, err = files.Stop(c.ctx)
	} else if start && running != nil {
		c.notify("It was running already.")
		return nil
	}

	if err != nil || !start {
		return err
	}

	self, err := os.Executable()
	if err == nil {
		_, err = files.Start(c.ctx, func() error {
			return background.Start(self, files.Home, []string{homeVariable + "=" + files.Home}, "daemon", "serve",
				"--host", address.Host, "--port", strconv.Itoa(address.Port))
		})
	}
	return err
}

func serveDaemon(c *call) error {
	address, err := daemon.AddressFrom(c.flags.String("host"), c.flags.String("port"))
	options, optionsErr := c.kernelOptions()
	if err := cmp.Or(err, optionsErr); err != nil {
		return err
	}

	options.Dir = options.Home // a request names its own project
	ctx, stop := c.untilInterrupted()
	defer stop()

	var listener net.Listener
	files := daemon.Files{Home: options.Home}
	release, err := files.Claim(ctx, address, c.options.Version, func() (_ int, err error) {
		if listener, err = web.Listen(address.Host, address.Port); err != nil {
			return 0, err
		}
		return listener.Addr().(*net.TCPAddr).Port, nil
	})
	if err != nil {
		files.NoteFailure(err)
		return err
	}
	defer release()
	c.notify("Listening on http://" + listener.Addr().String())
	return web.Serve(ctx, listener, web.API(options, c.options.Version, address))
}

func (c *call) showRuntime(r web.Runtime) {
	if r.Running {
		c.printf("Daemon: running at http://%s (process %d, up %d s, %s)\n",
			net.JoinHostPort(r.Host, strconv.Itoa(r.Port)), r.PID, *r.UptimeSeconds, r.Authentication)
	} else {
		c.printf("Daemon: stopped\n")
	}
	c.printf("Sessions: %d, of which %d active\n", r.SessionCount, r.ActiveSessions)
}

func runtimeStatus(c *call) error {
	type report struct {
		Version string      `json:"version"`
		Home    string      `json:"home"`
		Runtime web.Runtime `json:"runtime"`
	}
	return use(c, func(k *kernel.Kernel) (report, error) {
		runtime, err := web.ReadRuntime(c.ctx, k)
		return report{c.options.Version, k.Home(), runtime}, err
	}, func(r report) { c.showRuntime(r.Runtime) })
}

func runtimeDoctor(c *call) error {
	type report struct {
		Version string `json:"version"`
		web.RuntimeDiagnosis
	}
	var d web.RuntimeDiagnosis
	err := use(c, func(k *kernel.Kernel) (_ report, err error) {
		d, err = web.DiagnoseRuntime(c.ctx, k)
		return report{c.options.Version, d}, err
	}, func(r report) {
		for _, check := range r.Checks {
			c.printf("%-8s %s\n", check.Level, check.Message)
		}
	})

	switch {
	case err != nil || d.Level == "ok":
		return err
	case d.OK:
		return errors.New("a check gave a warning")
	}
	return fault.Refusal(errors.New("a check is critical"))
}
