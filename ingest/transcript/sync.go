package transcript

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// SyncedHosts lists the agents whose transcripts are found by default.
func SyncedHosts() []string { return Hosts() }

// SyncRequest says which transcripts to turn into episodes. By default it is all that the agents' folders hold.
type SyncRequest struct {
	Agent string
	// Path names one transcript, and Session one of OpenCode's. Its subagents' come with it.
	Path, Session string
	// Limit is the most transcripts to read. Unchanged ones do not count.
	Limit    int
	DryRun   bool
	Progress func(done, total int)
}

// ForOneSession reports whether this is the request that a hook makes when a session ends.
func (r SyncRequest) ForOneSession() bool { return r.Path != "" || r.Session != "" }

// SyncReport counts what a sync did, or would do. Each scanned transcript is saved or skipped.
type SyncReport struct {
	OK      bool `json:"ok"`
	DryRun  bool `json:"dryRun"`
	Scanned int  `json:"scanned"`
	Saved   int  `json:"saved"`
	Skipped int  `json:"skipped"`
	// Updated counts the saved episodes that existed before.
	Updated int `json:"updated"`
	// Excluded and Failed count among the skipped.
	Excluded int `json:"excluded"`
	Failed   int `json:"failed"`
	// Removed counts the episodes that were excluded later, or were second copies.
	Removed         int `json:"removed"`
	UnknownRecords  int `json:"unknownRecords"`
	UnreadableLines int `json:"unreadableLines"`
	// Episodes holds the ids of the saved ones.
	Episodes []string `json:"episodes"`
}

// transcriptSync is one run of Sync.
type transcriptSync struct {
	*kernel.Kernel
	request SyncRequest
	report  SyncReport
	markers []string
	// read counts the transcripts that were opened.
	read int
	// imported and forgotten hold, by file, the ids of the episodes that the npm tool made of it.
	imported, forgotten map[string][]string
	// excluded holds the sessions that were found to be so in this run, which a dry run does not store.
	excluded   map[string]bool
	erased     []string
	workspaces map[string]kernel.Workspace
	anyUnbound bool
	redactions []string
}

// Sync keeps one episode for each transcript. Each is saved in a
// transaction of its own, with how far it was read, so runs may overlap or be interrupted.
func Sync(ctx context.Context, k *kernel.Kernel, request SyncRequest) (SyncReport, error) {
	s := &transcriptSync{
		Kernel:     k,
		request:    request,
		report:     SyncReport{DryRun: request.DryRun, Episodes: []string{}},
		excluded:   map[string]bool{},
		workspaces: map[string]kernel.Workspace{},
	}

	err := s.run(ctx)
	if !request.DryRun {
		k.ReportRemoved(s.redactions)
		err = kernel.FirstError(err, backup.ReplaceBackupsOf(ctx, k, db.KindEpisode, s.erased))
	}

	s.report.Skipped = s.report.Scanned - s.report.Saved
	s.report.OK = err == nil && s.report.Failed == 0
	return s.report, err
}

func (s *transcriptSync) run(ctx context.Context) (err error) {
	if s.request.ForOneSession() && !s.request.DryRun {
		session.PruneIfDue(ctx, s.Kernel)
	}

	var sources struct{ Sources []Folder }
	var settings struct{ EpisodicMemory struct{ Enabled *bool } }
	if err := s.Store.View(ctx, func(r *db.Reader) (err error) {
		s.markers, err = session.ExclusionMarkers(r)
		if err == nil {
			s.imported, err = importedByFile(r, false)
		}
		return kernel.FirstError(err, kernel.ReadConfig(r, db.ConfigEpisodeSources, &sources),
			kernel.ReadConfig(r, db.ConfigSettings, &settings))
	}); err != nil {
		return err
	}

	if enabled := settings.EpisodicMemory.Enabled; enabled != nil && !*enabled && s.request.ForOneSession() {
		s.Notify("The imported settings switch episodic memory off, so single sessions are not saved. A plain `agent-kernel episode sync` still works.")
		return nil
	}

	queue, err := s.find(ctx, sources.Sources)
	if err != nil {
		return err
	}

	seen := map[string]bool{}
	for i := 0; i < len(queue) && (s.request.Limit == 0 || s.read < s.request.Limit); i++ {
		source := queue[i]
		if seen[source.Name()] {
			continue
		}

		seen[source.Name()] = true
		s.report.Scanned++
		facts, err := s.sync(ctx, source)
		if err != nil {
			return err
		}
		if err := s.learn(ctx, source, facts); err != nil {
			return err
		}
		if s.request.Path != "" {
			queue = append(queue, s.findIn(ctx, Subagents(source, facts))...)
		}
		if s.request.Progress != nil {
			s.request.Progress(i+1, len(queue))
		}
	}

	return s.tidy(ctx)
}

// find lists the transcripts that the request means.
func (s *transcriptSync) find(ctx context.Context, imported []Folder) ([]Source, error) {
	home, err := os.UserHomeDir()
	if err != nil && s.request.Path == "" {
		return nil, fmt.Errorf("find the agents' folders: %w", err)
	}

	folders := DefaultFolders(home, os.Getenv)
	for _, folder := range imported {
		if rest, found := strings.CutPrefix(folder.Path, "~/"); found {
			folder.Path = filepath.Join(home, rest)
		}
		folder.Agent = hostCalled(folder.Agent)
		if filepath.IsAbs(folder.Path) {
			folders = append(folders, folder)
		}
	}

	agent := hostCalled(s.request.Agent)
	if s.request.Session != "" && s.request.Path == "" {
		if agent != "" && agent != OpenCode {
			return nil, fault.Invalid("only OpenCode's sessions are found by id: give the transcript's path instead")
		}
		agent = OpenCode
	}

	if agent != "" {
		var agents []string
		for _, folder := range folders {
			agents = append(agents, folder.Agent)
		}
		if err := kernel.OneOf("agent", agent, lists.Distinct(agents)); err != nil {
			return nil, err
		}
		folders = slices.DeleteFunc(folders, func(f Folder) bool { return f.Agent != agent })
	}

	if agent == Copilot && s.request.Path != "" {
		awaitCopilotsLog(ctx, s.Options.Absolute(s.request.Path))
	}

	var sources []Source
	if s.request.Path == "" {
		sources = s.findIn(ctx, folders)
	} else if sources, err = At(ctx, agent, s.Options.Absolute(s.request.Path), s.request.Session); err != nil {
		return nil, fmt.Errorf("read the transcript: %w", err)
	}

	if s.request.Session != "" && len(sources) == 0 {
		return nil, fault.Invalidf("OpenCode has no session %q: `opencode session list` shows the ids",
			visible.Shorten(s.request.Session, 60))
	}
	return sources, nil
}

func (s *transcriptSync) findIn(ctx context.Context, folders []Folder) (sources []Source) {
	for _, folder := range folders {
		found, err := folder.Find(ctx, s.request.Session)
		sources = append(sources, found...)
		if err != nil {
			s.report.Scanned++
			s.fail(err)
		}
	}
	return sources
}

// fail reports a transcript that cannot be read. The others still are.
func (s *transcriptSync) fail(err error) {
	s.report.Failed++
	s.Notify(fmt.Sprintf("Could not read %v", err))
}

// hostCalled spells an agent's name as synced episodes do.
func hostCalled(name string) string {
	name = kernel.AgentID(name)
	switch name {
	case "claude-code":
		return Claude
	case "openai-codex":
		return Codex
	case "gemini-cli":
		return Gemini
	case "open-code":
		return OpenCode
	}

	return name
}

func importedByFile(r *db.Reader, forgotten bool) (map[string][]string, error) {
	episodes, err := r.ImportedEpisodes(forgotten)
	byFile := map[string][]string{}
	for _, e := range episodes {
		if filepath.IsAbs(e.SourcePath) {
			path := plainPath(fspath.Real(e.SourcePath))
			byFile[path] = append(byFile[path], e.ID)
		}
	}
	return byFile, err
}

// tidy removes the npm tool's other copies of the transcripts that were read, now
// or before those were imported, and looks for the projects of the episodes that have none.
func (s *transcriptSync) tidy(ctx context.Context) error {
	if (len(s.imported) == 0 && !s.anyUnbound) || s.request.DryRun {
		return nil
	}
	return s.Write(ctx, func(tx *db.Tx) error {
		for path, ids := range s.imported {
			row, err := tx.Transcript(path)
			if err != nil {
				return err
			}
			for _, id := range ids {
				if err := s.dropCopy(tx, row, id); err != nil {
					return err
				}
			}
		}

		if !s.anyUnbound {
			return nil
		}
		_, _, err := s.BindLoose(tx)
		return err
	})
}

func (s *transcriptSync) dropCopy(tx *db.Tx, row db.Transcript, id string) error {
	if row.Source == "" || id == row.EpisodeID {
		return nil
	}
	if row.Excluded {
		return s.erase(tx, id)
	}

	present, err := tx.Has(db.KindEpisode, id)
	replaced, err2 := tx.Has(db.KindEpisode, row.EpisodeID)
	forgotten, err3 := tx.Forgotten(db.KindEpisode, row.EpisodeID)
	if err := kernel.FirstError(err, err2, err3); err != nil || !present || (!replaced && !forgotten) {
		return err
	}

	s.report.Removed++
	return kernel.FirstError(tx.Forget(db.KindEpisode, id),
		kernel.Audit(tx, "forget", &db.Episode{ID: id}, "a copy of "+row.EpisodeID))
}

func (s *transcriptSync) erase(tx *db.Tx, id string) error {
	existed, err := tx.Erase(db.KindEpisode, id)
	if err != nil || !existed {
		return err
	}
	s.report.Removed = s.report.Removed + 1
	s.erased = append(s.erased, id)
	return kernel.Audit(tx, "exclude", &db.Episode{ID: id}, "")
}
