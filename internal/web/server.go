// Package web is the front end over HTTP: the daemon's routes, and the page for people.
// Both open the store anew for each request, so they hold no lock and pin no index in between.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"agent-kernel/internal/backup"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/web/daemon"
)

const maxBodyBytes = 1 << 20

// Listen opens a port. Port 0 is any free one.
func Listen(host string, port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port", err)
	}
	return listener, nil
}

// Serve answers requests until ctx ends, and then finishes those that are under way.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           http.MaxBytesHandler(handler, maxBodyBytes),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnContext:       withStanding,
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(ending) != nil { // a browser may hold a connection on which it never asks
		return server.Close()
	}
	return nil
}

// foreign says why a request is not from this machine's own programs or from our own page, or "". Without these
// checks any web site could reach the server: by its own name pointed at loopback, or by a form.
func foreign(r *http.Request) string {
	name, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		name = r.Host
	}

	origin := r.Header.Get("Origin")
	site := r.Header.Get("Sec-Fetch-Site")
	switch {
	case !daemon.IsLoopback(name):
		return "the Host must be 127.0.0.1, localhost or [::1]"
	case origin != "" && origin != "http://"+r.Host,
		site != "" && site != "same-origin" && site != "none" && r.Header.Get("Sec-Fetch-Dest") != "document":
		return "requests from other web pages are refused"
	}
	return ""
}

// store opens the store for requests.
type store struct {
	options kernel.Options
	upkeep  sync.Mutex
}

// use runs work on the open store, and returns the notices that it gave.
func (s *store) use(ctx context.Context, work func(*kernel.Kernel) error) (notices []string, err error) {
	options := s.options
	options.Notify = func(message string) { notices = append(notices, message) }
	k, err := kernel.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer k.Close()

	err = work(k)
	if s.upkeep.TryLock() {
		go s.maintain(context.WithoutCancel(ctx))
	}
	return notices, err
}

// maintain looks after the index, and then rests, so that a burst of requests pays for it once.
func (s *store) maintain(ctx context.Context) {
	defer time.AfterFunc(10*time.Second, s.upkeep.Unlock)
	if k, err := kernel.Open(ctx, s.options); err == nil {
		backup.Maintain(ctx, k)
		k.Close()
	}
}

// statusOf tells the store's trouble from the caller's.
func statusOf(err error) int {
	if errors.As(err, new(*http.MaxBytesError)) {
		return http.StatusRequestEntityTooLarge
	}

	switch fault.KindOf(err) {
	case fault.BadRequest:
		return http.StatusBadRequest
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	case fault.Refused:
		return http.StatusForbidden
	}
	return http.StatusInternalServerError
}
