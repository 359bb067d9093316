package project

import (
	"path"
	"slices"
	"strings"
)

// Places is all by which one repository can be related to another. Each place is normalised.
type Places struct {
	// Origin is as Checkout.Remote returns it, and Folders are where the repository lies.
	Origin  string
	Folders []string
	// Others are the remaining remotes.
	Others []NamedRemote
}

// NamedRemote is a remote, and what its repository calls it.
type NamedRemote struct{ Name, URL string }

// Places reads a checkout's places.
func (c Checkout) Places() Places {
	places := Places{Origin: c.Remote(), Folders: []string{NormalizeRemote(c.CommonDir), NormalizeRemote(c.Root)}}

	settings := readConfig(c.CommonDir)
	for i, remote := range settings.remotes {
		if url := c.normalize(remote); url != places.Origin {
			places.Others = append(places.Others, NamedRemote{settings.names[i], url})
		}
	}
	return places
}

// OnlyOrigin returns the places without the folders and the other remotes.
func (p Places) OnlyOrigin() Places { return Places{Origin: p.Origin} }

// AreKin reports whether two repositories are clones or forks of each other, and do not merely follow one starter.
func AreKin(a, b Places) bool {
	return a.isAt(b.Origin) || slices.ContainsFunc(b.Folders, a.isAt) ||
		a.isForkOf(b) || b.isForkOf(a) || areSiblingForks(a, b)
}

func (p Places) isAt(place string) bool {
	return place != "" && (place == p.Origin || slices.Contains(p.Folders, place))
}

func (p Places) isForkOf(other Places) bool {
	return slices.ContainsFunc(p.Others, func(remote NamedRemote) bool {
		// A fork keeps the name of its repository, even if that has one of these words.
		isStarter := namesStarter(remote.Name) ||
			(namesStarter(path.Base(remote.URL)) && !sameName(p.Origin, remote.URL))
		return other.isAt(remote.URL) && !isStarter
	})
}

func areSiblingForks(a, b Places) bool {
	return sameName(a.Origin, b.Origin) && slices.ContainsFunc(a.Others, func(ours NamedRemote) bool {
		return slices.ContainsFunc(b.Others, func(theirs NamedRemote) bool { return theirs.URL == ours.URL })
	})
}

func sameName(a, b string) bool { return a != "" && strings.EqualFold(path.Base(a), path.Base(b)) }

func namesStarter(name string) bool {
	words := []string{"template", "starter", "skeleton", "boilerplate", "scaffold"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}
