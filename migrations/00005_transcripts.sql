-- +goose Up

-- How far each of the agents' transcripts has been read: see db.Transcript.
-- episode_id is no foreign key, because the row outlives a forgotten episode.
CREATE TABLE transcripts (
    source     TEXT PRIMARY KEY,
    stamp      TEXT NOT NULL,
    episode_id TEXT NOT NULL,
    session    TEXT NOT NULL,
    parent     TEXT NOT NULL,
    excluded   INTEGER NOT NULL,
    bookmark   TEXT NOT NULL CHECK (json_valid(bookmark))
) STRICT;
CREATE INDEX transcripts_by_episode ON transcripts (episode_id);
CREATE INDEX transcripts_by_session ON transcripts (session);
CREATE INDEX transcripts_by_parent ON transcripts (parent);

PRAGMA user_version = 5;
