// Package peer tells which user of this machine is at the other end of a loopback connection.
package peer

import (
	"net"
	"net/netip"
	"os"
)

// Standing is who calls, seen from the user who runs this process.
type Standing int

// The standings.
const (
	// Unknown is for a system that does not tell, and for root, which relays the connections of others.
	Unknown Standing = iota
	Owner
	OtherUser
)

// Identify says who holds the client's end of a TCP connection.
func Identify(client, server netip.AddrPort) Standing {
	if !client.Addr().IsLoopback() {
		return Unknown
	}

	user, found := socketUser(client, server)
	switch {
	case found && user == os.Geteuid():
		return Owner
	case found && user != 0:
		return OtherUser
	}
	return Unknown
}

// KnowsOwner reports whether Identify recognises the owner on this system, by calling the listener once.
// Some sandboxes pass for Linux and do not tell.
func KnowsOwner(listener net.Listener) bool {
	server := listener.Addr().(*net.TCPAddr)
	connection, err := net.DialTCP("tcp", nil, server)
	if err != nil {
		return false
	}
	defer connection.Close()

	return Identify(connection.LocalAddr().(*net.TCPAddr).AddrPort(), server.AddrPort()) == Owner
}
