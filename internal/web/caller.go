package web

import (
	"context"
	"net"
	"net/http"
	"sync"

	"agent-kernel/internal/web/peer"
)

// standingKey is where a request's context has the func that says who calls.
type standingKey struct{}

// withStanding lets a connection's requests ask who calls. The system is asked at most once for each connection.
func withStanding(ctx context.Context, connection net.Conn) context.Context {
	client, isTCP := connection.RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return ctx
	}
	server := connection.LocalAddr().(*net.TCPAddr)

	identify := func() peer.Standing { return peer.Identify(client.AddrPort(), server.AddrPort()) }
	return context.WithValue(ctx, standingKey{}, sync.OnceValue(identify))
}

func standingOf(r *http.Request) peer.Standing {
	identify, found := r.Context().Value(standingKey{}).(func() peer.Standing)
	if !found {
		return peer.Unknown
	}
	return identify()
}
