package vectors

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/file/fspath"
)

func TestWhileOffNothingIsLoadedOrWritten(t *testing.T) {
	f := open(t, storetest.Open(t))
	f.putNotes(100)

	_, askErr := f.near(note(1))
	catchUpErr := f.index.CatchUp(t.Context(), InBackground, nil)
	must(t, f.index.Sweep(t.Context()))
	if !errors.Is(askErr, ErrOff) || !errors.Is(catchUpErr, ErrOff) || f.index.IsDue(t.Context()) {
		t.Errorf("asking: %v; catching up: %v", askErr, catchUpErr)
	}
	if f.index.loaded != nil || fspath.Exists(f.index.folder()) {
		t.Error("the model was loaded, or the folder was made")
	}
}

func TestABacklogIsWorkedOffInStepsThatSurviveAnInterruption(t *testing.T) {
	const notes = 1200
	f := newFixture(t)
	f.putNotes(notes)
	if _, err := f.near(note(1)); !errors.Is(err, errNothingIndexed) || !f.index.IsDue(t.Context()) {
		t.Fatalf("with a backlog: %v", err)
	}
	f.wantEmbedded(0)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if err := f.index.CatchUp(ctx, InBackground, func(int, int) { interrupt() }); err == nil {
		t.Fatal("the interruption went unnoticed")
	}
	done := f.state().Indexed
	if done == 0 || done == notes {
		t.Fatalf("%d are indexed after one step", done)
	}

	next := f.another()
	next.catchUp()
	next.wantEmbedded(notes - done)
	next.wantNear(note(0), "note0")
	next.wantNear(note(notes-1), fmt.Sprint("note", notes-1))
	if state := f.state(); state.Indexed != notes || f.index.IsDue(t.Context()) {
		t.Errorf("at the end: %+v", state)
	}
}

func TestEditsAndRemovalsReachTheNextQuestion(t *testing.T) {
	f := newFixture(t)
	f.putNotes(3)
	f.wantNear(note(0), "note0")

	f.put("note0", "herons wade slowly")
	f.erase("note1")
	f.wantNear("herons wade slowly", "note0")
	f.wantNear(note(0))
	f.wantNear(note(1))
	if n := f.count("SELECT count(*) FROM vectors"); n != 2 {
		t.Errorf("the file holds %d documents", n)
	}

	if _, err := f.near("unbekannt"); !errors.Is(err, errUnknownLanguage) {
		t.Errorf("in another language: %v", err)
	}
}

func TestAReindexedStoreReusesItsVectors(t *testing.T) {
	f := newFixture(t)
	f.putNotes(700)
	f.erase("note0") // so that a reindex may shift the numbers
	f.catchUp()
	f.wantEmbedded(699)

	storetest.Update(t, f.store, (*db.Tx).Reindex)
	f.catchUp()
	f.wantEmbedded(0)
	f.wantNear(note(650), "note650")
	if n := f.count("SELECT count(*) FROM spare"); n != 0 {
		t.Errorf("%d spare vectors are left", n)
	}
}

func TestARestoredStoreReusesVectorsButNotTheirNumbers(t *testing.T) {
	f := newFixture(t)
	f.putNotes(5)
	f.catchUp()

	// To the vectors, a restore is a store with another history under the same file.
	restored := newFixture(t)
	restored.put("heron", "herons wade slowly")
	restored.put("kept", note(3))
	must(t, os.Rename(f.path(), restored.path()))

	restored.catchUp()
	restored.wantEmbedded(1)
	restored.wantNear(note(0))
	restored.wantNear(note(3), "kept")
}

func TestAnotherModelStartsAnew(t *testing.T) {
	f := newFixture(t)
	f.putNotes(5)
	f.catchUp()
	former := f.path()

	f.model = &wordModel{name: "second"}
	must(t, f.index.SwitchOn(f.setting()))
	f.catchUp()
	f.wantEmbedded(5)
	f.wantNear(note(2), "note2")
	if fspath.Exists(former) {
		t.Error("the former model's vectors are left")
	}
}

func TestSwitchingOffStopsIndexingAndLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.putNotes(5)
	switchOff := sync.OnceValue(f.another().index.SwitchOff)
	f.model.before = func(string) { _ = switchOff() }

	err := f.index.CatchUp(t.Context(), WhileUserWaits, nil)
	must(t, switchOff())
	if err == nil || fspath.Exists(f.index.folder()) {
		t.Errorf("indexing went on: %v", err)
	}
}

func TestDamageIsNoticedOrHarmless(t *testing.T) {
	f := newFixture(t)
	f.putNotes(20)
	f.catchUp()
	sound, err := os.ReadFile(f.path())
	must(t, err)

	damaged := [][]byte{
		{}, sound[:len(sound)/2], bytes.Repeat([]byte("garbage"), 999),
		bytes.Replace(sound, []byte(`"dimensions":384`), []byte(`"dimensions":381`), 1),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		content := slices.Clone(sound)
		at := random.IntN(len(content))
		for i := at; i < min(at+200, len(content)); i++ {
			content[i] = byte(random.IntN(256))
		}
		damaged = append(damaged, content)
	}

	for i, content := range damaged {
		must(t, os.WriteFile(f.path(), content, 0o600))
		if ids, err := f.near(note(7)); err == nil && len(ids) > 0 && !slices.Equal(ids, []string{"note7"}) {
			t.Errorf("damage %d gives %v", i, ids)
		}

		_, err := f.index.DropIfDamaged(t.Context(), f.setting())
		must(t, err)
		f.put("new", note(100+i))
		f.catchUp()
		f.wantNear(note(7), "note7")
		f.wantNear(note(100+i), "new")
	}
}

func TestAFileThatAQuestionFoundDamagedIsMadeAnew(t *testing.T) {
	f := newFixture(t)
	f.putNotes(100)
	f.catchUp()
	must(t, os.WriteFile(f.path(), bytes.Repeat([]byte("garbage"), 999), 0o600))

	if _, err := f.near(note(7)); !errors.Is(err, errDamaged) || !f.index.IsDue(t.Context()) {
		t.Fatalf("got %v", err)
	}
	f.catchUp()
	f.wantNear(note(7), "note7")
}

func TestProcessesIndexAskAndWriteAtOnce(t *testing.T) {
	const notes, late = 600, 20
	f := newFixture(t)
	f.putNotes(notes)

	var all errgroup.Group
	for _, pace := range []Pace{InBackground, InBackground, WhileUserWaits} {
		other := f.another()
		all.Go(func() error { return other.index.CatchUp(t.Context(), pace, nil) })
	}
	for i := range late {
		f.put(fmt.Sprint("late", i), note(notes+i))
		if ids, err := f.near(note(notes + i)); err == nil && !slices.Equal(ids, []string{fmt.Sprint("late", i)}) {
			t.Errorf("near late%d: %v", i, ids)
		}
	}
	must(t, all.Wait())

	f.catchUp()
	if n := f.count("SELECT count(*) FROM vectors"); n != notes+late || f.state().Indexed != n {
		t.Errorf("the file holds %d documents", n)
	}
}

func TestAQuestionThatIsOvertakenFindsADocumentOnce(t *testing.T) {
	f := newFixture(t)
	f.put("old", note(0))
	f.catchUp()
	f.put("first", "herons wade slowly")
	f.put("second", "herons wade slowly today")

	overtake := sync.OnceFunc(f.another().catchUp)
	f.model.before = func(string) { overtake() }
	f.wantNear("herons wade slowly", "first", "second")
}

// traces returns stretches of the two forms in which a text's vector is stored.
func (f *fixture) traces(text string) [][]byte {
	documentText := db.DocumentOf(storetest.Memory("any", text)).Text
	vector, err := (&wordModel{name: f.model.name}).Embed(documentText)
	must(f.t, err)

	e := exact{}.with(passage{}, vector)
	traces := slices.Collect(slices.Chunk([]byte(e[exactHeader:]), 32))
	return append(traces, sketches{}.with(0, e, len(vector))[1:])
}

func (f *fixture) holdsAny(traces [][]byte) bool {
	paths, err := filepath.Glob(filepath.Join(f.index.folder(), "*"))
	must(f.t, err)
	return slices.ContainsFunc(paths, func(path string) bool {
		content, err := os.ReadFile(path)
		must(f.t, err)
		return slices.ContainsFunc(traces, func(trace []byte) bool { return bytes.Contains(content, trace) })
	})
}

func TestSweepLeavesNoByteOfAPurgedVector(t *testing.T) {
	const secret = "vault behind painting"

	for name, before := range map[string]func(*fixture){
		"as it is":        func(*fixture) {},
		"after an edit":   func(f *fixture) { f.put("secret", "vault moved elsewhere"); f.catchUp() },
		"after a reindex": func(f *fixture) { storetest.Update(f.t, f.store, (*db.Tx).Reindex) },
		"with a damaged setting": func(f *fixture) {
			must(f.t, os.WriteFile(f.index.settingPath(), []byte("{"), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.put("secret", secret)
			f.catchUp()
			f.putNotes(600)
			f.catchUp()
			if !f.holdsAny(f.traces(secret)) {
				t.Fatal("the vector is not found even before the purge")
			}

			before(f)
			f.erase("secret")
			must(t, New(f.store, nil).Sweep(t.Context()))
			if f.holdsAny(f.traces(secret)) {
				t.Error("some of the vector is left")
			}
		})
	}
}

func TestAPurgeIsNotUndoneByIndexingThatWasUnderWay(t *testing.T) {
	const secret = "vault behind painting"
	f := newFixture(t)
	f.putNotes(3)
	f.put("secret", secret)

	other := f.another()
	f.model.before = func(text string) {
		if strings.Contains(text, secret) {
			other.erase("secret")
			if err := other.index.Sweep(t.Context()); err != nil {
				t.Error(err)
			}
		}
	}

	// The first save is what counts, since a later step would remove the vector again.
	_, err := f.index.advance(t.Context(), f.setting(), InBackground)
	if !errors.Is(err, errOvertaken) || f.holdsAny(f.traces(secret)) {
		t.Errorf("the purged vector was saved: %v", err)
	}
}
