package architecture

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzDocuments(f *testing.F) {
	f.Add(`{"version":1,"mode":"strict","layers":[{"name":"a","include":["a/{b,c}/**"],"mayDependOn":["*"]}],"forbiddenDependencies":[{"id":"x","from":["*"],"to":["?"]}],"rules":{"cycles":{"enabled":true}}}`)
	f.Add(`{"version":1,"task":"a","status":"active","allowedFiles":["a"],"findingFingerprints":["a"],"exceptions":[{"id":"a","ruleId":"b","expiresAt":"2030-01-01"}]}`)
	file := filepath.Join(f.TempDir(), "document.json")

	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}

		_, baselineErr := ReadBaseline(file)
		for _, err := range []error{
			ReadPolicy(file).Err(),
			ReadContract(file).Err(),
			ReadExceptions(file).Err(),
			baselineErr,
		} {
			if (err == nil && !strings.ContainsAny(text, "{[")) ||
				(err != nil && !strings.Contains(err.Error(), file)) {
				t.Fatalf("want an object, or an error that names the file; got %v", err)
			}
		}
	})
}

func FuzzGlob(f *testing.F) {
	f.Add("a/**/{b,c*}/?.go", "a/[id]/(x)+.go")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		if !compileOne(pattern)(pattern) {
			t.Fatal("a pattern does not match itself")
		}
		if name := strings.ToValidUTF8(path, ""); !strings.ContainsAny(name, "*?{") && len(name) < 1000 &&
			!compileOne("**/"+name)("a/"+name) {
			t.Fatalf("%q is not taken literally", name)
		}
	})
}
