package plugin_test

import (
	"strings"
	"testing"

	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/tokens"
	"agent-kernel/plugin"
)

// Every session pays for the skills' names and descriptions, and only one that uses a skill for its text.
// That their commands parse and run is tested with the manual's.
func TestSkillsStayCheap(t *testing.T) {
	counter := tokens.Open(t.TempDir())
	defer counter.Close()

	listed := 0
	for _, skill := range plugin.Skills() {
		front, body := markdown.CutFrontMatter(skill.Text)
		if !strings.Contains(front, "name: "+skill.Name+"\ndescription: "+skill.Description+"\n") || strings.Count(front, ": ") != 2 {
			t.Errorf("%s needs its folder's name, and a description that is plain YAML:\n%s", skill.Name, front)
		}
		if skill.Name != "agent-kernel" && !strings.HasPrefix(skill.Name, "ak-") {
			t.Errorf("%s could be the name of a user's or a host's own skill", skill.Name)
		}
		if count := counter.Count(body); count > 400 {
			t.Errorf("%s has %d tokens", skill.Name, count)
		}
		listed += counter.Count(front)
	}

	t.Logf("The names and descriptions have %d tokens.", listed)
	if count := len(plugin.Skills()); count != 8 || listed >= 400 {
		t.Errorf("%d skills are listed in %d tokens", count, listed)
	}
}
