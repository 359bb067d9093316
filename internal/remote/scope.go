package remote

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/git/project"
	"agent-kernel/internal/jsonstore/recordjson"
)

// scope is which records a remote carries, and how their projects are known here.
type scope struct {
	Remote
	others   []Remote
	projects []*db.Project
	// aliases maps what projects were known by to their ids. separate has those that may not use the personal remote.
	aliases  map[string]string
	separate []string
}

func scopeOf(r *db.Reader, name string) (*scope, error) {
	remotes, err := List(r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(remotes, func(remote Remote) bool { return remote.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("there is no remote %q: `agent-kernel remote status` lists them", name)
	}

	s := &scope{Remote: remotes[i]}
	s.others = slices.Delete(remotes, i, i+1)
	if s.aliases, err = r.ProjectIDs(); err != nil {
		return nil, err
	}
	if s.separate, err = separateProjects(r); err != nil {
		return nil, err
	}
	for _, other := range s.others {
		s.separate = append(s.separate, other.Project)
	}

	s.projects, err = db.List[*db.Project](r, db.Filter{})
	return s, err
}

func (s *scope) kinds() []db.Kind {
	kinds := []db.Kind{db.KindMemory, db.KindProposal, db.KindLesson}
	if s.Episodes {
		kinds = append(kinds, db.KindEpisode)
	}
	return kinds
}

// carries reports whether a record belongs to this remote, however much of it the remote's audience may have. No
// record belongs to two remotes, or its counts could go round in a circle.
func (s *scope) carries(record db.Record) bool {
	if recordjson.IsCheckoutDraft(record) {
		return false
	}
	id := *projectOf(record)
	if s.Project != "" {
		return id == s.Project
	}
	return id == "" || !slices.Contains(s.separate, id)
}

// projectRef is what another machine can know a project by.
type projectRef struct {
	Name        string `json:"name"`
	RootCommit  string `json:"rootCommit,omitempty"`
	Remote      string `json:"remote,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

func (s *scope) refOf(id string) *projectRef {
	for _, p := range s.projects {
		if p.ID == id {
			return &projectRef{cmp.Or(p.Name, p.ID), p.RootCommit, project.NormalizeRemote(p.Remote), p.Fingerprint}
		}
	}
	return nil
}

// projectFor returns this store's id for a project, or "". A name counts only for one that git knows nothing of.
func (s *scope) projectFor(ref *projectRef) string {
	if ref == nil {
		return ""
	}

	same := func(a, b string) bool { return a != "" && a == b }
	sameHistory := func(p *db.Project) bool { return same(ref.RootCommit, p.RootCommit) }
	sameName := func(p *db.Project) bool { return strings.EqualFold(ref.Name, cmp.Or(p.Name, p.ID)) }

	for _, matches := range []func(*db.Project) bool{
		// A team's remote was added for this project, and each member may have a fork of their own.
		func(p *db.Project) bool { return p.ID == s.Project && sameHistory(p) },
		func(p *db.Project) bool { return same(ref.Fingerprint, p.Fingerprint) },
		func(p *db.Project) bool { return p.ID == s.aliases[db.FingerprintAlias+ref.Fingerprint] },
		func(p *db.Project) bool {
			return same(ref.Remote, project.NormalizeRemote(p.Remote)) &&
				(sameHistory(p) || ref.RootCommit == "" || p.RootCommit == "")
		},
		// Two stores on one disk, of which one has a local clone of the other's checkout.
		func(p *db.Project) bool {
			return sameHistory(p) && (same(ref.Remote, project.NormalizeRemote(p.Root)) ||
				project.IsLocalRemote(p.Remote, ref.Fingerprint))
		},
		// All that was made from one starter has its first commit, so that alone is not enough.
		func(p *db.Project) bool {
			return sameHistory(p) && sameName(p) && !project.AreApart(ref.Remote, p.Remote)
		},
		func(p *db.Project) bool {
			return ref.RootCommit+ref.Remote == "" && ref.Name == cmp.Or(p.Name, p.ID) &&
				(p.Root != "" || ref.Fingerprint == "")
		},
	} {
		if i := slices.IndexFunc(s.projects, matches); i >= 0 {
			return s.projects[i].ID
		}
	}
	return ""
}

// placeBeside puts the branch's version of a record in the project that ours is in, if the branch calls that by
// a remote which is not known here, such as a fork. A record that both sides hold is proof enough.
func (s *scope) placeBeside(ours db.Record, theirs *version) {
	if ours == nil || theirs.stranger == nil {
		return
	}

	id := *projectOf(ours)
	if ref := s.refOf(id); ref != nil && ref.RootCommit != "" && ref.RootCommit == theirs.stranger.RootCommit {
		*projectOf(theirs.record) = id
		theirs.stranger = nil
	}
}

// adopt makes a project that has no folder here yet. A clone of it is recognised later.
func (s *scope) adopt(tx *db.Tx, ref *projectRef) (string, error) {
	base := project.Slug(ref.Name)
	id := base
	for n := 2; ; n++ {
		taken, err := tx.CurrentProjectID(id)
		if err != nil {
			return "", err
		}
		if taken == "" {
			break
		}
		id = fmt.Sprintf("%.58s-%d", base, n)
	}

	p := &db.Project{
		ID:          id,
		Name:        ref.Name,
		Remote:      ref.Remote,
		RootCommit:  ref.RootCommit,
		Fingerprint: ref.Fingerprint,
		CreatedAt:   tx.Now(),
		UpdatedAt:   tx.Now(),
	}

	s.projects = append(s.projects, p)
	return id, tx.Put(p)
}
