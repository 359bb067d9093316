package kernel

import (
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
)

// recognise returns the project that a newly seen checkout belongs to, or nil.
// A first commit in common is never enough, since all the repositories that were made from one starter have that.
func (reg *ProjectRegistry) recognise(checkout *Checkout) *db.Project {
	sameHistory := func(p *db.Project) bool {
		return checkout.rootCommit != "" && reg.rootCommit(p) == checkout.rootCommit
	}
	// Only two first commits that differ rule a project out.
	possible := func(p *db.Project) bool {
		return checkout.rootCommit == "" || reg.rootCommit(p) == "" || sameHistory(p)
	}
	imported := func(p *db.Project) bool { return !reg.Present(p) && possible(p) }
	sameName := func(p *db.Project) bool { return strings.EqualFold(p.Name, checkout.Name()) }

	// The origin says more than the other remotes, which may be a starter that several projects follow.
	places := checkout.places()
	origin := places.OnlyOrigin()

	// The strongest evidence comes first.
	for _, test := range []func(*db.Project) bool{
		func(p *db.Project) bool { return sameHistory(p) && reg.isAt(p, origin) },
		func(p *db.Project) bool { return sameHistory(p) && reg.isAt(p, places) },
		func(p *db.Project) bool { return imported(p) && rootedAt(p, checkout) },
		func(p *db.Project) bool { return possible(p) && reg.isAt(p, origin) },
		func(p *db.Project) bool {
			return imported(p) && project.IsLocalRemote(checkout.Remote(), p.Fingerprint)
		},
		// A repository that was moved to another disk, or that came through a remote, and that no server has.
		func(p *db.Project) bool {
			return sameHistory(p) && sameName(p) && len(reg.live(p)) == 0 &&
				!project.AreApart(p.Remote, checkout.Remote())
		},
	} {
		if p := reg.first(test); p != nil {
			return p
		}
	}

	p := reg.only(sameName)
	if p == nil || !checkout.HasGit || !imported(p) {
		return nil
	}
	if (p.Remote != "" && checkout.Remote() != "") || fspath.IsFolder(p.Root) {
		return nil // a name proves little beside another remote, or a folder that is somewhere else
	}
	return p
}

// isAt reports whether a repository with these places is a clone or a fork of a project.
func (reg *ProjectRegistry) isAt(p *db.Project, places project.Places) bool {
	var own []project.Places
	hasRemote := false
	for _, checkout := range reg.live(p) {
		own = append(own, checkout.Places())
		hasRemote = hasRemote || checkout.Remote() != ""
	}

	// The recorded remote may be the starter that the project has left since.
	if !hasRemote {
		own = append(own, project.Places{Origin: p.Remote}, project.Places{Origin: project.NormalizeRemote(p.Remote)})
	}
	return slices.ContainsFunc(own, func(other project.Places) bool { return project.AreKin(places, other) })
}

// rootedAt reports whether the folder that a project recorded is here, and is part of a checkout.
func rootedAt(p *db.Project, checkout *Checkout) bool {
	if !fspath.IsFolder(p.Root) {
		return false
	}

	at := CheckoutAt(p.Root)
	if checkout.HasGit {
		return at.Repository.CommonDir == checkout.Repository.CommonDir
	}
	return fspath.Within(at.Dir, checkout.Dir) && !fspath.TooWide(at.Dir)
}
