package userfile

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
)

const start, end = "<!-- agent-kernel:start -->\n", "<!-- agent-kernel:end -->\n"

func putNew(f *File) error { return f.PutBlock(MarkdownBlock(), "new") }

func TestEdits(t *testing.T) {
	setKey := inJSON(func(j *JSON) error { return j.Set(Path{"k", "n"}, "<&>") })
	removeKey := inJSON(func(j *JSON) error { return j.Remove(Path{"k"}) })
	first := HashBlock("agent-kernel")
	repairing := MarkdownBlock()
	first.First = true
	repairing.Repair = true
	document := func(f *File) error { return f.PutDocument(MarkdownBlock(), "---\na: new\n---\n", "new") }

	for name, c := range map[string]struct {
		before string
		edit   func(*File) error
		after  string
	}{
		"a block keeps its place": {
			"a\n" + start + "old\n" + end + "b",
			putNew,
			"a\n" + start + "new\n" + end + "b",
		},
		"two blocks become one": {
			start + "1\n" + end + "a\n\n" + start + "2\n" + end,
			putNew,
			start + "new\n" + end + "a\n",
		},
		"a code example is not a block": {
			"```\n" + start + end + "```\n",
			putNew,
			"```\n" + start + end + "```\n\n" + start + "new\n" + end,
		},
		"legacy code page and CRLF": {
			"caf\xe9\r\n",
			putNew,
			"caf\xe9\r\n\r\n" + withEnding(start+"new\n"+end, "\r\n"),
		},
		"repair keeps the text": {"a\n" + start + "b\n", func(f *File) error { return f.PutBlock(repairing, "new") },
			"a\nb\n\n" + start + "new\n" + end},
		"text after a block stays": {"a\n\n" + start + "x\n" + end + "b\n", func(f *File) error {
			return f.RemoveBlock(MarkdownBlock())
		}, "a\nb\n"},
		"first means before exit": {"#!/bin/sh\nexit 0\n", func(f *File) error { return f.PutBlock(first, "check") },
			"#!/bin/sh\n# agent-kernel:start\ncheck\n# agent-kernel:end\nexit 0\n"},
		"front matter moves above the marker": {
			start + "---\na: old\n---\nold\n" + end,
			document,
			"---\na: new\n---\n" + start + "new\n" + end,
		},
		"the user's front matter stays": {"---\na: mine\n---\nmine\n" + start + end, document,
			"---\na: mine\n---\nmine\n" + start + "new\n" + end},
		"tabs and comments": {
			"{\n\t\"z\": 1 // why\n}\n",
			setKey,
			"{\n\t\"z\": 1, // why\n\t\"k\": {\n\t\t\"n\": \"<&>\"\n\t}\n}\n",
		},
		"one line":                        {`{"z":1}`, setKey, `{"z":1,"k":{"n":"<&>"}}`},
		"the last of two":                 {`{"k":{"n":1},"k":{"n":2}}`, setKey, `{"k":{"n":1},"k":{"n":"<&>"}}`},
		"a later key stays":               {"{\n  \"k\": 1,\n  \"u\": 2\n}", removeKey, "{\n  \"u\": 2\n}"},
		"a comment keeps its line ending": {"{\"u\": 1, // c\n\"k\": 2}", removeKey, "{\"u\": 1 // c\n}"},
		"a table that landed in our block stays": {
			"a = 1\n\n# agent-kernel:start\n[s.ours]\nx = 1\n\n[s.ours.env]\ny = 1\n\n# why\n[projects.\"/p\"]\ntrust = true\n# agent-kernel:end\n",
			func(f *File) error { return f.RemoveTable(HashBlock("agent-kernel"), Path{"s", "ours"}) },
			"a = 1\n\n# why\n[projects.\"/p\"]\ntrust = true\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, t)
			d.write("file", c.before)
			d.edit("file", c.edit)
			d.expect(d.read("file"), c.after)
		})
	}
}

func TestFilesThatCannotBeEditedSafelyAreRefused(t *testing.T) {
	appendHook := inJSON(func(j *JSON) error { return j.Append(Path{"hooks", "Stop"}, 1) })
	putTable := func(f *File) error { return f.PutTable(HashBlock("agent-kernel"), Path{"s", "ours"}, "[s.ours]") }
	for _, c := range []struct {
		content string
		edit    func(*File) error
		cause   string
	}{
		{"a\n" + start, putNew, "line 2 without its partner"},
		{end + start, putNew, "line 1 without"},
		{start + start + end, putNew, "line 1 without"},
		{"a\x00b\x00", putNew, "not UTF-8"},
		{"\xff\xfe\x00\xd8", putNew, "not UTF-8"},
		{"a", func(f *File) error { return f.PutBlock(MarkdownBlock(), " "+end) }, "holds a marker"},
		{"{\n\"a\": }", appendHook, "line 2"},
		{"[]", appendHook, "JSON object"},
		{`{"hooks": null}`, appendHook, "/hooks that is not an object"},
		{`{"hooks": {"Stop": {}}}`, appendHook, "not an array"},
		{"a = 1\nb = ", putTable, "line 2"},
		{"s = {other = 1}", putTable, "cannot be changed alone"},
		{"mine", func(f *File) error { return f.PutWhole("// ours", "// ours") }, ErrNotOurs.Error()},
		{"mine", func(f *File) error { return f.PutDocument(MarkdownBlock(), "", "x") }, ErrNotOurs.Error()},
	} {
		d := newDesk(t, t)
		d.write("file", c.content)
		if _, err := d.try("file", c.edit); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.cause)
		}
		d.expect(d.read("file"), c.content)
	}
}

func TestAFailedWriteTakesBackTheOthers(t *testing.T) {
	d := newDesk(t, t)
	d.write("old", "old\n")
	d.write("raced", "first\n")
	p := d.plan()
	defer p.Close()

	for _, name := range []string{"old", "new/deep/file", "raced"} {
		f, err := p.File(d.path(name))
		d.must(errors.Join(err, putNew(f)))
	}

	d.write("raced", "second\n")
	before := d.tree()
	if err := p.Apply(); err == nil || !strings.Contains(err.Error(), "run this again") {
		t.Errorf("got %v", err)
	}
	d.expect(d.tree(), before)
}

func TestLinksAreWrittenThrough(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making links needs a privilege")
	}

	d := newDesk(t, t)
	d.must(os.Symlink("docs/AGENTS.md", d.path("CLAUDE.md")))
	before := d.tree()
	d.edit("CLAUDE.md", putNew)
	d.expect(d.read("docs/AGENTS.md"), start+"new\n"+end)
	d.edit("CLAUDE.md", func(f *File) error { return f.RemoveBlock(MarkdownBlock()) })
	d.expect(d.tree(), before)
}

func TestAFileThatHeldOnlyThePreambleStays(t *testing.T) {
	b := HashBlock("agent-kernel")
	b.First = true
	b.Preamble = "#!/bin/sh\n"

	for _, content := range []string{"#!/bin/sh\n", "#!/bin/sh\r\n"} {
		d := newDesk(t, t)
		script := blockInstaller(b)
		d.write("file", content)
		d.edit("file", script.put)
		d.edit("file", script.remove)
		d.expect(d.read("file"), content)
	}
}
