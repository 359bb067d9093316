package tokens

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// countOnce is one process's use of the cache in dir.
func countOnce(t *testing.T, dir string) {
	t.Helper()
	c := Open(dir)
	checkCount(t, c, sample)
	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
}

func writeCache(t testing.TB, data []byte) (dir, path string) {
	t.Helper()
	dir = t.TempDir()
	path = filepath.Join(dir, cacheName)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, path
}

func checkWhole(t *testing.T, path string) {
	t.Helper()
	if data, err := os.ReadFile(path); err != nil || !bytes.Equal(data, builtTable()) {
		t.Fatalf("the cache file is not the table (%d bytes, error %v)", len(data), err)
	}
}

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func TestCacheIsPrivateAndWrittenOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	path := filepath.Join(dir, cacheName)
	countOnce(t, dir)
	checkWhole(t, path)
	first := stat(t, path)
	if folder := stat(t, dir); runtime.GOOS != "windows" &&
		(folder.Mode().Perm() != 0o700 || first.Mode().Perm() != 0o600) {
		t.Errorf("the folder is %v and the file %v", folder.Mode(), first.Mode())
	}

	countOnce(t, dir)
	if !os.SameFile(first, stat(t, path)) {
		t.Error("a sound cache was written again")
	}
}

func TestCountsWithoutAUsableFolder(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "home")
	countOnce(t, filepath.Join(missing, "cache"))
	if _, err := os.Stat(missing); err == nil {
		t.Error("the cache's parent was created")
	}

	_, file := writeCache(t, nil)
	countOnce(t, file)
	readOnly := t.TempDir()
	if err := os.Chmod(readOnly, 0o500); err != nil {
		t.Fatal(err)
	}
	countOnce(t, readOnly)
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	whole := builtTable()
	for name, data := range map[string][]byte{
		"empty":          nil,
		"cut off":        whole[:tableSize/2],
		"too long":       append(slices.Clone(whole), 0),
		"zeroed":         make([]byte, tableSize),
		"all ones":       bytes.Repeat([]byte{0xff}, tableSize),
		"buckets zeroed": slices.Concat(whole[:offsetsSize], make([]byte, tableSize-offsetsSize)),
		"shifted":        slices.Concat(whole[4:], whole[:4]),
	} {
		t.Run(name, func(t *testing.T) {
			dir, path := writeCache(t, data)
			countOnce(t, dir)
			checkWhole(t, path)
		})
	}
}

func TestFlippedBitsNeverChangeACount(t *testing.T) {
	want := libraryCount(t, sample)
	noticed := 0
	random := rand.New(rand.NewPCG(3, 4))

	for range 100 {
		damaged := slices.Clone(builtTable())
		for range 500 {
			damaged[random.IntN(tableSize)] ^= 1 << random.IntN(8)
		}
		if got, intact := count(damaged, sample); !intact {
			noticed++
		} else if got != want {
			t.Fatalf("counted %d, want %d", got, want)
		}
	}

	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func TestCacheCutOffWhileInUse(t *testing.T) {
	dir, path := writeCache(t, builtTable())
	c := Open(dir)
	defer c.Close()
	checkCount(t, c, sample)
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	checkCount(t, c, sample)
}

func TestCountAndCloseTogether(t *testing.T) {
	c := Open(t.TempDir())
	want := libraryCount(t, sample)
	var group sync.WaitGroup

	for range 8 {
		group.Go(func() {
			for range 20 {
				if got := c.Count(sample); got != want {
					t.Errorf("counted %d, want %d", got, want)
				}
				if err := c.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}

	group.Wait()
}

func BenchmarkOpenCached(b *testing.B) {
	dir, _ := writeCache(b, builtTable())
	for b.Loop() {
		c := Open(dir)
		c.Count(sample)
		_ = c.Close()
	}
}
