package remote

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/jsonstore/recordjson"
)

// The format rises whenever an older program would lose something by rewriting a file.
const (
	format     = 1
	formatFile = "agent-kernel.json"
	formatText = "{\"format\": 1}\n"
)

func checkFormat(repo *repository, files tree) error {
	if files[formatFile] == "" {
		const starters = 3 // a new repository may have a README, a licence and a .gitignore
		if len(files) > starters && !hasRecords(files) {
			return fmt.Errorf("the branch %s holds other files and no records: "+
				"add the remote again with a --branch of its own", repo.remote.Branch)
		}
		return nil
	}

	content, err := repo.read(files[formatFile])
	var marker struct{ Format int }
	if err == nil && (json.Unmarshal(content, &marker) != nil || marker.Format != format) {
		return fmt.Errorf("the branch's %s does not say format %d: if a newer agent-kernel wrote it, install that",
			formatFile, format)
	}
	return err
}

func hasRecords(files tree) bool {
	for name := range files {
		if _, isRecord := keyOf(name); isRecord {
			return true
		}
	}
	return false
}

// key names a record.
type key struct {
	kind db.Kind
	id   string
}

var folders = map[db.Kind]string{
	db.KindMemory:   "memories",
	db.KindProposal: "proposals",
	db.KindLesson:   "lessons",
	db.KindEpisode:  "episodes",
}

// path spreads the files over folders, so that a commit rewrites only small trees.
func (k key) path() string {
	return fmt.Sprintf("%s/%.1x/%s.json", folders[k.kind], sha256.Sum256([]byte(k.id)), url.QueryEscape(k.id))
}

func keyOf(name string) (key, bool) {
	id, _ := url.QueryUnescape(strings.TrimSuffix(path.Base(name), ".json"))
	for kind, folder := range folders {
		if strings.HasPrefix(name, folder+"/") {
			return key{kind, id}, id != "" && key{kind, id}.path() == name
		}
	}
	return key{}, false
}

// file is a record on the branch, or the word that it was deleted.
type file struct {
	DeletedAt db.Time `json:"deletedAt,omitempty"`
	// A deleted record was either Purged, or forgotten by a store that had Seen these versions. Older files say
	// neither.
	Purged  bool         `json:"purged,omitempty"`
	Seen    seenVersions `json:"seen,omitzero"`
	Project *projectRef  `json:"project,omitempty"`
	// Record has no projectId, since each machine has its own ids for projects.
	Record json.RawMessage `json:"record,omitempty"`
	// Carried is what an imported file held beyond the record's fields.
	Carried string `json:"carried,omitempty"`
}

func (f file) encode() []byte {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(f) // its parts came from JSON
	return content.Bytes()
}

// version is one side's state of a record. The zero value says that the side has never had it.
type version struct {
	record    db.Record
	deletedAt db.Time
	purged    bool
	seen      seenVersions
	// stranger is the project of a record from the branch, if this store does not know it yet.
	stranger *projectRef
}

// outsideJSON returns the two fields that a file holds beside the record.
func outsideJSON(record db.Record) (project, carried *string) {
	switch r := record.(type) {
	case *db.Lesson:
		return &r.ProjectID, &r.Carried
	case *db.Episode:
		return &r.ProjectID, &r.Carried
	}
	s := recordjson.StatementOf(record)
	return &s.ProjectID, &s.Carried
}

func projectOf(record db.Record) *string {
	project, _ := outsideJSON(record)
	return project
}

func carriedOf(record db.Record) *string {
	_, carried := outsideJSON(record)
	return carried
}

func (s *scope) encode(record db.Record) ([]byte, error) {
	project := projectOf(record)
	id := *project
	defer func() { *project = id }()

	*project = ""
	f := file{Project: s.refOf(id), Carried: *carriedOf(record)}
	var fields bytes.Buffer
	encoder := json.NewEncoder(&fields)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	f.Record = fields.Bytes()
	return f.encode(), err
}

// errInvalid marks a file that is left alone.
var errInvalid = errors.New("is no valid record")

// load reads a record's file by the id of its content. The blob "" stands for a file that is not there.
func (s *scope) load(repo *repository, k key, blob string) (v version, err error) {
	if blob == "" {
		return v, nil
	}

	content, err := repo.read(blob)
	if err != nil && !errors.Is(err, errTooLarge) {
		return v, err
	}
	if err == nil {
		v, err = s.decode(k, content)
	}
	if err != nil {
		return version{}, fmt.Errorf("%s %w: %w", k.path(), errInvalid, err)
	}

	return v, nil
}

func (s *scope) decode(k key, content []byte) (v version, err error) {
	if strings.HasPrefix(k.id, db.RepositoryPrefix) {
		return v, errors.New("its id is one for a repository's file")
	}

	var f file
	content = textfile.DecodeBytes(content)
	if err := jsonfile.CheckLimits(content); err != nil {
		return v, err
	}
	if err := json.Unmarshal(content, &f); err != nil || f.DeletedAt != 0 {
		return version{deletedAt: f.DeletedAt, purged: f.Purged, seen: f.Seen}, err
	}

	v.record = k.kind.New()
	if err := json.Unmarshal(f.Record, v.record); err != nil {
		return v, err
	}

	if memory, isMemory := v.record.(*db.Memory); isMemory && s.Project != "" {
		// A team's branch can neither make a rule block on this machine, nor set the user's own rules aside.
		memory.Blocks = nil
		memory.Overrides = nil
	}

	proposal, isProposal := v.record.(*db.Proposal)
	switch {
	case v.record.RecordID() != k.id:
		return v, errors.New("its id is not its file's name")
	case f.Carried != "" && !json.Valid([]byte(f.Carried)):
		return v, errors.New("what it carries is not JSON")
	case isProposal && proposal.Status != db.StatusPending && proposal.Status != db.StatusApproved &&
		proposal.Status != db.StatusRejected:
		return v, errors.New("its status is unknown")
	}

	*carriedOf(v.record) = f.Carried
	*projectOf(v.record) = s.projectFor(f.Project)
	if *projectOf(v.record) == "" {
		v.stranger = f.Project
	}
	db.Derive(v.record)
	return v, nil
}
