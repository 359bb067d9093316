package mcp

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
)

// rootsPatience is how long a client may take to name its folders.
const rootsPatience = 2 * time.Second

// workingFolder returns where the agent works. Most hosts start the server there. Some start it in the home folder or
// their own, and name the project by a variable or when they are asked for their roots.
func (s *server) workingFolder(ctx context.Context, session *sdk.ServerSession) string {
	if named := os.Getenv(host.WorkspaceVariable); fspath.IsFolder(named) {
		return named // a host that does not know the placeholder leaves it as it is, which is no folder
	}

	started := s.store.Absolute("")
	if root := kernel.CheckoutAt(started).Repository.Root; root != "" && !fspath.TooWide(root) {
		return started
	}

	roots := s.rootsOf(ctx, session)
	if len(roots) == 0 || slices.ContainsFunc(roots, func(root string) bool { return fspath.Within(root, started) }) {
		return started
	}
	return roots[0]
}

// rootsOf asks the client for the folders that it has open. It asks at each call, since they may change, but never
// again after the client has failed to answer.
//
//nolint:staticcheck // roots are deprecated only in a version of the protocol that this server does not agree to
func (s *server) rootsOf(ctx context.Context, session *sdk.ServerSession) (folders []string) {
	hello := session.InitializeParams()
	if s.hasNoRoots.Load() || hello == nil || hello.Capabilities == nil || hello.Capabilities.RootsV2 == nil {
		return nil
	}

	asking, cancel := context.WithTimeout(ctx, rootsPatience)
	defer cancel()

	listed, err := session.ListRoots(asking, nil)
	if err != nil {
		s.hasNoRoots.Store(ctx.Err() == nil)
		return nil
	}

	for _, root := range listed.Roots {
		if folder := folderOf(root.URI); fspath.IsFolder(folder) && !fspath.TooWide(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// folderOf reads a root's address, which should be a file URL. A plain path is taken too.
func folderOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return address
	}

	if withDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(withDrive) != "" {
		return filepath.FromSlash(withDrive)
	}
	return filepath.FromSlash(parsed.Path)
}
