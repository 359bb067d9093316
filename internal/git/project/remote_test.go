package project

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNormalizeRemote(t *testing.T) {
	for want, spellings := range map[string][]string{
		"github.com/acme/app": {
			"https://github.com/acme/app", "https://GitHub.com/Acme/App.git/", " git@github.com:acme/app.git\n",
			"github.com:/acme/app",
			"ssh://git@ssh.github.com:443/acme/app.git", "git://github.com/acme//app.git",
			"git+https://ann:p@ss@github.com/acme/app?a=b#c",
			"https://ann:a/b@github.com/acme/app", "ann:pw@github.com:acme/app",
		},
		"git.example.com/Team/my app@2": {
			"ssh://git@git.example.com:2222/Team/my%20app@2.git",
			"git@git.example.com:Team/my app@2",
		},
		"dev.azure.com/acme/shop/app": {
			"git@ssh.dev.azure.com:v3/acme/shop/app", "https://acme@dev.azure.com/acme/shop/_git/app",
			"https://acme.visualstudio.com/DefaultCollection/shop/_git/app",
		},
		"[::1]/app": {"ssh://git@[::1]:22/app.git", "git@[::1]:app", "http://[::1]/app"},
		"/srv/app":  {"/srv/app.git", "file:///srv/app.git/", "/srv/app/.git"},
		"C:/a/app":  {`C:\a\app.git`, "file:///C:/a/app"},
		"":          {" "},
	} {
		for _, spelling := range append(spellings, want) {
			if got := NormalizeRemote(spelling); got != want {
				t.Errorf("NormalizeRemote(%q) = %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestRemotePrefersOrigin(t *testing.T) {
	base := sandbox(t)
	git(t, ".", "init", "app")
	c := locate(t, "app")

	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"remote"}, ""},
		{[]string{"remote", "add", "up", "git@example.com:up.git"}, "example.com/up"},
		{[]string{"remote", "add", "Origin", "git@example.com:other.git"}, "example.com/up"},
		{[]string{"remote", "add", "origin", "https://example.com/app"}, "example.com/app"},
		{[]string{"remote", "set-url", "--add", "origin", "https://example.com/mirror"}, "example.com/app"},
		{
			[]string{"config", "--replace-all", "remote.origin.url", "../a#b.git"},
			filepath.ToSlash(filepath.Join(base, "a#b")),
		},
	} {
		git(t, "app", step.args...)
		if c.Remote() != step.want {
			t.Errorf("after git %q the remote is %q, want %q", step.args, c.Remote(), step.want)
		}
	}
}

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	dir := sandbox(t)
	must(t, os.WriteFile("more", []byte("[remote \"origin\"]\nurl = included\n"), 0o600))
	for _, text := range []string{
		"\ufeff[REMOTE \"origin\"]\r\n\tURL=a b  ; note\r\n",
		"[remote \"origin\"] url = \"a ;#\\\"\\\\\" b # note",
		"# [remote \"origin\"]\n[remote.origin]\nprune\nurl = a\\\nb",
		"[alias]\nx = \"a\\\n[remote \\\"origin\\\"]\"\nurl = no\n[remote \"or\\igin\"]\npushurl = no\nurl = yes",
		"[include]\npath = more\npath = missing",
	} {
		must(t, os.WriteFile("config", []byte(text), 0o600))
		if got, want := readConfig(dir).origin, git(t, ".", "config", "--includes", "-f", "config",
			"remote.origin.url"); got != want {
			t.Errorf("%q: read %q, git reads %q", text, got, want)
		}

		for cut := range len(text) {
			must(t, os.WriteFile("config", []byte(text[:cut]), 0o600))
			if got := readConfig(dir).origin; got == "no" {
				t.Errorf("%q: read another setting as the URL", text[:cut])
			}
		}
	}
}
