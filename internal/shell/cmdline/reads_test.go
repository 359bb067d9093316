package cmdline

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func sampleTree(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range []string{".git/HEAD", "a.go", "b.go", ".c.go", "api/x.py", "app/[id]/page.tsx"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	return root
}

func TestReadsNamesTheFilesWhoseContentIsShown(t *testing.T) {
	root := sampleTree(t)
	for command, want := range map[string]string{
		"cat a.go b.go a.go":                        "a.go b.go",
		"head -n 5 a.go; tail -20 b.go":             "a.go b.go",
		"sed -n '1,80p' a.go":                       "a.go",
		"sed -ne 1p -e 2p a.go":                     "a.go",
		"nl -ba a.go | sed -n 1,9p":                 "a.go",
		"cd api && less x.py; cat ../a.go":          "api/x.py a.go",
		"(cd api; cat x.py); cat a.go":              "api/x.py a.go",
		"grep -nA 3 b.go a.go":                      "a.go",
		"rg -g '*.go' -e main a.go api":             "a.go",
		"awk -F : '{print $1}' a.go":                "a.go",
		"wc -l < a.go":                              "a.go",
		`bash -lc 'sudo cat "a.go"'`:                "a.go",
		"for f in a b; do cat $f.go; done":          "a.go b.go",
		"cat *.go":                                  "a.go b.go",
		"cat app/[id]/page.tsx":                     "app/[id]/page.tsx",
		"echo $(cat a.go) && diff <(cat b.go) -":    "a.go b.go",
		"echo a.go | xargs cat":                     "a.go",
		"cd api && git show HEAD:a.go HEAD:./x.py":  "a.go api/x.py",
		"git -C api blame -L 1,2 x.py":              "api/x.py",
		"cat -- -odd missing":                       "-odd missing",
		"ls a.go; wc a.go; stat a.go; git add a.go": "",
		"echo cat a.go; rm b.go":                    "",
		"cat > a.go <<'X'\ncat b.go\nX":             "",
		"sed -i s/a/b/ a.go; grep -l x b.go":        "",
		`cat "$UNKNOWN" $DIR/a.go /dev/null api`:    "",
		"cat 'a.go":                                 "",
	} {
		got := strings.ReplaceAll(strings.Join(Reads(command, root), " "), root+"/", "")
		if got != want {
			t.Errorf("%s: reads %q, want %q", command, got, want)
		}
	}
}

func TestReadingTellsSearchesOfFolders(t *testing.T) {
	root := sampleTree(t)
	for command, want := range map[string][]Search{
		"rg main":                              {{Dir: root}},
		"git grep main -- api":                 {{Dir: root + "/api"}},
		"rg -g '*.py' --glob '!app' main api":  {{Dir: root + "/api", Only: []string{"*.py"}, Except: []string{"app"}}},
		"grep -rn --exclude-dir=app main .":    {{Dir: root, Except: []string{"app"}, All: true}},
		"ls | rg main; rg -l x; grep main api": nil,
	} {
		if got := ReadingOf(command, root).Searches; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: searches %+v, want %+v", command, got, want)
		}
	}
}
