package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/jsonstore/recordjson"
)

// JSONOptions configures JSON.
type JSONOptions struct {
	// Dir is created if it is missing.
	Dir    string
	DryRun bool
	// Force overwrites changes that were not imported, instead of giving ErrNotImported.
	Force    bool
	Progress func(done, total int)
}

// JSON writes the store in the npm tool's layout. Each file is replaced
// atomically, and none before all are ready.
func JSON(ctx context.Context, store *db.Store, options JSONOptions) (Report, error) {
	dir := filepath.Clean(options.Dir)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return Report{}, fmt.Errorf("%s is a file, and a JSON store is a folder", dir)
	}

	return run(ctx, store, dir, options.DryRun, options.Progress, func(e *exporter) error {
		if err := e.survey(dir, options.Force); err != nil {
			return err
		}

		f := folder{exporter: e, dir: dir, written: map[string]string{}}
		for _, write := range []func() error{
			f.registries, f.configs, f.skills, f.memories, f.proposals, f.lessons, f.episodes, f.sessions,
		} {
			if err := write(); err != nil {
				return err
			}
		}

		for path, ours := range e.held.ours {
			if ours && !f.overwrites(path) {
				e.files.stale = append(e.files.stale, path)
			}
		}
		return nil
	})
}

// folder writes the files of one store folder.
type folder struct {
	*exporter
	dir string
	// written finds the paths by their lower case, which is how some systems compare them.
	written map[string]string
}

func (f folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f folder) claim(name string) string {
	path := f.path(name)
	f.written[strings.ToLower(path)] = path
	return path
}

// overwrites reports whether the export writes the file at path, under any spelling.
func (f folder) overwrites(path string) bool {
	written := f.written[strings.ToLower(path)]
	if written == "" || written == path {
		return written != ""
	}
	old, _ := os.Stat(path)
	same, _ := os.Stat(written)
	return os.SameFile(old, same)
}

// name returns a free name in dir for the file of a record.
func (f folder) name(dir, id, extension string) string {
	name := dir + "/" + jsonstore.FileName(id) + extension
	if f.written[strings.ToLower(f.path(name))] != "" {
		return dir + "/" + jsonstore.HashedName(id) + extension
	}
	return name
}

func (f folder) document(name string, v jsonfile.Value) error {
	return f.files.write(f.claim(name), append(v.AppendIndented(nil, 0), '\n'))
}

func (f folder) list(name string, fill func(*jsonfile.Writer) error) error {
	return f.files.stream(f.claim(name), func(w *jsonfile.Writer) error {
		w.Begin("", jsonfile.Array)
		return fill(w)
	})
}

func (f folder) registries() error {
	write := func(name string, kind db.Kind) error {
		return f.files.stream(f.claim(name), func(w *jsonfile.Writer) error { return f.registry(w, "", kind) })
	}
	return errors.Join(write(jsonstore.ProjectsFile, db.KindProject), write(jsonstore.AgentsFile, db.KindAgent))
}

func (f folder) configs() error {
	return f.r.EachByID(db.KindConfig, func(record db.Record) error {
		v, err := f.encode(record)
		return errors.Join(err, f.document(jsonstore.ConfigFile(record.RecordID()), v))
	})
}

func (f folder) skills() error {
	return f.list(jsonstore.SkillsFile, func(w *jsonfile.Writer) error {
		return f.r.Each(db.KindSkill, db.Filter{}, func(record db.Record) error {
			skill := record.(*db.Skill)
			item := itemInFolder(record)
			if err := f.note(record, item); err != nil {
				return err
			}

			// A folder holds one body for an id, so a second skill with that id keeps its own inline.
			if skill.Body == "" || item.ID() != skill.ID {
				w.Add(item.Value)
				return nil
			}

			if entry := item.Value.Without("body"); len(entry.Items) > 1 ||
				jsonstore.FileName(skill.ID) != skill.ID { // or else its folder says it all
				w.Add(entry)
			}
			return f.files.write(f.claim(jsonstore.SkillFile(skill.ID)), []byte(skill.Body))
		})
	})
}

func (f folder) memories() error {
	for _, dir := range []string{jsonstore.BucketsDir, jsonstore.SupersededDir} {
		superseded := dir == jsonstore.SupersededDir
		buckets, err := f.buckets(superseded)
		if err != nil {
			return err
		}

		for _, bucket := range buckets {
			name := bucketName(bucket, buckets)
			if err := f.list(dir+"/"+name+".json", func(w *jsonfile.Writer) error {
				return f.bucket(w, bucket, name, superseded, false)
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

type decision struct {
	at         db.Time
	action, id string
}

func (f folder) proposals() error {
	var unlogged []decision
	if err := f.r.EachByID(db.KindProposal, func(record db.Record) error {
		p := record.(*db.Proposal)
		if recordjson.IsCheckoutDraft(p) {
			return nil
		}

		if p.Status != db.StatusPending && p.DecidedAt != 0 && f.held.decisions[p.ID] != p.DecidedAt {
			action := "approve"
			if p.Status == db.StatusRejected {
				action = "reject"
			}
			unlogged = append(unlogged, decision{p.DecidedAt, action, p.ID})
		}
		v, err := f.encode(p)
		return errors.Join(err, f.document(f.name(jsonstore.InboxDir+"/"+p.Status, p.ID, ".json"), v))
	}); err != nil || len(unlogged) == 0 {
		return err
	}

	return f.extendLog(unlogged)
}

// extendLog adds decisions to the log, and keeps the lines that it has.
func (f folder) extendLog(decisions []decision) error {
	path := f.claim(jsonstore.DecisionsLog)
	log, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(log) > 0 && log[len(log)-1] != '\n' {
		log = append(log, '\n')
	}

	slices.SortStableFunc(decisions, func(a, b decision) int { return cmp.Compare(a.at, b.at) })
	for _, d := range decisions {
		line := jsonfile.Value{Kind: jsonfile.Object, Items: []jsonfile.Value{
			jsonfile.Text(d.at.String()).Named("at"), jsonfile.Text(d.action).Named("action"),
			jsonfile.Text(d.id).Named("id")}}
		log = append(line.AppendCompact(log), '\n')
	}
	return f.files.write(path, log)
}

func (f folder) lessons() error {
	return f.list(jsonstore.LessonsFile, func(w *jsonfile.Writer) error {
		return f.r.Each(db.KindLesson, db.Filter{}, f.into(w))
	})
}

func (f folder) episodes() error {
	totals, err := f.r.EpisodeTotals()
	if err != nil {
		return err
	}

	var latest db.Time
	for _, total := range totals {
		latest = max(latest, total.UpdatedAt)
	}

	return f.files.stream(f.claim(jsonstore.IndexFile), func(index *jsonfile.Writer) error {
		index.Begin("", jsonfile.Object)
		index.Add(jsonfile.Int(1).Named("version"))
		index.Add(jsonfile.Text(latest.String()).Named("updatedAt"))
		index.Begin("episodes", jsonfile.Array)
		return f.r.EachByID(db.KindEpisode, func(record db.Record) error {
			v, err := f.encode(record)
			index.Add(v.Without("type", "text", "messageCount", "version"))
			return errors.Join(err, f.document(f.name(jsonstore.EpisodesDir, record.RecordID(), ".json"), v))
		})
	})
}

func (f folder) sessions() error {
	if err := f.r.EachByID(db.KindSession, func(record db.Record) error {
		v, err := f.encode(record)
		return errors.Join(err, f.document(f.name(jsonstore.SessionsDir, record.RecordID(), ".json"), v))
	}); err != nil {
		return err
	}

	sessions, err := f.r.ObservedSessions()
	if err != nil {
		return err
	}

	for _, session := range sessions {
		var lines []byte
		if err := f.r.EachObservation(session, func(record db.Record) error {
			v, err := f.encode(record)
			lines = append(v.AppendCompact(lines), '\n')
			return err
		}); err != nil {
			return err
		}

		if err := f.files.write(f.claim(f.name(jsonstore.SessionsDir, session, ".jsonl")), lines); err != nil {
			return err
		}
	}

	return nil
}
