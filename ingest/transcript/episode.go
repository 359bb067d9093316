package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
)

const MaxEpisodeFiles = 1000

// errOvertaken says that another process changed what a reading started from.
var errOvertaken = errors.New("other processes keep saving this transcript: run the sync again")

// reading is one transcript on its way into the store.
type reading struct {
	source Source
	// before is what the store knew of it, and after what it will know.
	before, after db.Transcript
	*Conversation
	// known is its episode, if there is one.
	known     *db.Episode
	forgotten bool
	purged    audience.PurgedTexts
	// purgedTurns is by session.
	purgedTurns map[string][]audience.PurgedTurn
}

// sync brings one transcript's episode up to date. Its error is the store's: a transcript's own is only reported.
func (s *transcriptSync) sync(ctx context.Context, source Source) (facts Facts, err error) {
	const attempts = 10
	for range attempts {
		facts, err = s.attempt(ctx, source)
		if !errors.Is(err, errOvertaken) {
			break
		}
	}
	return facts, err
}

func (s *transcriptSync) attempt(ctx context.Context, source Source) (Facts, error) {
	source.SecretsIn = s.SecretsIn
	t := &reading{source: source}
	var earlier Earlier
	var refusal error
	var isCurrent bool

	err := s.Store.View(ctx, func(r *db.Reader) (err error) {
		if t.before, err = r.Transcript(source.Name()); err != nil {
			return err
		}
		if json.Unmarshal([]byte(t.before.Bookmark), &earlier.Bookmark) != nil {
			earlier.Bookmark = Bookmark{}
		}
		isCurrent = t.before.Stamp == source.Stamp && (earlier.Bookmark.Edition == edition || t.before.Excluded)
		if isCurrent {
			return nil
		}

		refusal = kernel.MayCapture(r, source.Agent)
		return t.load(r, t.before.EpisodeID)
	})
	if err != nil || isCurrent || t.forgotten || refusal != nil {
		return earlier.Bookmark.Facts, err
	}

	if t.known != nil {
		earlier.Title = t.known.Title
		earlier.Text = t.known.Text
	}

	if t.Conversation, err = Read(ctx, source, earlier, s.markers); err != nil {
		s.read++
		s.fail(fmt.Errorf("%s: %w", source.place(), err))
		return Facts{}, ctx.Err()
	}

	if err := s.identify(ctx, t); err != nil {
		return t.Facts, err
	}
	return t.Facts, s.save(ctx, t)
}

// load reads the episode that has an id.
func (t *reading) load(r *db.Reader, id string) (err error) {
	t.known, err = db.Get[*db.Episode](r, id)
	if errors.Is(err, db.ErrNotFound) {
		t.forgotten, err = r.Forgotten(db.KindEpisode, id)
	}
	return err
}

// recordedAs returns the id under which the hooks record the transcript's session, or that of its parent.
func (t *reading) recordedAs() string {
	return session.RecordedSessionID(cmp.Or(t.source.Agent, t.Host), cmp.Or(t.Parent, t.Session))
}

// excludedEarlier reports whether the transcript's parent is excluded, or its session was excluded or forgotten by
// name.
func (t *reading) excludedEarlier(r *db.Reader) (bool, error) {
	if excluded, err := r.SessionExcluded(t.Parent); err != nil || excluded {
		return excluded, err
	}
	return r.IsExcluded(t.recordedAs())
}

// identify decides which episode a transcript is: the one from before, one that the npm tool made of its file, or a
// new one.
func (s *transcriptSync) identify(ctx context.Context, t *reading) error {
	bookmark, err := json.Marshal(t.Bookmark)
	if err != nil {
		return err
	}

	t.after = db.Transcript{
		Source:    t.source.Name(),
		Stamp:     t.source.Stamp,
		EpisodeID: t.before.EpisodeID,
		Session:   t.Session,
		Parent:    t.Parent,
		Bookmark:  string(bookmark),
	}

	return s.Store.View(ctx, func(r *db.Reader) (err error) {
		if t.purged, err = audience.Purged(r); err != nil {
			return err
		}
		if t.purgedTurns, err = audience.PurgedTurns(r); err != nil {
			return err
		}

		excluded, err := t.excludedEarlier(r)
		t.after.Excluded = t.Excluded || excluded || (t.Parent != "" && s.excluded[t.Parent])
		if err != nil || t.after.EpisodeID != "" {
			return err
		}

		if s.forgotten == nil {
			if s.forgotten, err = importedByFile(r, true); err != nil {
				return err
			}
		}

		t.after.EpisodeID = "episode_" + kernel.Digest(Identity(t.source, t.Facts))[:16]
		if err := t.load(r, t.after.EpisodeID); err != nil || t.known != nil || t.forgotten {
			return err
		}

		if id := cmp.Or(slices.Concat(s.imported[t.after.Source], s.forgotten[t.after.Source])...); id != "" {
			t.after.EpisodeID = id
			return t.load(r, id)
		}
		return nil
	})
}

func (s *transcriptSync) save(ctx context.Context, t *reading) error {
	episode, err := s.episodeOf(ctx, t)
	if err != nil {
		return err
	}

	if !s.request.DryRun {
		var prepared *db.Prepared // the slow part, which must not hold up other writers
		if episode != nil {
			if prepared, err = db.Prepare(episode); err != nil {
				return err
			}
		}
		if err := s.Write(ctx, func(tx *db.Tx) error { return s.commit(tx, t, episode, prepared) }); err != nil {
			return err
		}
	} else if t.after.Excluded && t.known != nil {
		s.report.Removed++
	}

	s.count(t, episode)
	return nil
}

func (s *transcriptSync) commit(tx *db.Tx, t *reading, episode *db.Episode, prepared *db.Prepared) error {
	tx.Actor = cmp.Or(t.source.Agent, t.Host, kernel.UnknownAgent)
	now, err := tx.Transcript(t.after.Source)
	forgotten, err2 := tx.Forgotten(db.KindEpisode, t.after.EpisodeID)
	parentExcluded, err3 := t.excludedEarlier(&tx.Reader)
	if err := kernel.FirstError(err, err2, err3); err != nil {
		return err
	}
	if now != t.before || forgotten != t.forgotten || (parentExcluded && !t.after.Excluded) {
		return errOvertaken
	}

	wasLearnt, err := t.wasLearnt(&tx.Reader)
	if err != nil {
		return err
	}

	switch {
	case t.after.Excluded:
		err = s.exclude(tx, t.after)
		if sessionID := t.recordedAs(); sessionID != "" && t.Parent == "" {
			err = kernel.FirstError(err, session.PurgeOwnLessons(tx, sessionID), tx.Exclude(sessionID),
				session.RemoveCheckpoints(s.Options.Home, sessionID))
		}
	case episode == nil:
	case t.known != nil && t.before.Source == "":
		err = tx.Revise(episode, "sync") // the text that another program saved stays in the history
	default:
		err = tx.PutPrepared(prepared)
	}

	err = kernel.FirstError(err, tx.PutTranscript(t.after))
	if err != nil || !wasLearnt {
		return err
	}
	return tx.MarkLearnt(t.after.Source, t.after.Stamp)
}

// exclude erases a transcript's episode, and those of its subagents.
func (s *transcriptSync) exclude(tx *db.Tx, row db.Transcript) error {
	subagents, err := tx.SubagentTranscripts(row.Session)
	for _, subagent := range subagents {
		subagent.Excluded = true
		err = kernel.FirstError(err, s.erase(tx, subagent.EpisodeID), tx.PutTranscript(subagent))
	}
	return kernel.FirstError(err, s.erase(tx, row.EpisodeID))
}

func (s *transcriptSync) count(t *reading, saved *db.Episode) {
	s.read++
	s.report.UnknownRecords += t.Unknown
	s.report.UnreadableLines += t.Unreadable
	if t.Unreadable > 0 {
		s.Notify(fmt.Sprintf("Left out what is not a JSON record in %s (lines: %d).", t.source.place(), t.Unreadable))
	}

	if t.after.Excluded {
		s.report.Excluded++
		s.excluded[t.Session] = true
	}

	if saved == nil {
		return
	}

	s.report.Saved++
	if t.known != nil {
		s.report.Updated++
	}

	s.report.Episodes = append(s.report.Episodes, saved.ID)
	s.redactions = append(s.redactions, t.Removed...)
	s.anyUnbound = s.anyUnbound || (saved.ProjectID == "" && saved.Project != "")
}

// episodeOf returns the episode to save, or nil if there is nothing new.
func (s *transcriptSync) episodeOf(ctx context.Context, t *reading) (*db.Episode, error) {
	if t.after.Excluded || t.forgotten || t.Turns == 0 {
		return nil, nil
	}

	e := new(db.Episode)
	if t.known != nil {
		*e = *t.known
		olderCopy := e.SourcePath != t.source.place() && e.MessageCount != nil && *e.MessageCount > t.Turns &&
			!slices.Contains(s.imported[t.after.Source], e.ID)
		if olderCopy || (e.Text == t.Text && e.SourcePath == t.source.place()) {
			return nil, nil
		}
	}

	here, err := s.workspaceIn(ctx, t.Folder)
	if err != nil {
		return nil, err
	}

	if e.ProjectID == "" {
		e.ProjectID = here.ProjectID()
		e.Project = projectLabel(here, t.Folder)
	}

	e.ID = t.after.EpisodeID
	e.Agent = cmp.Or(t.source.Agent, t.Host, kernel.UnknownAgent)
	e.Text = t.Text
	e.MessageCount = &t.Turns
	e.Title = cmp.Or(t.Title, filepath.Base(t.source.place()))
	e.Summary = ""
	e.SourcePath = t.source.place()
	e.SourceHash = kernel.Digest(t.after.Source + "\n" + t.Text)
	e.SourceMtimeMs = new(float64(t.source.Modified.UnixMilli()))
	modified := db.TimeOf(t.source.Modified)
	e.CreatedAt = cmp.Or(db.Time(t.Started), modified)
	e.UpdatedAt = cmp.Or(db.Time(t.Ended), modified)
	e.Version = e.Version + 1
	e.Tags = lists.Distinct([]string{e.Agent, "synced"}, e.Tags)
	if t.isSubagent() {
		e.Tags = lists.Distinct(e.Tags, []string{"subagent"})
	}

	if !t.Resumed {
		e.Files = nil
	}

	e.Files = lists.Distinct(e.Files, editedPaths(here, t.Files))
	if len(e.Files) > MaxEpisodeFiles {
		e.Files = e.Files[:MaxEpisodeFiles]
	}
	t.purge(e)
	return e, nil
}

// purge erases from an episode's new text all that has been purged.
func (t *reading) purge(e *db.Episode) {
	turns := t.purgedTurns[t.recordedAs()]
	session.PurgeEpisode(e, t.purged, turns)
	if t.known == nil || len(turns) == 0 {
		return
	}

	before := e.Text
	e.Text = audience.EraseAsBefore(e.Text, t.known.Text)
	if e.Text == before {
		return
	}

	// The title quotes the first prompt, which may have been among them.
	if !strings.Contains(strings.Join(strings.Fields(e.Text), " "), strings.TrimSuffix(e.Title, "…")) {
		e.Title = audience.PurgedMarker
	}
	session.PurgeEpisode(e, t.purged, turns) // for the replies that have come since
}

// workspaceIn finds, and registers, the project of the folder that a session ran in.
func (s *transcriptSync) workspaceIn(ctx context.Context, folder string) (here kernel.Workspace, err error) {
	here, seen := s.workspaces[folder]
	if seen || !filepath.IsAbs(folder) || s.request.DryRun {
		return here, nil
	}

	// A subfolder or worktree that is gone still belongs to the project around it.
	around := folder
	for !fspath.IsFolder(around) && filepath.Dir(around) != around {
		around = filepath.Dir(around)
	}

	err = s.WriteAt(ctx, around, false, func(_ *db.Tx, found kernel.Workspace) error {
		if around == folder || (found.Project != nil && !fspath.TooWide(found.Root)) {
			here = found
		}
		return nil
	})

	here.Dir = fspath.Real(folder)
	s.workspaces[folder] = here
	return here, err
}

// projectLabel names a folder's project. Without one, a folder that exists keeps its
// whole path, so that it is never taken for another project of its name.
func projectLabel(here kernel.Workspace, folder string) string {
	switch {
	case here.Project != nil:
		return here.Project.Name
	case fspath.IsFolder(folder):
		return filepath.ToSlash(here.Dir)
	}
	return fspath.BaseName(folder)
}

func editedPaths(here kernel.Workspace, files []string) []string {
	files = lists.Distinct(files)
	if here.Dir == "" {
		return files // they are another system's, or nothing says where they count from
	}

	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(here.Dir, file)
		}
	}
	return here.Paths(files)
}
