package transcript

import (
	"cmp"
	"context"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// did notes a command or an edit for the learner. It adds nothing to the conversation's text.
func (b *builder) did(m *message, action failure.PastAction) {
	if b.wantsActions && (action.Command != "" || action.File != "") {
		action.At = db.Time(b.facts.Ended)
		m.entries = append(m.entries, entry{label: tool, text: "did", action: &action})
	}
}

// editOfDiff reads the lines that a unified diff takes out and puts in.
func editOfDiff(file, diff string) failure.PastAction {
	action := failure.PastAction{File: file}
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
		case strings.HasPrefix(line, "-"):
			action.Old += line[1:]
		case strings.HasPrefix(line, "+"):
			action.New += line[1:]
		}
	}
	return action
}

// learn shows the learner a synced transcript, unless it has seen the session: through the hooks, or in this very state.
func (s *transcriptSync) learn(ctx context.Context, source Source, facts Facts) error {
	sessionID := session.RecordedSessionID(cmp.Or(source.Agent, facts.Host), cmp.Or(facts.Parent, facts.Session))
	if s.request.DryRun || sessionID == "" {
		return nil
	}

	isNew, err := kernel.View(ctx, s.Kernel, func(r *db.Reader) (bool, error) { return isUnlearnt(r, source, sessionID) })
	if err != nil || !isNew {
		return err
	}

	source.SecretsIn = s.SecretsIn
	source.WantsActions = true
	conversation, err := Read(ctx, source, Earlier{}, s.markers)
	if err != nil || conversation.Excluded {
		return ctx.Err() // the episode's own reading has reported it
	}

	where, err := s.workspaceIn(ctx, conversation.Folder)
	if err != nil {
		return err
	}

	// A folder that is gone and in no project has nobody left to tell.
	if where.Project != nil {
		err := failure.LearnFromPast(ctx, s.Kernel, failure.PastSession{
			ID:      sessionID,
			Agent:   cmp.Or(source.Agent, facts.Host),
			Where:   where,
			Actions: conversation.Actions,
		})
		if err != nil {
			return err
		}
	}
	return s.Write(ctx, func(tx *db.Tx) error { return tx.MarkLearnt(source.Name(), source.Stamp) })
}

// wasLearnt reports whether the learner has seen these very records: before the log was moved or compressed, or under
// an earlier edition. Showing them again could bring back a lesson that has been removed since.
func (t *reading) wasLearnt(r *db.Reader) (bool, error) {
	rows, err := r.EpisodeTranscripts(t.after.EpisodeID)
	if err != nil {
		return false, err
	}

	for _, row := range rows {
		var mark Bookmark
		decode([]byte(row.Bookmark), &mark)
		wasPacked := isCompressed(t.source.Path) && mark.Read == t.Bookmark.Read && mark.Seal == t.Bookmark.Seal
		if row.Stamp != t.after.Stamp && !wasPacked {
			continue
		}

		if isLearnt, err := r.IsLearnt(row.Source); err != nil || isLearnt {
			return isLearnt, err
		}
	}
	return false, nil
}

func isUnlearnt(r *db.Reader, source Source, sessionID string) (bool, error) {
	row, err := r.Transcript(source.Name())
	if err != nil || row.Stamp != source.Stamp || row.Excluded {
		return false, err
	}
	if isLearnt, err := r.IsLearnt(source.Name()); err != nil || isLearnt {
		return false, err
	}
	if hasEpisode, err := r.Has(db.KindEpisode, row.EpisodeID); err != nil || !hasEpisode {
		return false, err // it was forgotten
	}

	wasFollowed, err := r.Has(db.KindSession, sessionID)
	return !wasFollowed && kernel.MayCapture(r, source.Agent) == nil, err
}

// CountUnread counts the transcripts in the agents' usual folders that no sync has read.
func CountUnread(ctx context.Context, k *kernel.Kernel) (int, error) {
	s := &transcriptSync{Kernel: k}
	sources, err := s.find(ctx, nil)
	if err != nil {
		return 0, err
	}

	return kernel.View(ctx, k, func(r *db.Reader) (unread int, err error) {
		for _, source := range sources {
			row, err := r.Transcript(source.Name())
			if err != nil {
				return 0, err
			}
			if row.Source == "" {
				unread++
			}
		}
		return unread, nil
	})
}
