//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// driving clears the screen, sets the title, changes colour, reverses the text and overwrites the line.
const driving = "quokka \x1b[2J\x1b]0;title\a \u009b31m \u202eesrever\rover"

// shownLines are command lines for sh, in which $T is the text. Those that start with > must show it, and are run
// with --json too.
const shownLines = `
ak remember "$T" --tags "$T" --json | sed -n 's/^  "id": "\(.*\)",/\1/p' >../id
ak propose "$T again" --reason "$T"
ak failure capture "error: quokka $T" --command "make $T" --fix "$T" --from "$T"
ak episode add "$T" --title "$T"
ak agent add quokka --name "$T"
ak project rename . "$T"
> ak memory list
> ak memory show $(cat ../id)
> ak memory history $(cat ../id)
> ak inbox
> ak failure list
> ak episode list
> ak search quokka --explain
> ak context quokka
> ak memory show "$T"
ak status; ak project list; ak agent list; ak failure stats; ak compile --dry-run; ak sync --dry-run
> ak import CLAUDE.md --dry-run "$T"
> ak import CLAUDE.md; ak inbox
> ak migrate json "$T.json"
> ak guard --command "rm -rf '/$T' ~; echo '$T'"
> printf '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git reset --hard; rm -rf ~/\\u202eesrever"}}' | ak hook
> ak gate trust
> ak gate check
ak gate status; ak gate wrap-gap "$T"
> ak gate log
ak review init --agent claude --task "$T" --context "$T" --constraints "$T" --verify "$T"
> ak review status
git add -A
> ak manifest create handoff --goal "$T" --next "$T" --warning "$T" --read CLAUDE.md --out m.json; ak manifest resume m.json
> ak manifest compile m.json
> ak manifest create checkpoint --goal "$T" --next "$T" --out -
ak manifest divergence m.json; ak manifest preflight m.json; ak manifest latest
ak architecture init; ak architecture discover
> ak architecture check
> ak architecture graph
> ak architecture reuse quokka
ak architecture contract init --task "$T" --owner "$T"
> ak architecture contract show
ak architecture exception add --rule "$T" --reason "$T" --owner "$T" --expires 1d
> ak architecture exception list
> ak knowledge list
> ak knowledge check
ak capture enable --command "echo '$T' >&2; false"
> ak capture status
> ak capture run --dry-run
> ak capture run
git init -q --bare "../$T.git"; ak remote add "../$T.git"; ak remote sync
> ak remote status
> ak backup "../$T.db" --force
> ak restore "../$T.db"
ak backup list; ak doctor; ak validate
`

func TestStoredTextCannotDriveTheTerminal(t *testing.T) {
	box := newSandbox(t)
	box.git("commit", "-q", "--allow-empty", "-m", driving)
	command, err := json.Marshal("echo '" + driving + "'; false")
	must(t, err)

	for name, text := range map[string]string{
		"CLAUDE.md":                        "- Never feed the " + driving + "\n",
		driving + ".json":                  "[{" + driving,
		".agent-kernel/config.toml":        "[gate]\ntest = " + string(command) + "\n",
		".agents/rules/" + driving + ".md": "---\nrefs: [gone]\n---\n" + driving + "\n",
		driving + "/a.js":                  "import '../b.js'\n/** " + driving + " */\nexport function quokka() {}\n",
		"b.js":                             "import " + strings.ReplaceAll("'./"+driving+"/a.js'\n", "\r", `\r`),
	} {
		path := filepath.Join(box.dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}

	if episode := decoded[record](t, box.ok("episode", "add", driving+" kept",
		"--json")); episode.Text != driving+" kept" {
		t.Errorf("JSON gave back %q", episode.Text)
	}

	box.env = append(box.env, "T="+driving)
	for line := range strings.SplitSeq(strings.TrimSpace(shownLines), "\n") {
		line, shows := strings.CutPrefix(line, "> ")
		if shows {
			line += "; " + line + " --json"
		}

		end := box.start("sh", "", "-c", line)
		if output := end.stdout + end.stderr; strings.ContainsAny(output, "\x1b\a\r\u009b\u202e") {
			t.Errorf("%s printed %q", line, output)
		} else if shows && !strings.Contains(output, "esrever") {
			t.Errorf("%s does not show the text: %q", line, output)
		}
	}
}
