package db

import "golang.org/x/sys/unix"

// File systems that the unix package has no name for.
const (
	lustreMagic     = 0x0bd00bd0
	gpfsMagic       = 0x47504653
	gfs2Magic       = 0x01161970
	beeGFSMagic     = 0x19830326
	virtualBoxMagic = 0x786f4256
)

// isNetworkDisk counts FUSE in, since sshfs and the shared folders of virtual machines show as nothing else.
func isNetworkDisk(path string) bool {
	var disk unix.Statfs_t
	if unix.Statfs(path, &disk) != nil {
		return false
	}

	switch uint32(disk.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CODA_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.OCFS2_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC, lustreMagic, gpfsMagic, gfs2Magic, beeGFSMagic, virtualBoxMagic:
		return true
	}
	return false
}
