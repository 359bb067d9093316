-- +goose Up

-- The ids of the global memories that a project's memory takes the place of, in that project alone.
ALTER TABLE memories ADD COLUMN overrides TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(overrides));
CREATE INDEX memories_that_override ON memories (project_id) WHERE overrides <> '[]';

PRAGMA user_version = 11;
