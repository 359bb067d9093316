package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// ExclusionMarker keeps any text that holds it from being saved as an episode.
const ExclusionMarker = "<INSTRUCTIONS-TO-EPISODIC-MEMORY>DO NOT INDEX THIS CHAT</INSTRUCTIONS-TO-EPISODIC-MEMORY>"

// ErrExcluded is the answer to an episode that asks not to be saved.
var ErrExcluded = fault.Invalid("the text holds the exclusion marker")

// Account is the story of a conversation or a piece of work.
type Account struct {
	Text, Title, Summary, Agent string
	// Project is an id, name or folder. The default is the working folder.
	Project     string
	Tags, Files []string
}

// AddedEpisode is the episode that holds an account's text.
type AddedEpisode struct {
	*db.Episode
	Repeat bool `json:"repeat"`
}

// AddEpisode saves an account. The same text again is the same episode, which gains its tags and files.
func AddEpisode(ctx context.Context, k *kernel.Kernel, a Account) (added AddedEpisode, err error) {
	if len(a.Text) > kernel.MaxEvidenceBytes {
		return added, fault.Invalidf("the text is larger than the limit of %d MiB: split it",
			kernel.MaxEvidenceBytes>>20)
	}

	markers, err := kernel.View(ctx, k, ExclusionMarkers)
	if err != nil {
		return added, err
	}

	for _, text := range []string{a.Text, a.Title, a.Summary} {
		if slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(text, marker) }) {
			return added, ErrExcluded
		}
	}

	k.Redact(append(lists.Pointers(a.Tags, a.Files), &a.Text, &a.Title, &a.Summary, &a.Agent, &a.Project)...)
	a.Text = cmp.Or(a.Text, a.Summary)
	if a.Text == "" {
		return added, fault.Invalid("the episode is empty: give its text, or pipe it in")
	}
	if err := kernel.FirstError(kernel.AtMost("title", 1000, a.Title), kernel.AtMost("summary", 20_000, a.Summary),
		kernel.AtMost("agent's name", 200, a.Agent), kernel.CheckLabels(a.Tags, a.Files)); err != nil {
		return added, err
	}

	hash := kernel.Digest("\n" + a.Text)
	episode := &db.Episode{
		ID:         "episode_" + hash[:16],
		Title:      cmp.Or(a.Title, strings.TrimSuffix(visible.Shorten(visible.FirstLine(a.Text), 90), "…")),
		Summary:    a.Summary,
		Agent:      cmp.Or(a.Agent, "manual"),
		Project:    a.Project,
		SourceHash: hash,
		Text:       a.Text,
		Tags:       lists.Distinct(a.Tags),
		Version:    1,
	}

	err = k.WriteFor(ctx, a.Project, false, func(tx *db.Tx, here kernel.Workspace) error {
		if err := kernel.MayCapture(&tx.Reader, episode.Agent); err != nil {
			return err
		}

		tx.Actor = episode.Agent
		if here.Project != nil {
			episode.ProjectID = here.Project.ID
			episode.Project = here.Project.Name
		}

		episode.Files = here.Paths(a.Files)
		episode.CreatedAt = tx.Now()
		episode.UpdatedAt = tx.Now()
		known, err := db.Get[*db.Episode](&tx.Reader, episode.ID)
		if err == nil && known.ProjectID != "" && episode.ProjectID != "" && known.ProjectID != episode.ProjectID {
			episode.ID = "episode_" + kernel.Digest(episode.ProjectID + "\n" + a.Text)[:16] // each project has its own
			known, err = db.Get[*db.Episode](&tx.Reader, episode.ID)
		}

		added = (AddedEpisode{Episode: cmp.Or(known, episode), Repeat: known != nil})
		if errors.Is(err, db.ErrNotFound) {
			return tx.Put(episode)
		}
		if err != nil {
			return err
		}
		return retell(tx, known, episode, a)
	})

	return added, err
}

// retell adds to a known episode what a second account of it gives.
func retell(tx *db.Tx, known, again *db.Episode, a Account) error {
	before := *known
	known.Title = cmp.Or(a.Title, known.Title)
	known.Summary = cmp.Or(a.Summary, known.Summary)
	known.Tags = lists.Distinct(known.Tags, again.Tags)
	known.Files = lists.Distinct(known.Files, again.Files)
	if known.Project == "" && known.ProjectID == "" {
		known.Project = again.Project
		known.ProjectID = again.ProjectID
	}

	if known.Title == before.Title && known.Summary == before.Summary && known.Project == before.Project &&
		slices.Equal(known.Tags, before.Tags) && slices.Equal(known.Files, before.Files) {
		return nil
	}

	known.Version = max(known.Version, 1) + 1
	known.UpdatedAt = tx.Now()
	return tx.Revise(known, "edit")
}

// ExclusionMarkers returns the standard marker, and the one from imported settings.
func ExclusionMarkers(r *db.Reader) ([]string, error) {
	var settings struct {
		EpisodicMemory struct{ ExclusionMarker string }
	}
	config, err := db.Get[*db.Config](r, db.ConfigSettings)
	if err == nil {
		_ = json.Unmarshal(config.Body, &settings) // settings of another shape name no marker
	} else if !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}

	return lists.Distinct([]string{ExclusionMarker, settings.EpisodicMemory.ExclusionMarker}), nil
}

// Episodes lists episodes without their text, the newest first.
func Episodes(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]*db.Episode, error) {
	return kernel.List[*db.Episode](ctx, k, which, true)
}

// Episode returns an episode with all its text.
func Episode(ctx context.Context, k *kernel.Kernel, id string) (*db.Episode, error) {
	episode, err := kernel.View(ctx, k, func(r *db.Reader) (*db.Episode, error) {
		return kernel.Find[*db.Episode](r, id)
	})
	if err != nil {
		return nil, err
	}
	return kernel.OneShownToCaller(ctx, k, episode)
}

// ForgetEpisode removes an episode.
func ForgetEpisode(ctx context.Context, k *kernel.Kernel, id string) (*db.Episode, error) {
	return kernel.Forget[*db.Episode](ctx, k, id)
}

// CountEpisodes counts the episodes.
type EpisodeStats struct {
	Episodes int `json:"episodes"`
	// Archive is the file that holds them.
	Archive   string         `json:"archive"`
	ByAgent   map[string]int `json:"byAgent"`
	ByProject map[string]int `json:"byProject"`
	UpdatedAt db.Time        `json:"updatedAt"`
}

// CountEpisodes counts the episodes by agent and by project.
func CountEpisodes(ctx context.Context, k *kernel.Kernel) (EpisodeStats, error) {
	stats := EpisodeStats{Archive: k.Store.Path(), ByAgent: map[string]int{}, ByProject: map[string]int{}}
	totals, err := kernel.View(ctx, k, (*db.Reader).EpisodeTotals)
	for _, t := range totals {
		stats.Episodes += t.Episodes
		stats.ByAgent[cmp.Or(t.Agent, "unknown")] += t.Episodes
		stats.ByProject[cmp.Or(t.Project, "unknown")] += t.Episodes
		stats.UpdatedAt = max(stats.UpdatedAt, t.UpdatedAt)
	}
	return stats, err
}
