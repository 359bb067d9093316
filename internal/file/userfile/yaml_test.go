package userfile

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestAMemberGoesIntoAnyLayoutAndOutAgain(t *testing.T) {
	b := HashBlock("agent-kernel")
	member := Path{"hook", "commands", "ours"}

	rapid.Check(t, func(r *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(r, "part") }
		text := pick("", "---\n", "# note\n", "first: 1\n\n") +
			pick("", "hook:\n", "hook:\n>jobs:\n>- a\n", "hook: # note\n>commands:\n", "hook:\n>commands:\n\n>>mine: 1\n") +
			pick("", "last:\n>- 1\n", "\n# end\n")
		text = strings.TrimSuffix(text, pick("", "\n"))
		text = strings.NewReplacer(">", pick(" ", "  ", "    "), "\n", pick("\n", "\r\n")).Replace(text)

		d := newDesk(t, r)
		d.write("a.yml", text)
		d.edit("a.yml", func(f *File) error { return f.PutMember(b, member, "run: it") })

		var document map[string]any
		d.must(yaml.Unmarshal([]byte(d.read("a.yml")), &document))
		if tableAt(document, member)["run"] != "it" {
			r.Fatalf("the member is missing from:\n%s", d.read("a.yml"))
		}

		d.edit("a.yml", func(f *File) error { return f.RemoveMember(b, member) })
		d.expect(d.read("a.yml"), text)
	})
}
