package failure

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

const LessonPrefix = "failure_lesson"

// Occurrence is one occurrence of an error.
type Occurrence struct {
	Remedy
	Log, Command string
	ExitCode     *int
	// Signature replaces the log in telling this failure from others.
	Signature   string
	Symptoms    []string
	Agent, Type string
	// Project is an id, name or folder. The default is the working folder.
	Project                         string
	Files, Tags, Targets, PromoteTo []string
	// ID, Scope and Status replace the defaults of a new lesson.
	ID, Scope, Status string
	// AllowDuplicate makes a new lesson even of a known failure.
	AllowDuplicate bool

	// read takes the place of Log once that has been read.
	read *errorlog.Log
	// encounter is set for a failure that the learner follows. It is counted on the lesson of its mistake.
	encounter db.Encounter
}

// Recorded is the lesson that a failure was added to.
type Recorded struct {
	*db.Lesson
	Repeat bool `json:"repeat"`
	// KnownFix is another lesson on the same error, if that one has a fix and this one has none.
	KnownFix *db.Lesson `json:"knownFix,omitempty"`
}

// Record saves a failure, or counts it as one more of a lesson with the same project, command and signature.
func Record(ctx context.Context, k *kernel.Kernel, f Occurrence) (captured Recorded, err error) {
	if err := checkFailure(k, &f); err != nil {
		return captured, err
	}
	lesson := NewLesson(f)
	err = k.WriteFor(ctx, f.Project, false, func(tx *db.Tx, here kernel.Workspace) error {
		captured, err = saveFailure(k, tx, here, lesson, f)
		return err
	})
	return captured, err
}

// saveFailure saves the new lesson of a failure, or counts it on the known one.
func saveFailure(
	k *kernel.Kernel,
	tx *db.Tx,
	here kernel.Workspace,
	lesson *db.Lesson,
	f Occurrence,
) (captured Recorded, err error) {
	if err := kernel.MayCapture(&tx.Reader, lesson.Agent); err != nil {
		return captured, err
	}
	tx.Actor = lesson.Agent
	place(lesson, f, here)
	known, err := KnownLesson(&tx.Reader, lesson, f)
	if err != nil {
		return captured, err
	}

	captured = Recorded{Lesson: cmp.Or(known, lesson), Repeat: known != nil}
	if captured.Repeat {
		err = recur(k, tx, known, lesson, f)
	} else {
		lesson.ID, err = memory.NewID(tx, db.KindLesson, f.ID, LessonPrefix)
		if err == nil {
			lesson.FirstSeenAt = cmp.Or(f.encounter.At, tx.Now())
			lesson.LastSeenAt = lesson.FirstSeenAt
			lesson.CreatedAt = tx.Now()
			lesson.UpdatedAt = tx.Now()
			err = tx.Put(lesson)
		}
	}
	if err != nil {
		return captured, err
	}

	if encounter := f.encounter; encounter.SessionID != "" {
		encounter.LessonID = captured.ID
		encounter.Folder = here.Dir
		encounter.Founded = !captured.Repeat
		if err := tx.NoteEncounter(encounter); err != nil {
			return captured, err
		}
	}

	reader := here.Audience(audience.Agent)
	signature := captured.Signature
	captured.Lesson = reader.Lesson(captured.Lesson)
	if len(captured.FixRecipe) > 0 {
		return captured, nil
	}

	same, err := db.List[*db.Lesson](&tx.Reader, db.Filter{Signature: signature, Newest: true, Limit: 50})
	same = audience.Filter(reader, same)
	if i := slices.IndexFunc(same, func(l *db.Lesson) bool {
		return len(l.FixRecipe) > 0
	}); i >= 0 && lesson.Evidence.OutputExcerpt != "" {
		captured.KnownFix = same[i]
	}
	return captured, err
}

func checkFailure(k *kernel.Kernel, f *Occurrence) error {
	if len(f.Log) > kernel.MaxEvidenceBytes {
		return fault.Invalidf("the log is larger than the limit of %d MiB: pass its end, for example through `tail -n 2000`",
			kernel.MaxEvidenceBytes>>20)
	}

	if f.read == nil {
		f.read = new(errorlog.Read(k.SecretsIn(k.Options.Dir), f.Log))
	}
	k.ReportRemoved(f.read.Removed)

	k.Redact(slices.Concat(f.texts(), lists.Pointers(f.Symptoms, f.Files, f.Tags, f.Targets),
		[]*string{&f.Command, &f.Signature, &f.Agent, &f.Type, &f.Project})...)
	f.Signature = visible.Shorten(f.Signature, 180)
	f.Symptoms = lists.Distinct(f.Symptoms)
	silent := f.Command != "" && f.ExitCode != nil && *f.ExitCode != 0
	if f.read.Excerpt == "" && f.Signature == "" && len(f.Symptoms) == 0 && !silent {
		return fault.Invalid("there is no error to capture: pipe the output in (with 2>&1), or give it as text")
	}
	if f.ID != "" && !strings.HasPrefix(f.ID, LessonPrefix+"_") {
		return fault.Invalidf("a lesson's id starts with %s_: add that, or leave the id out", LessonPrefix)
	}
	for _, target := range f.PromoteTo {
		if _, err := promotedType(target); err != nil {
			return err
		}
	}
	return kernel.FirstError(f.check(), kernel.CheckID("lesson's id", cmp.Or(f.ID, LessonPrefix)),
		kernel.OneOf("scope", cmp.Or(f.Scope, db.ScopeGlobal), db.Scopes()),
		kernel.OneOf("status", cmp.Or(f.Status, db.StatusCaptured), db.LessonStatuses()),
		kernel.AtMost("name", 200, f.Agent, f.Type), kernel.AtMost("symptom", 1000, f.Symptoms...),
		kernel.CheckLabels(f.Files,
			f.Tags, f.Targets, f.Symptoms))
}

// NewLesson makes a lesson that has no id and no place yet.
func NewLesson(f Occurrence) *db.Lesson {
	if f.read == nil {
		f.read = new(errorlog.Read(nil, f.Log))
	}

	l := &db.Lesson{
		Status: cmp.Or(f.Status, db.StatusCaptured), Scope: cmp.Or(f.Scope, db.ScopeGlobal),
		Agent: cmp.Or(f.Agent, kernel.UnknownAgent), FailureType: cmp.Or(f.Type, "coding-failure"),
		ErrorSignature: f.Signature, Symptoms: f.Symptoms[:min(len(f.Symptoms), MaxSymptoms)],
		Evidence: db.Evidence{
			Command:       visible.Shorten(f.Command, MaxLessonText),
			ExitCode:      f.ExitCode,
			OutputExcerpt: f.read.Excerpt,
		},
		PromoteTo: orDefault(f.PromoteTo, "rule"), Targets: orDefault(f.Targets, "all"), Occurrences: 1, Version: 1,
	}
	f.applyTo(l)
	if l.Log() == "" {
		l.ErrorSignature = fmt.Sprintf("%s failed without output", visible.Shorten(visible.FirstLine(f.Command), 120))
	}

	report := f.read.Report
	if f.read.Excerpt == "" {
		report = errorlog.Parse(l.Log()) // the symptoms or the title stand for the output
	}
	l.Signature = report.Signature()
	if len(l.Symptoms) == 0 && f.read.Excerpt != "" {
		l.Symptoms = report.Symptoms(4)
	}
	l.ErrorSignature = cmp.Or(l.ErrorSignature, errorCode(report.Headline()), report.Headline())
	l.Tags = lists.Distinct(f.Tags)
	if len(l.Tags) == 0 {
		l.Tags = []string{l.FailureType}
		if !strings.Contains(l.ErrorSignature, " ") {
			l.Tags = lists.Distinct(l.Tags, []string{strings.ToLower(l.ErrorSignature)})
		}
	}
	return l
}

func orDefault(list []string, fallback string) []string {
	list = lists.Distinct(list)
	if len(list) == 0 {
		return []string{fallback}
	}
	return list
}

// errorCode returns the first word of a line that names a kind of error, such as ENOENT or TS2322, or "".
func errorCode(line string) string {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}) {
		switch word {
		case "MODULE_NOT_FOUND", "ReferenceError", "TypeError", "SyntaxError",
			"EACCES", "EADDRINUSE", "EADDRNOTAVAIL", "EAI_AGAIN", "EBADENGINE", "EBUSY", "ECONNREFUSED", "ECONNRESET",
			"EEXIST",
			"EHOSTUNREACH", "EINTEGRITY", "EINVAL", "EISDIR", "ELIFECYCLE", "EMFILE", "ENOENT", "ENOMEM", "ENOSPC",
			"ENOTDIR",
			"ENOTEMPTY", "ENOTFOUND", "EPERM", "EPIPE", "ERESOLVE", "EROFS", "ETARGET", "ETIMEDOUT", "EXDEV":
			return word
		}

		prefix := strings.TrimRight(word, "0123456789")
		if digits := len(word) - len(prefix); (prefix == "TS" && digits >= 4) || (prefix == "E" && digits >= 3) ||
			(strings.HasPrefix(word, "ERR_") && word == strings.ToUpper(word)) {
			return word
		}
	}
	return ""
}

// place says where a lesson happened.
func place(l *db.Lesson, f Occurrence, here kernel.Workspace) {
	l.Files = here.Paths(f.Files)
	l.Evidence.FilesTouched = l.Files
	l.Evidence.Cwd = here.Dir

	switch {
	case here.Project != nil:
		l.ProjectID = here.Project.ID
		l.Project = here.Project.Name
	case f.Project != "":
		l.Project = f.Project
		l.Evidence.Cwd = "" // the folder would bind it to the wrong project later
	default:
		l.Project = filepath.Base(here.Dir)
	}
}

// KnownLesson returns the lesson that a new one repeats, or nil.
func KnownLesson(r *db.Reader, l *db.Lesson, f Occurrence) (*db.Lesson, error) {
	if f.AllowDuplicate {
		return nil, nil
	}
	if f.encounter.Mistake != "" {
		known, err := r.LessonOfMistake(f.encounter.Mistake, l.ProjectID, l.Evidence.Cwd)
		if known != nil || err != nil {
			return known, err
		}
	}

	filter := db.Filter{Signature: l.Signature, Newest: true}
	if f.Signature != "" {
		filter = db.Filter{ErrorSignature: f.Signature, Newest: true}
	} else if l.Signature == "" {
		return nil, nil
	}
	candidates, err := db.List[*db.Lesson](r, filter)
	if err != nil {
		return nil, err
	}

	// A lesson that came from another machine has only the error's own lines.
	if f.Signature == "" && l.Evidence.OutputExcerpt != "" {
		received, err := receivedLessons(r, l)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, received...)
	}

	for _, known := range candidates {
		sameProject := known.ProjectID == l.ProjectID
		if known.ProjectID == "" {
			// Two folders that are both here and have one name are two projects.
			theirs := known.Evidence.Cwd
			ours := l.Evidence.Cwd
			apart := fspath.IsFolder(theirs) && fspath.IsFolder(ours) && !fspath.Within(theirs, ours) &&
				!fspath.Within(ours, theirs)
			sameProject = strings.EqualFold(known.Project, l.Project) && !apart
		}

		if sameProject && slices.EqualFunc(strings.Fields(known.Evidence.Command), strings.Fields(l.Evidence.Command),
			strings.EqualFold) {
			return known, nil
		}
	}
	return nil, nil
}

// receivedLessons returns the lessons that hold nothing but the error lines of this one's output.
func receivedLessons(r *db.Reader, l *db.Lesson) ([]*db.Lesson, error) {
	sent := audience.Audience{Circle: audience.PersonalRemote}.Lesson(l)
	if sent.Signature == l.Signature || sent.Signature == "" {
		return nil, nil
	}

	lessons, err := db.List[*db.Lesson](r, db.Filter{Signature: sent.Signature, Newest: true})
	return slices.DeleteFunc(lessons, func(other *db.Lesson) bool {
		showsNoError := other.Log() == audience.FailedLine(other.Evidence.Command)
		return !showsNoError && errorlog.Parse(other.Log()).ErrorLines() != other.Log()
	}), err
}

// recur counts one more occurrence of a known lesson. Only new knowledge makes a new version.
func recur(k *kernel.Kernel, tx *db.Tx, known, latest *db.Lesson, f Occurrence) error {
	known.Occurrences = max(known.Occurrences, 1) + 1
	known.LastSeenAt = max(known.LastSeenAt, cmp.Or(f.encounter.At, tx.Now()))
	known.UpdatedAt = tx.Now()
	known.Agent = cmp.Or(f.Agent, known.Agent)
	known.ProjectID = latest.ProjectID
	latest.Evidence.OutputExcerpt = cmp.Or(latest.Evidence.OutputExcerpt, known.Evidence.OutputExcerpt)
	known.Files = lists.Distinct(db.NamedFiles(known), latest.Files)
	known.Evidence = latest.Evidence
	known.Tags = lists.Distinct(known.Tags, f.Tags)
	known.Targets = lists.Distinct(known.Targets, f.Targets)
	known.PromoteTo = lists.Distinct(known.PromoteTo, f.PromoteTo)

	// Lines of the log differ in their times and numbers, so only symptoms that were told are added.
	if symptoms := lists.Distinct(known.Symptoms, f.Symptoms); len(symptoms) > 0 {
		known.Symptoms = symptoms[:min(len(symptoms), MaxSymptoms)]
	} else {
		known.Symptoms = latest.Symptoms
	}

	if known.Status == db.StatusArchived {
		known.Status = db.StatusCaptured
	}

	if f.Rule != "" && known.PreventionRule != "" && f.Rule != known.PreventionRule {
		k.Notify(fmt.Sprintf("The lesson keeps its earlier rule. To change it, run `agent-kernel failure resolve %s --rule TEXT`.",
			known.ID))
		f.Rule = ""
	}

	if !f.applyTo(known) {
		return tx.Put(known)
	}
	known.Version = max(known.Version, 1) + 1
	return kernel.Revise(tx, "resolve", known, "")
}
