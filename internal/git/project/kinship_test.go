package project

import "testing"

func TestAreKin(t *testing.T) {
	at := func(origin, name, url string) Places {
		return Places{Origin: origin, Others: []NamedRemote{{name, url}}}
	}

	for name, c := range map[string]struct {
		a, b Places
		want bool
	}{
		"clones":              {Places{Origin: "h/a/shop"}, Places{Origin: "h/a/shop"}, true},
		"a local clone":       {Places{Origin: "/shop"}, Places{Folders: []string{"/shop"}}, true},
		"no remotes":          {Places{}, Places{}, false},
		"sibling forks":       {at("h/a/shop", "upstream", "h/o/shop"), at("h/b/shop", "up", "h/o/shop"), true},
		"two clients":         {at("h/a/shop", "upstream", "h/o/base"), at("h/b/bank", "upstream", "h/o/base"), false},
		"a renamed fork":      {at("h/a/store", "upstream", "h/o/shop"), Places{Origin: "h/o/shop"}, true},
		"a template remote":   {at("h/a/shop", "template", "h/o/base"), Places{Origin: "h/o/base"}, false},
		"a starter":           {at("h/a/shop", "upstream", "h/o/Go-Starter"), Places{Origin: "h/o/Go-Starter"}, false},
		"a fork of a starter": {at("h/a/starter", "upstream", "h/o/starter"), Places{Origin: "h/o/starter"}, true},
	} {
		if AreKin(c.a, c.b) != c.want || AreKin(c.b, c.a) != c.want {
			t.Errorf("%s: want %t both ways", name, c.want)
		}
	}
}
