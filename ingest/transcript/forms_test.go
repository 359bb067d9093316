package transcript

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

const (
	rolloutName = "rollout-2026-01-15T12-00-00-0a1b2c3d.jsonl"
	rolloutPath = ".codex/sessions/2026/01/15/" + rolloutName
	rolloutHead = `{"type":"session_meta","payload":{"id":"0a1b2c3d"}}` + "\n"
	olderChat   = `{
  "sessionId": "0a1b2c3d", "projectHash": "h",
  "messages": [{"id": "1", "type": "user", "content": "why?"}, {"id": "2", "type": "gemini", "content": "floats"}]
}`
)

// machine is a scratch home with a store.
type machine struct {
	*kernel.Kernel
	t    *testing.T
	home string
}

func newMachine(t *testing.T) *machine {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}

	store := storetest.Open(t)
	return &machine{kernel.NewKernel(kernel.Options{Home: store.Home(), Dir: home}, store), t, home}
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(path, content string) {
	path = filepath.Join(m.home, path)
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte(content), 0o600))
}

func (m *machine) remove(path string) { m.must(os.Remove(filepath.Join(m.home, path))) }

// syncs checks that a sync leaves one episode with this text, or none for "".
func (m *machine) syncs(want string) *db.Episode {
	m.t.Helper()
	if report, err := Sync(m.t.Context(), m.Kernel, SyncRequest{}); err != nil || !report.OK {
		m.t.Fatalf("%+v, %v", report, err)
	}

	episodes := storetest.Read(m.t, m.Store, func(r *db.Reader) ([]*db.Episode, error) {
		return db.List[*db.Episode](r, db.Filter{})
	})
	if want == "" && len(episodes) == 0 {
		return nil
	}
	if len(episodes) != 1 || episodes[0].Text != want {
		got, _ := json.Marshal(episodes)
		m.t.Fatalf("got %s, want %q", got, want)
	}
	return episodes[0]
}

// backdate leaves an episode as readers without an edition would have.
func (m *machine) backdate(e *db.Episode, text string) {
	storetest.Update(m.t, m.Store, func(tx *db.Tx) error {
		rows, err := tx.EpisodeTranscripts(e.ID)
		m.must(err)
		row := rows[0]
		row.Bookmark = strings.Replace(row.Bookmark, fmt.Sprintf(`"edition":%d,`, edition), "", 1)
		e.Text = text
		return kernel.FirstError(tx.Put(e), tx.PutTranscript(row), tx.MarkLearnt(row.Source, row.Stamp))
	})
}

func (m *machine) forget(e *db.Episode) {
	storetest.Update(m.t, m.Store, func(tx *db.Tx) error { return tx.Forget(db.KindEpisode, e.ID) })
}

func packed(content string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(content), nil))
}

func TestARolloutIsOneEpisodeInAllItsForms(t *testing.T) {
	const archived = ".codex/archived_sessions/" + rolloutName + ".zst"
	m := newMachine(t)
	content := rolloutHead + codexEvent("user_message", "why?")
	m.write(rolloutPath+".zst", packed(content))
	m.syncs("user: why?")

	content += codexEvent("agent_message", "floats")
	m.write(rolloutPath, content)
	m.syncs("user: why?\nassistant: floats")

	m.write(rolloutPath+".zst", packed(content))
	m.remove(rolloutPath)
	if e := m.syncs("user: why?\nassistant: floats"); !strings.HasSuffix(e.SourcePath, ".zst") {
		t.Errorf("the episode points to %s", e.SourcePath)
	}

	m.remove(rolloutPath + ".zst")
	m.write(archived, packed(content))
	m.forget(m.syncs("user: why?\nassistant: floats"))
	m.write(rolloutPath, content+codexEvent("user_message", "more"))
	m.syncs("")
}

func TestUnpackingIsBoundedAndNamesDamage(t *testing.T) {
	data := []byte(packed(strings.Repeat("a", 4096)))
	if _, err := unpack(bytes.NewReader(data), 4096); err != nil {
		t.Error(err)
	}
	if _, err := unpack(bytes.NewReader(data), 2048); err == nil || !strings.Contains(err.Error(), "more than 2 KiB") {
		t.Errorf("past the bound: %v", err)
	}
	if _, err := unpack(bytes.NewReader(data[:len(data)-3]), 4096); err == nil {
		t.Error("a file that was cut short passed")
	}
}

func TestAGeminiChatIsOneEpisodeInBothForms(t *testing.T) {
	const chat = "/chats/session-2026-01-15T12-00-0a1b2c3d.json"
	m := newMachine(t)
	m.write(".gemini/projects.json", `{"projects":{"/gone/shop":"shop"}}`)
	m.write(fmt.Sprintf(".gemini/tmp/%x", sha256.Sum256([]byte("/gone/shop")))+chat, olderChat)
	if e := m.syncs("user: why?\nassistant: floats"); e.Project != "shop" || e.Title != "why?" {
		t.Errorf("%+v", e)
	}

	m.write(".gemini/tmp/shop"+chat, olderChat)
	m.syncs("user: why?\nassistant: floats")

	resumed := `{"sessionId":"0a1b2c3d"}` + "\n" + geminiTurn("1", user, "why?") + geminiTurn("2", "gemini", "floats")
	m.write(".gemini/tmp/shop"+chat+"l", resumed+geminiTurn("3", user, "fix it"))
	m.syncs("user: why?\nassistant: floats\nuser: fix it")

	m.write(".gemini/tmp/shop"+chat+"l", resumed+geminiTurn("3", user, session.ExclusionMarker))
	m.syncs("")
	m.remove(".gemini/tmp/shop" + chat + "l")
	m.syncs("")
}

func TestAnEarlierEpisodeGainsTheMissingWords(t *testing.T) {
	const whole = "user: /fix the cart\nassistant: done"
	m := newMachine(t)
	m.write(".claude/projects/p/s.jsonl", slashCommand("fix", "the cart")+claudeTurn(assistant, "done"))
	m.backdate(m.syncs(whole), "assistant: done")

	e := m.syncs(whole)
	m.backdate(e, "assistant: done")
	m.forget(e)
	m.syncs("")
}

func TestAPurgedTurnStaysErasedWhenItsLogIsReadAgain(t *testing.T) {
	m := newMachine(t)
	prompt := codexPreamble + "the walrus is ours"
	m.write(rolloutPath, rolloutHead+codexEvent("user_message", prompt)+codexEvent("agent_message", "a walrus")+
		codexEvent("user_message", codexPreamble+"tag it")+codexEvent("agent_message", "tagged"))
	e := m.syncs("user: the walrus is ours\nassistant: a walrus\nuser: tag it\nassistant: tagged")

	m.backdate(e, "user: [PURGED]\nassistant: [PURGED]\nuser: "+codexPreamble+"tag it\nassistant: tagged")
	storetest.Update(t, m.Store, func(tx *db.Tx) error {
		observed := &db.Observation{SessionID: session.RecordedSessionID(Codex, "0a1b2c3d"), Text: prompt}
		return audience.NotePurgedTurn(tx, observed)
	})

	if e := m.syncs("user: [PURGED]\nassistant: [PURGED]\nuser: tag it\nassistant: tagged"); e.Title != "[PURGED]" {
		t.Errorf("titled %q", e.Title)
	}
}

func TestTheLearnerIsNotShownTheSameRecordsAgain(t *testing.T) {
	m := newMachine(t)
	content := rolloutHead + codexEvent("user_message", "why?")
	m.write(rolloutPath, content)
	m.backdate(m.syncs("user: why?"), "user: earlier")

	// This is a sync without the learner, which would mark the log by itself.
	isLearnt := func() bool {
		s := &transcriptSync{Kernel: m.Kernel, workspaces: map[string]kernel.Workspace{}}
		sources, err := s.find(t.Context(), nil)
		m.must(err)
		_, err = s.sync(t.Context(), sources[0])
		m.must(err)
		return storetest.Read(t, m.Store, func(r *db.Reader) (bool, error) { return r.IsLearnt(sources[0].Name()) })
	}

	if !isLearnt() {
		t.Error("a new edition made the log new to the learner")
	}
	m.remove(rolloutPath)
	m.write(rolloutPath+".zst", packed(content))
	if !isLearnt() {
		t.Error("compression made the log new to the learner")
	}
	m.write(rolloutPath, content+codexEvent("agent_message", "floats"))
	if isLearnt() {
		t.Error("a log that grew counts as learnt")
	}
}
