package foreign

import (
	"cmp"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

func (im *importer) lessonOf(in *incoming) *db.Lesson {
	occurrence := failure.Occurrence{Agent: cmp.Or(in.Agent, string(im.request.Format)), Tags: in.Tags}
	if in.Kind == Fix {
		occurrence.Signature = visible.Shorten(in.Title, 180)
		occurrence.Symptoms = []string{in.Title}
		occurrence.Fixes = []string{in.Text}
	} else {
		occurrence.Log = in.Text
	}

	if len(occurrence.Log) > errorlog.ExcerptBytes && len(errorlog.StripANSI(occurrence.Log)) > errorlog.ExcerptBytes {
		im.Warn(in.At, fmt.Sprintf("an error's output is longer than %d bytes, so its lesson keeps an excerpt",
			errorlog.ExcerptBytes))
	}

	l := failure.NewLesson(occurrence)
	l.ID = importedID(failure.LessonPrefix, in.key)
	l.Project = in.to.name
	l.ProjectID = in.to.ProjectID()
	l.Symptoms = lists.Distinct(l.Symptoms, []string{in.Detail})
	l.Files = in.to.paths(in.Files)
	l.Evidence.Cwd = in.to.folder
	l.Evidence.FilesTouched = l.Files
	l.CreatedAt, l.UpdatedAt = im.times(in)
	l.FirstSeenAt = l.CreatedAt
	l.LastSeenAt = l.UpdatedAt
	return l
}

// countedElsewhere is the outcome of an error's first occurrence, if another machine imported it. Its lesson came
// through a remote with the repeats already counted, or was forgotten. met counts those that this run has read.
type countedElsewhere struct {
	itemOutcome
	met int
}

// saveLesson saves a fix, or one occurrence of an error.
func (im *importer) saveLesson(in *incoming) (itemOutcome, error) {
	l := im.lessonOf(in)
	old, gone, err := earlierRecord[*db.Lesson](im, in)
	switch {
	case err != nil || gone:
		return skippedFor(skipForgotten), err
	case old != nil && old.Version > 1:
		return skippedFor("changed both here and in the source"), nil
	case old != nil:
		l.ID = old.ID
		l.Project = old.Project
		l.ProjectID = old.ProjectID
		l.Status = old.Status
		l.Occurrences = old.Occurrences
		return updatedAs(l.ID), im.tx.Revise(l, "import")
	}

	sameError := strings.Join([]string{l.ProjectID, l.Project, l.Signature}, "\x00")
	if taken, free, err := im.vacancy(l.ID, db.KindLesson); !free {
		if in.Kind == Failure && l.Signature != "" && im.elsewhere[sameError] == nil {
			im.elsewhere[sameError] = &countedElsewhere{itemOutcome: taken, met: 1}
		}
		return taken, err
	}

	known, err := failure.KnownLesson(&im.tx.Reader, l, failure.Occurrence{AllowDuplicate: in.Kind == Fix})
	if err != nil {
		return itemOutcome{}, err
	}

	if first := im.elsewhere[sameError]; first != nil && in.Kind == Failure {
		first.met++
		if first.kind == ingest.Skipped || (known != nil && first.met <= known.Occurrences) {
			first.repeats = true
			return first.itemOutcome, nil
		}
	}

	if known == nil {
		return addedAs(l.ID), im.tx.Put(l)
	}

	known.Occurrences = max(known.Occurrences, 1) + 1
	known.UpdatedAt = max(known.UpdatedAt, l.UpdatedAt)
	known.FirstSeenAt = min(known.FirstSeenAt, l.FirstSeenAt)
	known.LastSeenAt = max(known.LastSeenAt, l.LastSeenAt)
	if len(known.Files) < transcript.MaxEpisodeFiles {
		known.Files = lists.Distinct(known.Files, l.Files)
	}
	if len(known.Symptoms) < failure.MaxSymptoms {
		known.Symptoms = lists.Distinct(known.Symptoms, []string{in.Detail})
	}

	outcome := updatedAs(known.ID)
	outcome.repeats = true
	return outcome, im.tx.Put(known)
}
