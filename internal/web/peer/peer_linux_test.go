package peer

import (
	"net"
	"testing"
)

func TestTheOwnerIsKnownOnlyWhileTheSocketIsOpen(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Skipf("this machine has no such address: %v", err)
			}
			defer listener.Close()

			connection, err := net.Dial("tcp", listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			client := connection.LocalAddr().(*net.TCPAddr).AddrPort()
			server := listener.Addr().(*net.TCPAddr).AddrPort()
			if got := Identify(client, server); got != Owner || !KnowsOwner(listener) {
				t.Errorf("an open socket is of standing %d", got)
			}

			connection.Close()
			if got := Identify(client, server); got != Unknown {
				t.Errorf("a closed socket is of standing %d", got)
			}
		})
	}
}
