//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/dev/pinned"
)

// keysOf lists the paths of a JSON value's keys.
func keysOf(path string, value any) (keys []string) {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			if key != "" && !strings.ContainsAny(key, " /") { // such a key is data
				keys = append(append(keys, path+key), keysOf(path+key+".", member)...)
			}
		}
	case []any:
		for _, item := range v {
			keys = append(keys, keysOf(strings.TrimSuffix(path, ".")+"[].", item)...)
		}
	}
	return keys
}

// tour runs testdata/tour.sh, and returns the keys that each command printed.
func (b *sandbox) tour() pinned.Names {
	script, err := os.ReadFile("testdata/tour.sh")
	must(b.t, err)
	promised, err := os.ReadFile("../../internal/cli/testdata/promised.txt")
	must(b.t, err)
	fixtures := filepath.Join(filepath.Dir(b.dir), "fixtures")
	must(b.t, os.CopyFS(filepath.Join(fixtures, "store"), os.DirFS("../../fixtures/store")))
	b.t.Cleanup(func() { b.ok("daemon", "stop") })
	keys := pinned.Names{}
	id := ""
	anID := regexp.MustCompile(`"id": "([^"]+)"`)

	for line := range strings.Lines(string(script)) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "ak ") {
			if end := b.start("sh", "", "-c", line); end.code != 0 {
				b.t.Fatalf("%s: %+v", line, end)
			}
			continue
		}

		end := b.start("sh", "", "-c", "ID=$0 FIXTURES=$1; "+line+" --json", id, fixtures)
		var answer any
		if err := json.Unmarshal([]byte(end.stdout), &answer); err != nil {
			b.t.Fatalf("%s: %v: %+v", line, err, end)
		}
		if found := anID.FindStringSubmatch(end.stdout); found != nil && line != "ak inbox" &&
			!strings.HasPrefix(line, "ak session observ") {
			id = found[1]
		}

		words := strings.Fields(line)[1:]
		for !strings.Contains(string(promised), "agent-kernel "+strings.Join(words, " ")+":") {
			words = words[:len(words)-1]
			if len(words) == 0 {
				b.t.Fatalf("%s is not among the promised commands: run `make docs`", line)
			}
		}
		keys[strings.Join(words, " ")] = append(keys[strings.Join(words, " ")], keysOf("", answer)...)
	}

	// These serve, start another program, need a person, or print text for another program.
	// `semantic enable` needs the model, and prints the keys of `semantic status`.
	others := []string{
		"ui", "start", "hook", "mcp serve", "mcp config", "daemon serve", "guard allow", "mode", "semantic enable",
	}
	for _, match := range regexp.MustCompile(`(?m)^agent-kernel ([a-z -]+):.* --json\b`).FindAllStringSubmatch(string(promised),
		-1) {
		if _, toured := keys[match[1]]; !toured && !slices.Contains(others, match[1]) &&
			!strings.HasPrefix(match[1], "completion") {
			b.t.Errorf("the tour lacks %s", match[1])
		}
	}
	return keys
}

func TestPromisedJSONKeys(t *testing.T) {
	t.Parallel()
	pinned.Check(t, "testdata/promised/json.txt", newSandbox(t).tour())
}

func TestPromisedMCPTools(t *testing.T) {
	t.Parallel()
	client := newSandbox(t).connect("test", extendedTools, allowApprove)
	now := pinned.Names{}

	for tool, err := range client.Tools(t.Context(), nil) {
		must(t, err)
		now[tool.Name] = []string{}
		properties, _ := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
		for name := range properties {
			now[tool.Name] = append(now[tool.Name], name)
		}
	}

	for resource, err := range client.Resources(t.Context(), nil) {
		must(t, err)
		now["resources"] = append(now["resources"], resource.URI)
	}
	pinned.Check(t, "testdata/promised/mcp.txt", now)
}
