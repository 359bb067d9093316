package peer

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// The columns of the kernel's tables of sockets.
const (
	localColumn  = 1
	remoteColumn = 2
	userColumn   = 7
	inodeColumn  = 9
)

// socketUser returns the user who made the socket that is bound to local and connected to remote.
func socketUser(local, remote netip.AddrPort) (user int, found bool) {
	// The kernel writes a table in pieces, and can skip a row while other sockets come and go.
	const attempts = 3

	for range attempts {
		if local.Addr().Unmap().Is4() {
			user, found = userInTable("/proc/net/tcp", spelled(local, 4), spelled(remote, 4))
		}
		if !found { // an IPv6 socket can call an IPv4 address too
			user, found = userInTable("/proc/net/tcp6", spelled(local, 16), spelled(remote, 16))
		}
		if found {
			return user, !standsForUnmappedUsers(user)
		}
	}
	return 0, false
}

func userInTable(path, local, remote string) (user int, found bool) {
	table, _ := os.ReadFile(path) // a table that cannot be read identifies nobody

	for row := range strings.Lines(string(table)) {
		if !strings.Contains(row, local) {
			continue
		}
		columns := strings.Fields(row)
		if len(columns) <= inodeColumn || columns[localColumn] != local || columns[remoteColumn] != remote {
			continue
		}

		// A socket that its program has closed has no inode, and is listed as root's whoever made it.
		if columns[inodeColumn] != "0" {
			user, err := strconv.Atoi(columns[userColumn])
			return user, err == nil
		}
	}
	return 0, false
}

// spelled writes an address of 4 or 16 bytes as the tables do: as 32-bit words in the machine's byte order.
func spelled(address netip.AddrPort, size int) string {
	full := address.Addr().As16()

	var text strings.Builder
	for word := range slices.Chunk(full[len(full)-size:], 4) {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", text.String(), address.Port())
}

// standsForUnmappedUsers reports whether this process is in a user namespace that shows all outsiders as this one user.
func standsForUnmappedUsers(user int) bool {
	overflow, _ := os.ReadFile("/proc/sys/kernel/overflowuid")
	if strings.TrimSpace(string(overflow)) != strconv.Itoa(user) {
		return false
	}

	mapping, _ := os.ReadFile("/proc/self/uid_map")
	return !slices.Equal(strings.Fields(string(mapping)), []string{"0", "0", "4294967295"})
}
