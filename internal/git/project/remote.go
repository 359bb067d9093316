package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// Remote returns the normalised URL of origin, else of the first remote, else "".
// It reads the repository's own config, so url.*.insteadOf aliases are not expanded.
func (c Checkout) Remote() string {
	settings := readConfig(c.CommonDir)
	return c.normalize(cmp.Or(settings.origin, cmp.Or(settings.remotes...)))
}

// AreApart reports whether two normalised remotes are different repositories on servers.
// A local path says nothing, since it may be another machine's way to the same one.
func AreApart(a, b string) bool {
	isOnServer := func(remote string) bool {
		isDrive := strings.Index(remote, ":/") == 1
		return remote != "" && !strings.HasPrefix(remote, "/") && !isDrive
	}
	return isOnServer(a) && isOnServer(b) && NormalizeRemote(a) != NormalizeRemote(b)
}

func (c Checkout) normalize(remote string) string {
	if host, _ := splitRemote(remote); remote != "" && host == "" && !strings.Contains(remote, ":") &&
		!filepath.IsAbs(remote) {
		// ../upstream is a different repository for every folder it is seen from.
		base, ok := c.mainWorkingTree()
		if !ok {
			base = c.CommonDir
		}
		remote = filepath.Join(base, remote)
	}
	return NormalizeRemote(remote)
}

// NormalizeRemote gives the ssh, scp, git and https spellings of one repository a
// single form, host/path, without credentials, port, query or ".git". A local path
// or file URL comes back as a clean path. The result is for comparing, not cloning.
func NormalizeRemote(remote string) string {
	host, repo := splitRemote(strings.TrimSpace(remote))
	if host == "" && repo == "" {
		return ""
	}
	if host == "" {
		return trimGitSuffix(path.Clean(strings.ReplaceAll(repo, `\`, "/")))
	}

	host = strings.TrimSuffix(strings.ToLower(host), ".")
	repo = trimGitSuffix(strings.TrimPrefix(path.Clean("/"+repo), "/"))
	return strings.TrimSuffix(canonical(host, repo), "/")
}

func trimGitSuffix(repo string) string {
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(repo, ".git"), "/"), repo)
}

// splitRemote separates the host, which is "" for a local path, from the repository's path.
func splitRemote(remote string) (host, repo string) {
	scheme, rest, isURL := strings.Cut(remote, "://")
	if !isURL {
		return splitSCP(remote)
	}

	if !strings.EqualFold(scheme, "file") {
		rest = withoutUser(rest)
		if end := strings.IndexAny(rest, "?#"); end >= 0 {
			rest = rest[:end]
		}
		host, rest, _ = strings.Cut(rest, "/")
		if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
			host = host[:port]
		}
	} else if strings.HasPrefix(rest, "/") && strings.Index(rest, ":/") == 2 {
		rest = rest[1:] // file:///C:/…
	}

	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	return host, rest
}

// withoutUser drops user:password@ from a URL that has lost its scheme,
// even if the password has an unescaped slash.
func withoutUser(rest string) string {
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return rest[at+1:]
	}
	_, port, _ := strings.Cut(authority, ":")
	if strings.Trim(port, "0123456789") != "" && authority[0] != '[' {
		return rest[strings.LastIndexByte(rest, '@')+1:]
	}
	return rest
}

// splitSCP reads [user@]host:path. As in git, a slash before the first colon makes
// it a local path, and so does a drive letter.
func splitSCP(remote string) (host, repo string) {
	colon := strings.IndexByte(remote, ':')
	isDrive := colon == 1 && strings.IndexAny(remote, `/\`) == 2
	if colon < 1 || isDrive || strings.ContainsAny(remote[:colon], `/\`) {
		return "", remote
	}

	beforePath, _, _ := strings.Cut(remote, "/")
	if at := strings.LastIndexByte(beforePath, '@'); at >= 0 && strings.Contains(remote[at:], ":") {
		remote = remote[at+1:]
	}
	if address, repo, ok := strings.Cut(remote, "]"); ok && remote[0] == '[' {
		return address + "]", strings.TrimPrefix(repo, ":")
	}
	host, repo, _ = strings.Cut(remote, ":")
	return host, repo
}

// canonical knows the services that have several addresses, or ignore letter case.
func canonical(host, repo string) string {
	switch host {
	case "github.com", "www.github.com", "ssh.github.com":
		return "github.com/" + strings.ToLower(repo)
	case "gitlab.com", "www.gitlab.com", "altssh.gitlab.com":
		return "gitlab.com/" + strings.ToLower(repo)
	case "bitbucket.org", "www.bitbucket.org", "altssh.bitbucket.org":
		return "bitbucket.org/" + strings.ToLower(repo)
	case "dev.azure.com", "ssh.dev.azure.com", "vs-ssh.visualstudio.com":
		return azure(strings.TrimPrefix(repo, "v3/"))
	}

	if organisation, ok := strings.CutSuffix(host, ".visualstudio.com"); ok {
		return azure(organisation + "/" + strings.TrimPrefix(repo, "DefaultCollection/"))
	}
	return host + "/" + repo
}

func azure(repo string) string {
	return "dev.azure.com/" + strings.ToLower(strings.Replace(repo, "/_git/", "/", 1))
}

// Fingerprint identifies this very repository on this disk, and no clone or copy of it.
func (c Checkout) Fingerprint() string {
	sum := sha256.Sum256([]byte(c.CommonDir + "\n" + c.Stamp()))
	return hex.EncodeToString(sum[:8])
}

// IsLocalRemote reports whether a remote is the path of the repository that has a fingerprint.
func IsLocalRemote(remote, fingerprint string) bool {
	if !filepath.IsAbs(remote) {
		return false
	}
	source, found := Locate(remote)
	return found && source.Fingerprint() == fingerprint
}
