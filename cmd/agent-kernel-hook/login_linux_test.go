package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestASyncAsksForALoginOnlyAtATerminal(t *testing.T) {
	b := newSandbox(t)
	logins := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, password, isGiven := r.BasicAuth(); isGiven {
			logins <- name + " " + password
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	b.ak("remote", "add", server.URL+"/memory.git")

	program := filepath.Join(bin, "agent-kernel")
	_, complaint, _ := b.start("", program, "remote", "sync")
	contains(t, complaint, "in a terminal")

	// Git asks on the process's own terminal, and not on its input.
	keys, terminal := b.openTerminal()
	process := exec.Command(program, "remote", "sync")
	process.Dir = b.dir
	process.Env = b.env()
	process.Stdin = terminal
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, process.Start())
	terminal.Close()

	screen := bufio.NewReader(keys)
	for _, answer := range []string{"dev", "heron"} {
		for shown := ""; !strings.HasSuffix(shown, "':"); {
			piece, err := screen.ReadString(':')
			must(t, err)
			shown += piece
		}
		fmt.Fprintln(keys, answer)
	}

	_ = process.Wait() // the server takes no login
	if len(logins) == 0 || <-logins != "dev heron" {
		t.Error("the login did not reach the server")
	}
}
