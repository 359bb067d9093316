package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type daemonStatus struct {
	Running   bool
	PID, Port int
}

func fetched(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

func TestTheDaemonsLife(t *testing.T) {
	b := newSandbox(t)
	t.Cleanup(func() { b.ok("daemon", "stop") })
	daemon := func(args ...string) daemonStatus {
		return decoded[daemonStatus](t, b.ok(append([]string{"daemon"}, append(args, "--json")...)...))
	}
	b.refused("warning", "", "doctor", "--runtime")
	b.refused("ALLOW_REMOTE", "", "daemon", "start", "--host", "0.0.0.0")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	b.refused("choose another port", "", "daemon", "start", "--port", fmt.Sprint(taken.Addr().(*net.TCPAddr).Port))

	first := daemon("start", "--port", "0")
	if again := daemon("start", "--port", "0"); !first.Running || again != first {
		t.Fatalf("started %+v, then %+v", first, again)
	}
	b.ok("doctor", "--runtime")
	contains(t, b.ok("status", "--runtime", "--json"), `"running": true`)
	b.refused("port must be", "", "daemon", "restart", "--port", "http")
	second := daemon("restart")
	if second.Port != first.Port || second.PID == first.PID {
		t.Errorf("restarted %+v as %+v", first, second)
	}
	contains(t, fetched(t, fmt.Sprintf("http://127.0.0.1:%d/ak/health", second.Port)),
		fmt.Sprintf(`"pid":%d`, second.PID))

	// What a crash leaves behind may name a process that is now somebody else's.
	daemon("stop")
	must(t, os.WriteFile(filepath.Join(b.store, "runtime", "daemon.json"),
		fmt.Appendf(nil, `{"pid":%d,"port":1}`, os.Getpid()), 0o600))
	if after := daemon("stop"); after.Running {
		t.Errorf("a stale file counts as %+v", after)
	}
}

func TestThePageIsReadOnlyWithoutAPerson(t *testing.T) {
	b := newSandbox(t)
	page := exec.Command("ak", "ui")
	page.Dir = b.dir
	page.Env = b.env
	out, _ := page.StdoutPipe()
	page.Stderr = page.Stdout
	must(t, page.Start())
	defer func() { _, _ = page.Process.Kill(), page.Wait() }()

	printed := bufio.NewReader(out)
	address, _ := printed.ReadString('\n')
	notice, _ := printed.ReadString('\n')
	contains(t, notice, "read-only")
	if !strings.HasPrefix(address, "http://127.0.0.1:") || strings.Contains(address, "key") {
		t.Fatalf("it printed %q", address)
	}

	contains(t, fetched(t, strings.TrimSpace(address)), "<h1>Overview</h1>")
	for command, code := range map[string]int{
		"script -qc 'ak ui --no-open' /dev/null": 2,
		"ak ui --read-only=false":                2,
		"ak ui --read-only":                      0,
	} {
		if end := b.start("ak", "", "guard", "--as-agent", "--command", command); end.code != code {
			t.Errorf("%s: %+v", command, end)
		}
	}
}
