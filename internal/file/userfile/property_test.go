package userfile

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

func pick[T any](r *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(r, "") }

// place puts text, or nothing, at a/b/file in one of the ways that users' files are saved.
func (d desk) place(r *rapid.T, text string) {
	if absent := pick(r, "", "", "", "", "", ".", "a", "a/b"); absent != "" {
		d.must(os.MkdirAll(d.path(absent), 0o755))
		return
	}
	text = strings.ReplaceAll(text, "\n", pick(r, "\n", "\r\n"))
	d.write("a/b/file", string(pick(r, unmarked, unmarked, markedUTF8, utf16LE, utf16BE).encode(text)))
}

type installer struct{ put, remove func(*File) error }

// checkUndo runs the installers twice, and their inverses in any order.
func (d desk) checkUndo(r *rapid.T, installers []installer) {
	before := d.tree()
	for _, in := range installers {
		if len(d.edit("a/b/file", in.put)) != 1 {
			r.Fatal("installing changed nothing")
		}
	}

	for _, in := range installers {
		if changes := d.edit("a/b/file", in.put); len(changes) > 0 {
			r.Fatalf("a second run did %v", changes)
		}
	}

	for _, in := range rapid.Permutation(installers).Draw(r, "order") {
		d.edit("a/b/file", in.remove)
	}
	d.expect(d.tree(), before)
}

func blockInstaller(b Block) installer {
	return installer{func(f *File) error {
		return f.PutBlock(b, "one\n\ntwo")
	}, func(f *File) error { return f.RemoveBlock(b) }}
}

func TestUndoOfBlocksIsExact(t *testing.T) {
	script := func(name string) installer {
		b := HashBlock(name)
		b.First = true
		b.Preamble = "#!/bin/sh\n"
		return blockInstaller(b)
	}

	piece := rapid.SampledFrom([]string{
		"\n", "\n", "\r\n", "\r", " ", "text", "żółw", "```", "```\n", "---\n", "#!/bin/sh",
		"#!/bin/sh\n",
	})
	rapid.Check(t, func(r *rapid.T) {
		d := newDesk(t, r)
		d.place(r, strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(r, "text"), ""))
		d.checkUndo(r, pick(r, []installer{blockInstaller(MarkdownBlock())},
			[]installer{script("agent-kernel"), script("agent-kernel:commit-link")}))
	})
}

func jsonGap(r *rapid.T) string {
	return pick(r, "", "", " ", "\n", "\n  ", "\n\t", " \n\n", "/* c, */", " // c }\n", "/* // */ ", "\n// c\n  ")
}

// jsonContainer draws an object or an array with any layout. An item is its key, colon and value.
func jsonContainer(r *rapid.T, brackets string, items ...string) string {
	items = slices.DeleteFunc(items, func(string) bool { return rapid.Bool().Draw(r, "leave out") })
	for i := range items {
		items[i] = jsonGap(r) + items[i] + jsonGap(r)
	}
	text := strings.Join(items, ",")
	if len(items) > 0 {
		text += pick(r, "", "", ",")
	}
	return brackets[:1] + text + jsonGap(r) + brackets[1:]
}

func TestUndoOfJSONIsExact(t *testing.T) {
	stop := Path{"hooks", "Stop"}
	server := Path{"mcpServers", "ours"}
	ours := func(j *JSON) int {
		return slices.IndexFunc(j.Keys(stop), func(i string) bool {
			return j.Equals(stop.Key(i).Key("command"), "ours")
		})
	}

	hook := installer{inJSON(func(j *JSON) error {
		if ours(j) >= 0 {
			return nil
		}
		return j.Append(stop, map[string]string{"command": "ours"})
	}), inJSON(func(j *JSON) error { return j.Remove(stop.At(ours(j))) })}

	member := func(path Path) installer {
		return installer{inJSON(func(j *JSON) error {
			return j.Set(path, []int{1, 2})
		}), inJSON(func(j *JSON) error { return j.Remove(path) })}
	}

	rapid.Check(t, func(r *rapid.T) {
		d := newDesk(t, r)
		hooks := jsonContainer(r, "{}", `"Stop":`+jsonGap(r)+jsonContainer(r, "[]", `{"command":"mine"}`, `7`),
			`"Other": []`)
		root := jsonContainer(r, "{}", `"z": 1e400`, `"hooks": `+hooks,
			`"mcpServers":`+jsonContainer(r, "{}", `"m":{}`), `"a": "\u00e9//"`)
		d.place(r, pick(r, jsonGap(r)+root+jsonGap(r), root+"\n", root, root+"// end", "", " \n"))
		d.checkUndo(r, []installer{hook, member(server), member(Path{"hooks", "Start"})})
	})
}

func TestUndoOfATableIsExact(t *testing.T) {
	b := HashBlock("agent-kernel")
	table := Path{"mcp_servers", "ours"}
	rapid.Check(t, func(r *rapid.T) {
		d := newDesk(t, r)
		d.place(r, pick(r, "", "model = 'x' # c\n")+pick(r, "", "[mcp_servers]\n")+
			pick(r, "", "[mcp_servers.other]\nargs = [\n  [1],\n]")+pick(r, "", "\n", "\n\n# end"))
		d.checkUndo(r, []installer{{
			func(f *File) error { return f.PutTable(b, table, "[mcp_servers.ours]\ncommand = 'x'\n") },
			func(f *File) error { return f.RemoveTable(b, table) },
		}})
	})
}
