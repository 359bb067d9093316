package embedding

import (
	"os"
	"path/filepath"
	"testing"
)

func TestADamagedLibraryFailsItsTrial(t *testing.T) {
	found := findReal(t)
	weights := filepath.Join(found.Folder, "onnx", "model_quantized.onnx")
	library := filepath.Join(t.TempDir(), filepath.Base(found.Library))
	cache := t.TempDir()

	all := damages()
	all["zeroed in the middle"] = func(content []byte) []byte {
		clear(content[len(content)/2 : len(content)*5/8])
		return content
	}

	// A pass of the sound file must not vouch for what takes its place.
	writeDamaged(t, found.Library, library, func(content []byte) []byte { return content })
	must(t, tryElsewhere(library, weights, cache))

	for name, damage := range all {
		writeDamaged(t, found.Library, library, damage)
		if err := tryElsewhere(library, weights, cache); err == nil {
			t.Errorf("the library passed, though it is %s", name)
		}
	}
}

func TestTheWorkingFolderIsNotSearchedForTheLibrary(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "."+string(os.PathListSeparator)+string(os.PathListSeparator)+"lib")
	for _, folder := range libraryFolders() {
		if !filepath.IsAbs(folder) {
			t.Errorf("%q is searched", folder)
		}
	}
}
