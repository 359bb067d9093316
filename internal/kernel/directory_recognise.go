package kernel

import (
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/project"
)

// recognise returns the project that a newly seen site belongs to, or nil.
// A first commit in common is never enough, since all the repositories that were made from one starter have that.
func (d *directory) recognise(s *site) *db.Project {
	sameHistory := func(p *db.Project) bool { return s.rootCommit != "" && d.rootCommit(p) == s.rootCommit }
	possible := func(p *db.Project) bool { return s.rootCommit == "" || d.rootCommit(p) == "" || sameHistory(p) }
	imported := func(p *db.Project) bool { return !d.present(p) && possible(p) }
	sameName := func(p *db.Project) bool { return strings.EqualFold(p.Name, s.name()) }

	// The site's origin says more than its other remotes, which may be a starter that several projects follow.
	origin := []string{s.remote()}
	places := s.places()
	for _, test := range []func(*db.Project) bool{
		func(p *db.Project) bool { return sameHistory(p) && d.isAt(p, origin) },
		func(p *db.Project) bool { return sameHistory(p) && d.isAt(p, places) },
		func(p *db.Project) bool { return imported(p) && rootedAt(p, s) },
		func(p *db.Project) bool { return possible(p) && d.isAt(p, origin) },
		func(p *db.Project) bool { return imported(p) && project.IsLocalRemote(s.remote(), p.Fingerprint) },
		// A repository that was moved to another disk, or that came through a remote, and that no server has.
		func(p *db.Project) bool {
			return sameHistory(p) && sameName(p) && len(d.live(p)) == 0 && !project.AreApart(p.Remote, s.remote())
		},
	} {
		if p := d.first(test); p != nil {
			return p
		}
	}

	p := d.only(sameName)
	if p == nil || !s.git || !imported(p) || (p.Remote != "" && s.remote() != "") || isFolder(p.Root) {
		return nil // a name proves little beside another remote, or a folder that is somewhere else
	}
	return p
}

// places returns all by which another repository can be related to a site: its remotes, and its own folder.
func (s *site) places() []string {
	if !s.git {
		return nil
	}
	return placesOf(s.checkout)
}

func placesOf(checkout project.Checkout) []string {
	return append(checkout.Remotes(), project.NormalizeRemote(checkout.CommonDir), project.NormalizeRemote(checkout.Root))
}

// isAt reports whether one of the places is a remote of a project, or one of its checkouts.
func (d *directory) isAt(p *db.Project, places []string) bool {
	var own []string
	hasRemote := false
	for _, checkout := range d.live(p) {
		own = append(own, placesOf(checkout)...)
		hasRemote = hasRemote || checkout.Remote() != ""
	}

	// The recorded remote may be the starter that the project has left since.
	if !hasRemote {
		own = append(own, p.Remote, project.NormalizeRemote(p.Remote))
	}
	return slices.ContainsFunc(places, func(place string) bool { return place != "" && slices.Contains(own, place) })
}

func rootedAt(p *db.Project, s *site) bool {
	if !isFolder(p.Root) {
		return false
	}

	at := siteOf(p.Root)
	if s.git {
		return at.checkout.CommonDir == s.checkout.CommonDir
	}
	return within(at.dir, s.dir) && !tooWide(at.dir)
}
