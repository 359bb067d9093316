package kernel

import (
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
)

// recognise returns the project that a newly seen site belongs to, or nil.
// A first commit in common is never enough, since all the repositories that were made from one starter have that.
func (d *ProjectRegistry) recognise(s *Checkout) *db.Project {
	sameHistory := func(p *db.Project) bool { return s.rootCommit != "" && d.rootCommit(p) == s.rootCommit }
	possible := func(p *db.Project) bool { return s.rootCommit == "" || d.rootCommit(p) == "" || sameHistory(p) }
	imported := func(p *db.Project) bool { return !d.Present(p) && possible(p) }
	sameName := func(p *db.Project) bool { return strings.EqualFold(p.Name, s.Name()) }

	// The site's origin says more than its other remotes, which may be a starter that several projects follow.
	places := s.places()
	origin := places.OnlyOrigin()
	for _, test := range []func(*db.Project) bool{
		func(p *db.Project) bool { return sameHistory(p) && d.isAt(p, origin) },
		func(p *db.Project) bool { return sameHistory(p) && d.isAt(p, places) },
		func(p *db.Project) bool { return imported(p) && rootedAt(p, s) },
		func(p *db.Project) bool { return possible(p) && d.isAt(p, origin) },
		func(p *db.Project) bool { return imported(p) && project.IsLocalRemote(s.Remote(), p.Fingerprint) },
		// A repository that was moved to another disk, or that came through a remote, and that no server has.
		func(p *db.Project) bool {
			return sameHistory(p) && sameName(p) && len(d.live(p)) == 0 && !project.AreApart(p.Remote, s.Remote())
		},
	} {
		if p := d.first(test); p != nil {
			return p
		}
	}

	p := d.only(sameName)
	if p == nil || !s.HasGit || !imported(p) || (p.Remote != "" && s.Remote() != "") || fspath.IsFolder(p.Root) {
		return nil // a name proves little beside another remote, or a folder that is somewhere else
	}
	return p
}

// places returns all by which another repository can be related to a site: its remotes, and its own folder.
func (s *Checkout) places() project.Places {
	if !s.HasGit {
		return project.Places{}
	}
	return s.Repository.Places()
}

// isAt reports whether a repository with these places is a clone or a fork of a project.
func (d *ProjectRegistry) isAt(p *db.Project, places project.Places) bool {
	var own []project.Places
	hasRemote := false
	for _, checkout := range d.live(p) {
		own = append(own, checkout.Places())
		hasRemote = hasRemote || checkout.Remote() != ""
	}

	// The recorded remote may be the starter that the project has left since.
	if !hasRemote {
		own = append(own, project.Places{Origin: p.Remote}, project.Places{Origin: project.NormalizeRemote(p.Remote)})
	}
	return slices.ContainsFunc(own, func(other project.Places) bool { return project.AreKin(places, other) })
}

func rootedAt(p *db.Project, s *Checkout) bool {
	if !fspath.IsFolder(p.Root) {
		return false
	}

	at := CheckoutAt(p.Root)
	if s.HasGit {
		return at.Repository.CommonDir == s.Repository.CommonDir
	}
	return fspath.Within(at.Dir, s.Dir) && !fspath.TooWide(at.Dir)
}
