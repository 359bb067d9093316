package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/transcript"
	"agent-kernel/internal/visible"
)

// TranscriptHosts lists the agents whose transcripts are found by default.
func TranscriptHosts() []string { return transcript.Hosts() }

// TranscriptRequest says which transcripts to turn into episodes. By default it is all that the agents' folders hold.
type TranscriptRequest struct {
	Agent string
	// Path names one transcript, and Session one of OpenCode's. Its subagents' come with it.
	Path, Session string
	// Limit is the most transcripts to read. Unchanged ones do not count.
	Limit    int
	DryRun   bool
	Progress func(done, total int)
}

// ForOneSession reports whether this is the request that a hook makes when a session ends.
func (r TranscriptRequest) ForOneSession() bool { return r.Path != "" || r.Session != "" }

// TranscriptReport counts what a sync did, or would do. Each scanned transcript is saved or skipped.
type TranscriptReport struct {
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

// transcriptSync is one run of SyncTranscripts.
type transcriptSync struct {
	*Kernel
	request TranscriptRequest
	report  TranscriptReport
	markers []string
	// read counts the transcripts that were opened.
	read int
	// imported and forgotten hold, by file, the ids of the episodes that the npm tool made of it.
	imported, forgotten map[string][]string
	// excluded holds the sessions that were found to be so in this run, which a dry run does not store.
	excluded   map[string]bool
	erased     []string
	workspaces map[string]Workspace
	anyUnbound bool
	redactions []string
}

// SyncTranscripts keeps one episode for each transcript. Each is saved in a
// transaction of its own, with how far it was read, so runs may overlap or be interrupted.
func (k *Kernel) SyncTranscripts(ctx context.Context, request TranscriptRequest) (TranscriptReport, error) {
	s := &transcriptSync{Kernel: k, request: request, report: TranscriptReport{DryRun: request.DryRun, Episodes: []string{}},
		excluded: map[string]bool{}, workspaces: map[string]Workspace{}}
	err := s.run(ctx)
	if !request.DryRun {
		k.reportRemoved(s.redactions)
		err = firstError(err, k.replaceBackupsOf(ctx, db.KindEpisode, s.erased))
	}
	s.report.Skipped, s.report.OK = s.report.Scanned-s.report.Saved, err == nil && s.report.Failed == 0
	return s.report, err
}

func (s *transcriptSync) run(ctx context.Context) (err error) {
	if s.request.ForOneSession() && !s.request.DryRun {
		s.pruneIfDue(ctx)
	}
	var sources struct{ Sources []transcript.Folder }
	var settings struct{ EpisodicMemory struct{ Enabled *bool } }
	if err := s.store.View(ctx, func(r *db.Reader) (err error) {
		if s.markers, err = exclusionMarkers(r); err == nil {
			s.imported, err = importedByFile(r, false)
		}
		return firstError(err, readConfig(r, db.ConfigEpisodeSources, &sources), readConfig(r, db.ConfigSettings, &settings))
	}); err != nil {
		return err
	}
	if enabled := settings.EpisodicMemory.Enabled; enabled != nil && !*enabled && s.request.ForOneSession() {
		s.notify("The imported settings switch episodic memory off, so single sessions are not saved. A plain `agent-kernel episode sync` still works.")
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
		if s.request.Path != "" {
			queue = append(queue, s.findIn(ctx, transcript.Subagents(source, facts))...)
		}
		if s.request.Progress != nil {
			s.request.Progress(i+1, len(queue))
		}
	}
	return s.tidy(ctx)
}

// find lists the transcripts that the request means.
func (s *transcriptSync) find(ctx context.Context, imported []transcript.Folder) ([]transcript.Source, error) {
	home, err := os.UserHomeDir()
	if err != nil && s.request.Path == "" {
		return nil, fmt.Errorf("find the agents' folders: %w", err)
	}
	folders := transcript.DefaultFolders(home, os.Getenv)
	for _, folder := range imported {
		if rest, found := strings.CutPrefix(folder.Path, "~/"); found {
			folder.Path = filepath.Join(home, rest)
		}
		if folder.Agent = hostCalled(folder.Agent); filepath.IsAbs(folder.Path) {
			folders = append(folders, folder)
		}
	}
	agent := hostCalled(s.request.Agent)
	if s.request.Session != "" && s.request.Path == "" {
		if agent != "" && agent != transcript.OpenCode {
			return nil, errors.New("only OpenCode's sessions are found by id: give the transcript's path instead")
		}
		agent = transcript.OpenCode
	}
	if agent != "" {
		var agents []string
		for _, folder := range folders {
			agents = append(agents, folder.Agent)
		}
		if err := oneOf("agent", agent, union(agents)); err != nil {
			return nil, err
		}
		folders = slices.DeleteFunc(folders, func(f transcript.Folder) bool { return f.Agent != agent })
	}
	var sources []transcript.Source
	if s.request.Path == "" {
		sources = s.findIn(ctx, folders)
	} else if sources, err = transcript.At(ctx, agent, s.options.absolute(s.request.Path), s.request.Session); err != nil {
		return nil, fmt.Errorf("read the transcript: %w", err)
	}
	if s.request.Session != "" && len(sources) == 0 {
		return nil, fmt.Errorf("OpenCode has no session %q: `opencode session list` shows the ids", visible.Shorten(s.request.Session, 60))
	}
	return sources, nil
}

func (s *transcriptSync) findIn(ctx context.Context, folders []transcript.Folder) (sources []transcript.Source) {
	for _, folder := range folders {
		found, err := folder.Find(ctx, s.request.Session)
		if sources = append(sources, found...); err != nil {
			s.report.Scanned++
			s.fail(err)
		}
	}
	return sources
}

// fail reports a transcript that cannot be read. The others still are.
func (s *transcriptSync) fail(err error) {
	s.report.Failed++
	s.notify(fmt.Sprintf("Could not read %v", err))
}

// hostCalled spells an agent's name as synced episodes do.
func hostCalled(name string) string {
	switch name = agentID(name); name {
	case "claude-code":
		return transcript.Claude
	case "openai-codex":
		return transcript.Codex
	case "gemini-cli":
		return transcript.Gemini
	case "open-code":
		return transcript.OpenCode
	}
	return name
}

func importedByFile(r *db.Reader, forgotten bool) (map[string][]string, error) {
	episodes, err := r.ImportedEpisodes(forgotten)
	byFile := map[string][]string{}
	for _, e := range episodes {
		if filepath.IsAbs(e.SourcePath) {
			path := realPath(e.SourcePath)
			byFile[path] = append(byFile[path], e.ID)
		}
	}
	return byFile, err
}

// tidy removes the npm tool's other copies of the transcripts that were read, now
// or before those were imported, and looks for the projects of the episodes that have none.
func (s *transcriptSync) tidy(ctx context.Context) error {
	if len(s.imported) == 0 && !s.anyUnbound || s.request.DryRun {
		return nil
	}
	return s.write(ctx, func(tx *db.Tx) error {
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
		_, _, err := s.bindLoose(tx)
		return err
	})
}

func (s *transcriptSync) dropCopy(tx *db.Tx, row db.Transcript, id string) error {
	if row.Source == "" || id == row.EpisodeID {
		return nil
	} else if row.Excluded {
		return s.erase(tx, id)
	}
	present, err := tx.Has(db.KindEpisode, id)
	replaced, err2 := tx.Has(db.KindEpisode, row.EpisodeID)
	forgotten, err3 := tx.Forgotten(db.KindEpisode, row.EpisodeID)
	if err := firstError(err, err2, err3); err != nil || !present || !replaced && !forgotten {
		return err
	}
	s.report.Removed++
	return firstError(tx.Forget(db.KindEpisode, id), audit(tx, "forget", &db.Episode{ID: id}, "a copy of "+row.EpisodeID))
}

func (s *transcriptSync) erase(tx *db.Tx, id string) error {
	existed, err := tx.Erase(db.KindEpisode, id)
	if err != nil || !existed {
		return err
	}
	s.report.Removed, s.erased = s.report.Removed+1, append(s.erased, id)
	return audit(tx, "exclude", &db.Episode{ID: id}, "")
}
