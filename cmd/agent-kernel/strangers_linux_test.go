package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// curlAsAnotherUser calls one of the test's own servers as nobody.
func curlAsAnotherUser(t *testing.T, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil || os.Geteuid() != 0 {
		t.Skip("playing another user needs root and curl")
	}

	const nobody = 65534
	curl := exec.Command("curl", append([]string{"-q", "-s", "--noproxy", "*"}, args...)...)
	curl.Dir = "/"
	curl.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	body, err := curl.Output()
	must(t, err)
	return string(body)
}

func TestAnotherUserCannotReadThePage(t *testing.T) {
	b := newSandbox(t)
	b.ok("remember", "Private zebra note about payroll.")

	page := exec.Command("ak", "ui")
	page.Dir = b.dir
	page.Env = b.env
	out, _ := page.StdoutPipe()
	must(t, page.Start())
	defer func() { _, _ = page.Process.Kill(), page.Wait() }()
	address, _ := bufio.NewReader(out).ReadString('\n')
	memories := strings.TrimSpace(address) + "memories"

	contains(t, fetched(t, memories), "zebra")
	if body := curlAsAnotherUser(t, memories); strings.Contains(body, "zebra") ||
		!strings.Contains(body, "This page is private") {
		t.Errorf("another user got %s", body)
	}
}

func TestAnotherUserNeedsTheDaemonsToken(t *testing.T) {
	b := newSandbox(t)
	t.Cleanup(func() { b.ok("daemon", "stop") })
	status := decoded[daemonStatus](t, b.ok("daemon", "start", "--port", "0", "--json"))
	routes := fmt.Sprintf("http://127.0.0.1:%d/ak/", status.Port)
	const prompt = `{"sessionId":"s1","agentId":"ci","type":"user_prompt","projectId":"shop","cwd":"/shop","text":"Draft the letter"}`

	contains(t, curlAsAnotherUser(t, routes+"observe", "-d", prompt), "unauthorized")
	contains(t, fetched(t, routes+"sessions"), `{"sessions":[]}`)

	path := filepath.Join(b.store, "runtime", "daemon.token")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the token's file is %v: %v", info, err)
	}
	token, err := os.ReadFile(path)
	must(t, err)
	contains(t, curlAsAnotherUser(t, routes+"observe", "-d", prompt, "-H",
		"Authorization: Bearer "+strings.TrimSpace(string(token))), `"ok":true`)

	contains(t, fetched(t, routes+"sessions/s1"), "Draft the letter")
	contains(t, curlAsAnotherUser(t, routes+"sessions/s1"), "unauthorized")
}
