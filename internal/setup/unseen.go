package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/setup/install"
	"agent-kernel/internal/text/visible"
)

// These keep the search quick however many logs a host has, and however long they are.
const (
	recentLogAge  = 14 * 24 * time.Hour
	maxLogsRead   = 10
	logsTimeLimit = 3 * time.Second
)

// unseenSearch compares a host's own logs with what the hooks have recorded. It finds hooks that are off for a reason
// that no file shows, such as a flag or a policy from a server.
type unseenSearch struct {
	options kernel.Options
	host    host.Name
	// project is the only folder that the hooks serve, or "".
	project string
	// since is when the hooks were installed or last known to work. Sessions that started before it do not count.
	since time.Time
	// store is nil if there is none yet.
	store *db.Reader
}

// unseenSessions describes the host's latest sessions if no hook saw them, and returns "" otherwise.
// A read-only host raises no alarm. Nor does a store that cannot be read: the doctor has its own check of that.
func unseenSessions(ctx context.Context, options kernel.Options, in *install.Installer, status HookStatus) string {
	// The file's last change is no earlier than the install.
	hookFile, err := os.Stat(status.Path)
	if err != nil || !in.UsesStore(status.Hooks[0].Command) {
		return ""
	}

	search := unseenSearch{options: options, host: status.Host, project: in.Project, since: hookFile.ModTime()}
	search.skipUntil(options.Clock().Add(-recentLogAge))

	ctx, cancel := context.WithTimeout(ctx, logsTimeLimit)
	defer cancel()

	unseen, err := search.run(ctx, in.Home)
	if err != nil || len(unseen) == 0 {
		return ""
	}
	return describeUnseen(status.Host, unseen)
}

func (s *unseenSearch) skipUntil(moment time.Time) {
	if moment.After(s.since) {
		s.since = moment
	}
}

func (s *unseenSearch) run(ctx context.Context, home string) ([]transcript.Facts, error) {
	logs := s.recentLogs(ctx, home)
	if len(logs) == 0 {
		return nil, nil
	}
	if !fspath.Exists(filepath.Join(s.options.Home, db.FileName)) {
		return s.unseenAmong(ctx, logs, []string{session.ExclusionMarker})
	}

	options := s.options
	options.Upgrade = nil // a report changes nothing
	k, err := kernel.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer k.Close()

	return kernel.View(ctx, k, func(r *db.Reader) ([]transcript.Facts, error) {
		s.store = r
		return s.unseenByStore(ctx, logs)
	})
}

// recentLogs lists the host's logs that have changed since the install, the latest first.
func (s *unseenSearch) recentLogs(ctx context.Context, home string) (logs []transcript.Source) {
	for _, folder := range transcript.DefaultFolders(home, os.Getenv) {
		if folder.Agent == string(s.host) {
			found, _ := folder.Find(ctx, "") // those that could be listed will do
			logs = append(logs, found...)
		}
	}

	logs = slices.DeleteFunc(logs, func(log transcript.Source) bool { return log.Modified.Before(s.since) })
	slices.SortFunc(logs, func(a, b transcript.Source) int { return b.Modified.Compare(a.Modified) })
	return logs
}

// unseenByStore narrows the logs by what the store knows, so that with working hooks hardly any is read.
func (s *unseenSearch) unseenByStore(ctx context.Context, logs []transcript.Source) ([]transcript.Facts, error) {
	markers, err := session.ExclusionMarkers(s.store)
	if err != nil {
		return nil, err
	}

	lastSession, lastSeen, err := session.LastSeen(s.store, s.host, s.serves)
	if err != nil {
		return nil, err
	}
	s.skipUntil(lastSeen)
	if lastSession != "" {
		logs = slices.DeleteFunc(logs, func(log transcript.Source) bool { return isNamedFor(log, lastSession) })
	}

	return s.unseenAmong(ctx, logs, markers)
}

// isNamedFor reports whether a log's name ends in a session's id. Copilot names the log's folder instead.
func isNamedFor(log transcript.Source, hostSession string) bool {
	return strings.HasSuffix(strings.TrimSuffix(log.Name(), ".jsonl"), hostSession) ||
		filepath.Base(filepath.Dir(log.Path)) == hostSession
}

// serves reports whether the hooks are meant to run in a folder. A session elsewhere says nothing about them, seen or
// not: hosts load and trust a project's hooks folder by folder.
func (s *unseenSearch) serves(folder string) bool {
	return s.project == "" || (folder != "" && fspath.Within(s.project, fspath.Real(folder)))
}

// unseenAmong returns the sessions that started after the last one that a hook saw.
func (s *unseenSearch) unseenAmong(
	ctx context.Context,
	logs []transcript.Source,
	markers []string,
) (unseen []transcript.Facts, err error) {
	for _, log := range logs[:min(len(logs), maxLogsRead)] {
		if log.Modified.Before(s.since) {
			break
		}
		conversation, err := transcript.Read(ctx, log, transcript.Earlier{}, markers)
		if err != nil || conversation.Session == "" || conversation.Parent != "" || !s.serves(conversation.Folder) {
			continue
		}

		seen, err := s.wasSeen(conversation.Session)
		if err != nil {
			return nil, err
		}
		if seen {
			s.skipUntil(time.UnixMilli(conversation.Started))
			continue
		}

		counts, err := s.counts(log, conversation)
		if err != nil {
			return nil, err
		}
		if counts {
			unseen = append(unseen, conversation.Facts)
		}
	}

	return slices.DeleteFunc(unseen, func(f transcript.Facts) bool { return f.Started <= s.since.UnixMilli() }), nil
}

func (s *unseenSearch) wasSeen(hostSession string) (bool, error) {
	id := session.RecordedSessionID(string(s.host), hostSession)
	if hasJournal := session.HasJournal(s.options.Home, id); hasJournal || s.store == nil {
		return hasJournal, nil
	}
	return session.WasSeen(s.store, id)
}

// counts reports whether the hooks should have recorded a conversation, and the user has not asked to be rid of it.
func (s *unseenSearch) counts(log transcript.Source, conversation *transcript.Conversation) (bool, error) {
	hasPrompt := conversation.Title != ""
	if !hasPrompt || conversation.Excluded {
		return false, nil
	}
	if s.store == nil {
		return true, nil
	}

	synced, err := s.store.Transcript(log.Name())
	if err != nil || synced.Excluded {
		return false, err
	}
	forgotten, err := s.store.Forgotten(db.KindEpisode, synced.EpisodeID)
	return !forgotten, err
}

func describeUnseen(h host.Name, unseen []transcript.Facts) string {
	latest := slices.MaxFunc(unseen, func(a, b transcript.Facts) int { return cmp.Compare(a.Started, b.Started) })
	text := fmt.Sprintf("no hook saw %s's latest session, started %s", h,
		time.UnixMilli(latest.Started).Format(time.DateTime))
	if latest.Folder != "" {
		text += " in " + visible.Shorten(visible.Text(latest.Folder), 200)
	}
	if len(unseen) > 1 {
		text += fmt.Sprintf(", nor %d before it", len(unseen)-1)
	}
	return text + ": check there how it is started and what it trusts; the next session that a hook sees clears this"
}
