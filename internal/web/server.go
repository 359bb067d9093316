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
	"time"

	"agent-kernel/internal/fault"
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

// Handler is the page or the daemon's routes.
type Handler interface {
	http.Handler
	// Close waits for the upkeep that requests have started in the background, and lets no more start.
	Close()
}

// Serve answers requests until ctx ends. It then finishes those that are under way, and closes the handler.
func Serve(ctx context.Context, listener net.Listener, handler Handler) error {
	defer handler.Close()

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
