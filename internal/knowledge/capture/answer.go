package capture

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// maxItems is the most that one session may add to the inbox.
const maxItems = 5

// Item is one thing that the command says was learnt. It has no level and no scope: those are a person's to give.
type Item struct {
	Type   agentsdir.Type `json:"type"`
	Text   string         `json:"text"`
	Reason string         `json:"reason"`
	Files  []string       `json:"files"`
}

// Parse finds the items in an answer, and says what was wrong with those that it leaves out.
func Parse(answer string) (items []Item, faults []string, err error) {
	listed, found := findList(string(textfile.DecodeBytes([]byte(answer))))
	if !found {
		return nil, nil, fmt.Errorf(`the answer holds no JSON with "items": %q`, excerpt(answer))
	}

	for i, raw := range listed {
		var it Item
		err := json.Unmarshal(raw, &it)
		it.Type = agentsdir.Type(strings.ToLower(string(it.Type)))
		it.Text = strings.TrimSpace(it.Text)

		switch {
		case len(items) == maxItems || len(faults) == 2*maxItems:
			return items, append(faults, fmt.Sprintf("items past number %d were not read", i)), nil
		case err != nil || it.Text == "":
			faults = append(faults, fmt.Sprintf("item %d is not an object with a type and a text", i+1))
		case !slices.Contains(itemTypes(), string(it.Type)):
			faults = append(faults, fmt.Sprintf("item %d has the unknown type %q", i+1, excerpt(string(it.Type))))
		default:
			it.Files = slices.DeleteFunc(it.Files, func(name string) bool { return !filepath.IsLocal(name) })
			for i, name := range it.Files {
				it.Files[i] = path.Clean(name)
			}
			items = append(items, it)
		}
	}

	return items, faults, nil
}

// findList takes a bare list, or else the last object with items, wherever prose or a code fence has put it.
// It also looks inside the JSON that Claude Code and Gemini CLI can wrap an answer in.
func findList(answer string) (list []json.RawMessage, found bool) {
	const maxTries = 200 // each may read to the end

	bare := strings.TrimPrefix(strings.Trim(strings.TrimSpace(answer), "`"), "json")
	if json.Unmarshal([]byte(bare), &list) == nil && list != nil {
		return list, true
	}

	for try := 0; try < maxTries && strings.Contains(answer, "{"); try++ {
		answer = answer[strings.IndexByte(answer, '{'):]
		var object struct {
			Items            []json.RawMessage
			Result, Response string
		}
		decoder := json.NewDecoder(strings.NewReader(answer))
		if decoder.Decode(&object) != nil {
			answer = answer[1:]
			continue
		}

		answer = answer[decoder.InputOffset():]
		if object.Items != nil {
			list = object.Items
			found = true
		} else if inner, wrapped := findList(object.Result + object.Response); wrapped {
			list = inner
			found = true
		}
	}

	return list, found
}

// excerpt removes secrets before it shortens, since half a secret is not recognised.
func excerpt(text string) string {
	text, _ = redact.Text(text)
	text = visible.Flat(text)
	return strings.ToValidUTF8(text[:min(len(text), 300)], "")
}
