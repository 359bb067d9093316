package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (error %v), want %q", path, got, err, want)
	}
}

// checkEntries also proves that no temporary file is left.
func checkEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes, links and renames")
	}
}

func TestWriteCreatesAndReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	name := strings.Repeat("n", 250)
	for _, content := range []string{"a long first version", "short", ""} {
		must(t, Write(name, []byte(content), 0o600))
		checkContent(t, name, content)
	}
	checkEntries(t, ".", name)
}

func TestPermIsOnlyForANewFile(t *testing.T) {
	needUnix(t)
	path := filepath.Join(t.TempDir(), "f")
	for _, want := range []fs.FileMode{0o600, 0o777, 0o444} {
		if want != 0o600 {
			must(t, os.Chmod(path, want))
		}
		must(t, Write(path, []byte("x"), 0o600))
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode() != want {
			t.Errorf("mode is %v, want %v", info.Mode(), want)
		}
	}
}

func TestWriteGoesThroughLinks(t *testing.T) {
	needUnix(t)
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("real/inner", 0o700))
	must(t, os.Symlink("real/inner", "folder"))
	must(t, os.Symlink("../target", "real/inner/second"))
	must(t, os.Symlink("folder/second", "first"))
	for _, content := range []string{"while dangling", "once it exists"} {
		must(t, Write("first", []byte(content), 0o600))
		checkContent(t, "real/target", content)
	}
	if link, err := os.Readlink("first"); link != "folder/second" {
		t.Errorf("the link is now %q (error %v)", link, err)
	}
	checkEntries(t, "real", "inner", "target")

	must(t, os.Symlink("loop", "loop"))
	if err := Write("loop", nil, 0o600); !errors.Is(err, errLinkLoop) {
		t.Errorf("writing to a loop: %v", err)
	}
}

func TestWriteRefusesWhatIsNoFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "missing", "f")
	if err := Write(path, nil, 0o600); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("writing into a missing folder: %v", err)
	}
	if err := Write(dir, nil, 0o600); !errors.Is(err, errNotRegular) {
		t.Errorf("writing to a folder: %v", err)
	}
	checkEntries(t, dir)
}

func TestFileChangesNothingUnlessCommitted(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("f", []byte("old"), 0o600))
	start := func() *File {
		f, err := Create("f", 0o600)
		must(t, err)
		_, err = f.Write([]byte("new"))
		must(t, err)
		checkContent(t, "f", "old")
		return f
	}

	aborted := start()
	aborted.Abort()
	if aborted.Commit() == nil {
		t.Error("an aborted file was committed")
	}

	incomplete := start()
	incomplete.err = errors.New("disk full")
	if incomplete.Commit() == nil {
		t.Error("a file with a failed write was committed")
	}

	f := start()
	must(t, f.Commit())
	f.Abort()
	checkContent(t, "f", "new")
	checkEntries(t, ".", "f")
}

func TestReadersSeeOnlyWholeFiles(t *testing.T) {
	needUnix(t)
	path := filepath.Join(t.TempDir(), "f")
	const size = 64 << 10
	var group sync.WaitGroup

	for _, letter := range []string{"a", "b", "c"} {
		group.Go(func() {
			for range 10 {
				if err := Write(path, []byte(strings.Repeat(letter, size)), 0o600); err != nil {
					t.Error(err)
				}
				if got, err := os.ReadFile(path); err != nil || len(got) != size ||
					strings.Trim(string(got), string(got[:1])) != "" {
					t.Errorf("read a torn file of %d bytes (error %v)", len(got), err)
				}
			}
		})
	}

	group.Wait()
}

func TestBatchChangesNothingUnlessCommitted(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("sub", 0o700))
	must(t, Write("a", []byte("old"), 0o600))
	var b Batch
	must(t, b.Write("dropped", nil, 0o600))
	b.Abort()
	must(t, b.Write("a", []byte("first"), 0o600))
	must(t, b.Write("sub/b", []byte("b"), 0o600))
	must(t, b.Write("a", []byte("second"), 0o600))
	checkContent(t, "a", "old")
	must(t, b.Commit())
	b.Abort()
	checkContent(t, "a", "second")
	checkContent(t, "sub/b", "b")
	checkEntries(t, ".", "a", "sub")
}

func TestFailedBatchLeavesNoTemporaryFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	var b Batch
	for _, name := range []string{"a", "blocked", "c"} {
		must(t, b.Write(name, nil, 0o600))
	}

	must(t, os.Mkdir("blocked", 0o700))
	if err := b.Commit(); err == nil || !strings.Contains(err.Error(), "blocked") {
		t.Errorf("Commit: %v", err)
	}
	checkEntries(t, ".", "a", "blocked")
}

func TestCopyTakesOnlyARegularFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("source", []byte("content"), 0o644))

	must(t, Copy("source", "target"))
	if err := Copy("missing", "target"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("copying a missing file: %v", err)
	}
	if err := Copy(".", "target"); !errors.Is(err, errNotRegular) {
		t.Errorf("copying a folder: %v", err)
	}

	checkContent(t, "target", "content")
	checkEntries(t, ".", "source", "target")
}

func BenchmarkSmallFiles(b *testing.B) {
	data := make([]byte, 500)
	var batch Batch
	for name, write := range map[string]func(string, []byte, fs.FileMode) error{"Write": Write, "Batch": batch.Write} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			for i := range b.N {
				must(b, write(filepath.Join(dir, strconv.Itoa(i)), data, 0o600))
			}
			must(b, batch.Commit())
		})
	}
}
