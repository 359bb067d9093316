package jsonstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore/recordjson"
)

// Source is a store folder or a single file.
type Source struct {
	path   string
	folder bool
	groups []group
	total  int64
	// buckets says that Walk has met the memories of a bundle.
	buckets bool
	// Envelopes holds the plain values around the lists that Walk has read: those
	// of a registry under its kind, and those of a bundle under "".
	Envelopes map[db.Kind]jsonfile.Value
	// policyPack is kept by the walk that comes first.
	policyPack []byte
}

// A group is files of one folder that are read alike.
type group struct {
	dir   string
	names []string
	like  recordjson.Item
	form  form
}

// form is what a file is expected to hold.
type form uint8

const (
	records  form = iota // any number, in a list
	flat                 // the same, in the layout of version 0.0.1
	bucket               // the same; the file's name is their place
	lines                // likewise, and the file may be empty
	single               // one record, named after the file
	document             // one config, named after the file unless it has a place
)

// smallFileBytes stands for the size of a one-record file, which is not worth a system call.
const smallFileBytes = 2048

// Open lists the files at path.
func Open(path string) (*Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}

	s := &Source{path: path, folder: info.IsDir(), Envelopes: map[db.Kind]jsonfile.Value{}}
	if !s.folder {
		s.groups = []group{{
			dir:   filepath.Dir(path),
			names: []string{filepath.Base(path)},
			like:  recordjson.Item{Foreign: true},
		}}
		s.total = info.Size()
		return s, nil
	}

	type item = recordjson.Item

	config := func(id string) error {
		return s.addFile(ConfigFile(id), item{Kind: db.KindConfig, Place: id}, document)
	}
	inbox := func(status string) error {
		return s.addDir(InboxDir+"/"+status, ".json", item{Kind: db.KindProposal, Place: status}, single)
	}

	// Of two files with one id, the earlier keeps it: current before flat, and decided before pending.
	return s, errors.Join(
		s.addFile(ProjectsFile, item{Kind: db.KindProject}, records),
		s.addFile(AgentsFile, item{Kind: db.KindAgent}, records),
		config(db.ConfigSettings), config(db.ConfigPolicies), config(db.ConfigEpisodeSources),
		config(ConfigCommitLinks),
		s.addDir(ConfigsDir, ".json", item{Kind: db.KindConfig}, document),
		s.addFile(SkillsFile, item{Kind: db.KindSkill}, records),
		s.addDir(BucketsDir, ".json", item{Kind: db.KindMemory}, bucket),
		s.addDir(SupersededDir, ".json", item{Kind: db.KindMemory}, bucket),
		s.addFile("source/rules.json", item{
			Kind:    db.KindMemory,
			Place:   "rules",
			Type:    db.TypeRule,
			Foreign: true,
		}, flat),
		s.addFile("source/memories.json", item{
			Kind:    db.KindMemory,
			Place:   "workflows",
			Type:    db.TypeWorkflow,
			Foreign: true,
		}, flat),
		s.addFile("source/skills.json", item{Kind: db.KindSkill}, flat),
		s.addFile("source/policies.json", item{Kind: db.KindConfig, Place: db.ConfigPolicies}, flat),
		inbox(db.StatusRejected), inbox(db.StatusApproved), inbox(db.StatusPending),
		s.addFile(LessonsFile, item{Kind: db.KindLesson}, records),
		s.addDir(EpisodesDir, ".json", item{Kind: db.KindEpisode}, single),
		s.addDir(SessionsDir, ".json", item{Kind: db.KindSession}, single),
		s.addDir(SessionsDir, ".jsonl", item{Kind: db.KindObservation}, lines),
	)
}

// Empty reports whether the source is a folder without any of a store's files.
func (s *Source) Empty() bool { return len(s.groups) == 0 }

// IsFolder reports whether the source is a folder.
func (s *Source) IsFolder() bool { return s.folder }

// IsBundle reports whether the file that Walk has read is a bundle.
func (s *Source) IsBundle() bool {
	format, _ := s.Envelopes[""].Get("format")
	return format.Text == BundleFormat && s.buckets
}

func (s *Source) inside(name string) string { return filepath.Join(s.path, filepath.FromSlash(name)) }

func (s *Source) addFile(name string, like recordjson.Item, f form) error {
	path := s.inside(name)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	s.add(group{filepath.Dir(path), []string{filepath.Base(path)}, like, f})
	return nil
}

func (s *Source) addDir(name, extension string, like recordjson.Item, f form) error {
	names, err := list(s.inside(name))
	names = slices.DeleteFunc(names, func(file string) bool {
		return !strings.EqualFold(filepath.Ext(file), extension) || name+"/"+file == SkillsFile
	})
	if len(names) > 0 {
		s.add(group{s.inside(name), names, like, f})
	}
	return err
}

func (s *Source) add(g group) {
	s.groups = append(s.groups, g)
	for _, name := range g.names {
		s.total += g.size(name)
	}
}

func (g group) size(name string) int64 {
	if g.form != single {
		if info, err := os.Stat(filepath.Join(g.dir, name)); err == nil {
			return info.Size()
		}
	}
	return smallFileBytes
}

// list returns the sorted names in a folder, which may be missing, without the
// hidden ones that editors and macOS leave.
func list(dir string) ([]string, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}

	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()

	names, err := folder.Readdirnames(-1)
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' })
	slices.Sort(names)
	return names, err
}

// Decisions returns when each proposal was decided, from the log that alone
// records it. The log is a help, so a fault in it is only passed to warn.
func (s *Source) Decisions(warn func(jsonfile.Position, string)) map[string]db.Time {
	times := map[string]db.Time{}
	if !s.folder {
		return times
	}

	r, err := jsonfile.Open(s.inside(DecisionsLog))
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			warn(jsonfile.Position{File: s.inside(DecisionsLog)},
				"the log of decisions cannot be read, so their times are unknown")
		}
		return times
	}
	defer r.Close()

	for {
		more, err := r.More()
		if err != nil || !more {
			return times
		}

		at := r.Position()
		line, err := r.Value()
		if err != nil {
			warn(at, "a broken line in the log of decisions was passed over")
			if !r.SkipToNextLine() {
				return times
			}
		}

		id, _ := line.Get("id")
		when, _ := line.Get("at")
		if t, ok := recordjson.ParseTime(when.Text); ok {
			times[id.Text] = t
		}
	}
}
